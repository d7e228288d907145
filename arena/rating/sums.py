"""Many tallies as arrays, and what follows from them without a model."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate, combinations
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from arena.rating.standing import Meetings
from arena.rating.tally import FIRST_PLACE, Tally, widths

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Key = TypeVar("Key", str, int)
"""What tells bots apart: a name in a match or a tournament, and a version's id in a pool."""


class Sums(Generic[Key]):
    """Tallies of one table size, with a row for each table. Bots are numbered by their place in `keys`."""

    def __init__(self, keys: Sequence[Key], bots: Ints, numbers: Ints) -> None:
        """Each row of `bots` has a tally's bots, and that of `numbers` its `numbers()`."""
        # Adding whole numbers first, in a fixed order, keeps the order of the results out of any rounding.
        tables = np.column_stack([bots, numbers[:, 0]])
        order = np.lexsort(tables.T)
        first = np.diff(tables[order], axis=0, prepend=-1).any(axis=1)
        totals = numbers[order[first]]
        # Most tables of a large pool have one match, and reduceat is slow for each table that it is given.
        repeated, starts = np.unique(np.cumsum(first)[~first] - 1, return_index=True)
        totals[repeated, 1:] += np.add.reduceat(numbers[order[~first], 1:], starts)
        self.keys: list[Key] = list(keys)
        self.size, self.seats = len(keys), bots.shape[1]
        self.bots: Ints = bots[order[first]]
        self.games_per_deal: Ints = totals[:, 0]
        self.deals: Ints = totals[:, 1]
        self.games: Ints = self.deals * self.games_per_deal
        self.pairs = np.array(list(combinations(range(self.seats), 2)))
        sizes = widths(self.seats)
        self._sums = dict(zip(sizes, np.split(totals[:, 2:], list(accumulate(sizes.values())), axis=1), strict=False))

    @staticmethod
    def of(tallies: Iterable[Tally]) -> "Sums[str]":
        """There must be at least one."""
        tallies = list(tallies)
        index = {name: number for number, name in enumerate(sorted({bot for t in tallies for bot in t.bots}))}
        bots = np.array([[index[bot] for bot in tally.bots] for tally in tallies])
        return Sums(list(index), bots, np.array([tally.numbers() for tally in tallies]))

    def __getitem__(self, name: str) -> Ints:
        """One of a tally's sums, by table."""
        return self._sums[name]

    def by_bot(self, by_position: NDArray[Any]) -> Floats:
        weights = np.broadcast_to(by_position, self.bots.shape).ravel()
        return np.bincount(self.bots.ravel(), weights, self.size).astype(float)

    @cached_property
    def meetings(self) -> tuple[Ints, Ints]:
        """By bot and opponent: their games, and the bot's points."""
        cells = (self.bots[:, self.pairs[:, 0]] * self.size + self.bots[:, self.pairs[:, 1]]).ravel()
        games, points = (
            np.bincount(cells, weights.ravel(), self.size**2).reshape(self.size, self.size).astype(np.int64)
            for weights in (np.repeat(self.games, len(self.pairs)), self["points"])
        )
        others = 1 - np.eye(self.size, dtype=np.int64)
        return (games + games.T) * others, (points + (2 * games - points).T) * others

    def head_to_head(self) -> dict[tuple[Key, Key], Meetings]:
        games, points = self.meetings
        return {
            (self.keys[a], self.keys[b]): Meetings(int(games[a, b]), float(points[a, b]) / 2)
            for a, b in np.argwhere(games).tolist()
        }

    def groups(self) -> list[Ints]:
        """The sets of bots that chains of games connect, the one with the most games first."""
        games, _ = self.meetings
        groups, left = [], np.ones(self.size, bool)
        while left.any():
            before, fresh = left.copy(), np.arange(self.size) == left.argmax()
            while fresh.any():
                left &= ~fresh
                fresh = games[fresh].any(axis=0) & left
            groups.append(np.flatnonzero(before & ~left))
        return sorted(groups, key=lambda group: -games[group].sum())

    def statistics(self) -> list[dict[str, Any]]:
        """By bot, the fields of its standing that are plain counts and means."""
        games = self.by_bot(self.games[:, None])
        forfeits, scores, moves, used = (self.by_bot(self[s]) for s in ("forfeits", "scores", "moves", "microseconds"))
        sittings, firsts = (
            np.column_stack([self.by_bot(self[name][:, seat :: self.seats]) for seat in range(self.seats)])
            for name in ("sittings", "firsts")
        )
        wins = firsts / FIRST_PLACE
        return [
            {
                "games": int(games[bot]),
                "forfeits": int(forfeits[bot]),
                "fault_rate": _mean(forfeits[bot], games[bot], 6),
                "win_rate": _mean(wins[bot].sum(), games[bot], 4),
                "win_rate_by_seat": tuple(_mean(*seat, 4) for seat in zip(wins[bot], sittings[bot], strict=True)),
                "mean_score": _mean(scores[bot], games[bot] - forfeits[bot], 2),
                "seconds_per_move": _mean(used[bot] / 1e6, moves[bot], 6),
            }
            for bot in range(self.size)
        ]


def _mean(total: float, count: float, digits: int) -> float | None:
    return round(float(total / count), digits) if count else None
