"""What it costs to run a bot: its start, its moves and its memory."""

from typing import NamedTuple

from arena.game.rules import Rules

REFEREE_MOVE_SECONDS = 0.000_05
"""What the referee and the store spend on each move."""
_FEWEST_ANSWERS = 20
_HALF_LIFE_SECONDS = 0.5
# Until a bot has been measured it is taken to be slow, so that it is not given more games than it can finish.
_UNKNOWN_MOVE_SECONDS = 0.005
# A bot's last moves differ from its average anyway. Only this factor shows that the bot itself has changed.
_CHANGE_FACTOR = 4


class Pace(NamedTuple):
    """A bot's costs. The defaults are those of a quick Python bot."""

    start_seconds: float = 0.2
    move_seconds: float = 0.000_03
    """What its clock is charged for a move, so sleep counts too."""
    memory_mib: float = 40

    def game_seconds(self, rules: Rules) -> float:
        """Return how long its seat takes in one game, with the referee's part."""
        return moves_of_a_seat(rules) * (self.move_seconds + REFEREE_MOVE_SECONDS)


def moves_of_a_seat(rules: Rules) -> int:
    """Return about how many decisions one seat has in a game."""
    return 35 if rules.duel else 25


class PaceMeter:
    """Measures one bot's pace over all its processes. `known` is its pace from earlier play, if it has one."""

    def __init__(self, known: Pace | None) -> None:
        self.start_seconds, _, self.memory_mib = known or Pace()
        self.seconds, self._answers = 0.0, 0
        self._recent_answers = float(_FEWEST_ANSWERS)
        self._recent_seconds = _FEWEST_ANSWERS * (known.move_seconds if known else _UNKNOWN_MOVE_SECONDS)

    def add(self, seconds: float, answers: int) -> None:
        """Count some answers, and the time that the bot took for them."""
        self.seconds, self._answers = self.seconds + seconds, self._answers + answers
        weight = 0.5 ** (seconds / _HALF_LIFE_SECONDS)
        self._recent_seconds = weight * self._recent_seconds + seconds
        self._recent_answers = weight * self._recent_answers + answers

    def recent(self) -> Pace:
        """Return the pace of about its last second."""
        return Pace(self.start_seconds, self._recent_seconds / self._recent_answers, self.memory_mib)

    def measured(self) -> Pace | None:
        """Return the pace to expect of it from now on, or None if it has given too few answers to tell."""
        if self._answers < _FEWEST_ANSWERS:
            return None
        recent, mean = self.recent(), self.seconds / self._answers
        has_slowed = recent.move_seconds > _CHANGE_FACTOR * mean and self.seconds > _HALF_LIFE_SECONDS
        return recent if has_slowed else recent._replace(move_seconds=mean)
