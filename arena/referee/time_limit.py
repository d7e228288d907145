"""How long a referee may keep its worker, and how it uses that time."""

import time
from math import inf

JOB_SECONDS = 55.0

# These are shares of the whole time.
_STARTING = 0.9
_COUNTED_FOR_STARTING = 0.45
_OPENING = 0.8
_OPEN_GAMES = 0.25
_ROUNDS = 0.9
# If this process stands still, the time is not counted. Otherwise an outage of the database would park games.
_LONGEST_STEP_SECONDS = 1


class TimeLimit:
    """A job's time. Games are opened only while they can be expected to end in it, and the rest is parked."""

    def __init__(self, seconds: float) -> None:
        self._seconds, self.elapsed, self._expired = seconds, 0.0, False
        self._read_at = time.monotonic()
        self.open_game_seconds = _OPEN_GAMES * seconds
        """The most work that may lie in games that are open."""

    def advance(self) -> None:
        before, self._read_at = self._read_at, time.monotonic()
        self.elapsed += min(self._read_at - before, _LONGEST_STEP_SECONDS)

    def pause(self, seconds: float) -> None:
        """Sleep, which uses up none of the time."""
        time.sleep(seconds)
        self._read_at += seconds

    def expire(self) -> None:
        """End the time now."""
        self.elapsed, self._expired = max(self.elapsed, self._seconds), True

    def leave_time_to_play(self) -> None:
        """Count no more than its share for the first start of the bots, so that every job gets some games played."""
        if not self._expired:
            self.elapsed = min(self.elapsed, _COUNTED_FOR_STARTING * self._seconds)

    @property
    def is_set(self) -> bool:
        return self._seconds < inf

    @property
    def may_start_bots(self) -> bool:
        return self.elapsed < _STARTING * self._seconds

    @property
    def may_open_games(self) -> bool:
        return self.elapsed < _OPENING * self._seconds

    @property
    def is_up(self) -> bool:
        return self.elapsed >= self._seconds

    def has_room_for_a_round(self, seconds: float) -> bool:
        return self.may_open_games and self.elapsed + seconds < _ROUNDS * self._seconds
