"""A match under way: a run of deals at one table, and how far each of its games has got."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from arena.game.param_values import ParamValues
from arena.game.records import Record
from arena.referee.deals import Dealer
from arena.referee.link import Identity
from arena.referee.live_game import Conduct, LiveGame


class GameKey(NamedTuple):
    deal: int
    rotation: int


@dataclass
class Progress:
    """All that has happened in a match, from which any referee can go on with it."""

    conducts: list[Conduct]
    """The conduct of each of the table's bots, by position."""
    finished: dict[GameKey, Record] = field(default_factory=dict)
    parked: dict[GameKey, Record] = field(default_factory=dict)
    """The games that were begun and are not over."""
    outlasted_jobs: dict[GameKey, int] = field(default_factory=dict)
    """How often each of those games was open when the time was up."""

    @classmethod
    def at_the_start(cls, seats: int) -> "Progress":
        return cls([Conduct() for _ in range(seats)])

    def of_deals(self, deals: range, *, with_timings: bool) -> "Progress":
        """Return the part that is about these deals. Only one part of a match must keep the bots' timings."""
        timings = {} if with_timings else {"answers": 0, "seconds": 0}
        return Progress(
            [replace(conduct, **timings) for conduct in self.conducts],  # type: ignore[arg-type]
            {key: record for key, record in self.finished.items() if key.deal in deals},
            {key: record for key, record in self.parked.items() if key.deal in deals},
            {key: times for key, times in self.outlasted_jobs.items() if key.deal in deals},
        )


class LiveMatch:
    """The `deals` of one table, each to be played in the `rotations`, which are all by default.

    `names` are those of the table's bots, by position. `params` replace the values of the first one in this match.
    """

    def __init__(
        self,
        dealer: Dealer,
        deals: range,
        names: Sequence[str],
        progress: Progress | None = None,
        rotations: Sequence[int] | None = None,
        params: ParamValues | None = None,
    ) -> None:
        self.dealer, self.deals, self.names = dealer, deals, names
        self._params = params
        self.progress = progress or Progress.at_the_start(len(names))
        self._rotations = range(len(names)) if rotations is None else rotations
        self.unopened: deque[GameKey] = deque()
        """The games of the present round that are still to be opened."""

    @property
    def games_left(self) -> int:
        return len(self.deals) * len(self._rotations) - len(self.progress.finished)

    def playing(self) -> list[tuple[str, Conduct]]:
        """Return the name and the conduct of each bot that has not been expelled, and so needs a process."""
        return [entry for entry in zip(self.names, self.progress.conducts, strict=True) if not entry[1].expulsion]

    def begin_round(self) -> None:
        """Line up the games that are left of the first rotation that is not over. Parked games go first."""
        for rotation in self._rotations:
            keys = (GameKey(deal, rotation) for deal in self.deals)
            if left := [key for key in keys if key not in self.progress.finished]:
                self.unopened = deque(sorted(left, key=lambda key: key not in self.progress.parked))
                return

    def open_game(self, identities: Sequence[Identity]) -> LiveGame:
        """Open the next game. `identities` are those of the table's bots, by position."""
        key, progress = self.unopened.popleft(), self.progress
        if self._params is not None:
            identities = [replace(identities[0], params=self._params), *identities[1:]]
        live = LiveGame(self.dealer, *key, progress.conducts, identities, progress.parked.pop(key, None))
        # A game that is too long for one job would never end if each job went through its script.
        while live.script and progress.outlasted_jobs.get(key, 0) > 1:
            live.skip_a_move()
        return live

    def finish(self, live: LiveGame) -> None:
        key = GameKey(live.deal, live.rotation)
        self.progress.finished[key] = live.record(self.names)
        self.progress.outlasted_jobs.pop(key, None)

    def park(self, live: LiveGame, *, time_is_up: bool) -> None:
        key, progress = GameKey(live.deal, live.rotation), self.progress
        progress.parked[key] = live.record(self.names)
        progress.outlasted_jobs[key] = progress.outlasted_jobs.get(key, 0) + time_is_up

    def records_by_deal(self) -> Iterator[list[Record]]:
        """Yield, for each deal of a match that is over, the records of its games in the order of the rotations."""
        for deal in self.deals:
            yield [self.progress.finished[GameKey(deal, rotation)] for rotation in self._rotations]
