"""Many tallies as NumPy arrays, and the statistics that follow from them without a fit."""

from collections.abc import Iterable, Mapping, Sequence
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
    """Tallies of one table size, added up into a row for each table. A bot's number is its index in `keys`."""

    def __init__(self, keys: Sequence[Key], bots: Ints, numbers: Ints) -> None:
        """Take a row for each tally: in `bots` the numbers of its bots, and in `numbers` its `Tally.numbers()`."""
        # The tallies of each table are added as whole numbers, and the tables are sorted, so that the order of the
        # results cannot affect any rounding later.
        tables = np.column_stack([bots, numbers[:, 0]])
        order = np.lexsort(tables.T)
        is_first = np.diff(tables[order], axis=0, prepend=-1).any(axis=1)
        totals = numbers[order[is_first]]
        # Only the tables with several tallies go through reduceat, which is slow for each table that it is given. Most
        # tables of a large pool have just one.
        repeated, starts = np.unique(np.cumsum(is_first)[~is_first] - 1, return_index=True)
        totals[repeated, 1:] += np.add.reduceat(numbers[order[~is_first], 1:], starts)
        self.keys: list[Key] = list(keys)
        self._totals = totals
        self.size, self.seats = len(keys), bots.shape[1]
        self.bots: Ints = bots[order[is_first]]
        self.games_per_deal: Ints = totals[:, 0]
        self.deals: Ints = totals[:, 1]
        self.games: Ints = self.deals * self.games_per_deal
        self.pairs = np.array(list(combinations(range(self.seats), 2)))
        sizes = widths(self.seats)
        self._sums = dict(zip(sizes, np.split(totals[:, 2:], list(accumulate(sizes.values())), axis=1), strict=False))

    @staticmethod
    def of(tallies: Iterable[Tally]) -> "Sums[str]":
        """Collect one or more tallies, whose bots are told apart by name."""
        tallies = list(tallies)
        index = {name: number for number, name in enumerate(sorted({bot for t in tallies for bot in t.bots}))}
        bots = np.array([[index[bot] for bot in tally.bots] for tally in tallies])
        return Sums(list(index), bots, np.array([tally.numbers() for tally in tallies]))

    @staticmethod
    def of_rows(keys_by_table: Ints, numbers: Ints) -> "Sums[int]":
        """Collect one or more tallies, with a row of their bots' ids and a row of `Tally.numbers()` for each."""
        keys, bots = np.unique(keys_by_table, return_inverse=True)
        return Sums(keys.tolist(), bots.reshape(keys_by_table.shape), numbers)

    def rows(self) -> tuple[NDArray[Any], Ints]:
        """Return what `of_rows` takes."""
        return np.array(self.keys)[self.bots], self._totals

    def named(self, names: Mapping[Key, str]) -> "Sums[str]":
        """Return the same sums with names for keys, numbered as `of` would number them."""
        in_order = sorted(names[key] for key in self.keys)
        index = {name: number for number, name in enumerate(in_order)}
        return Sums(in_order, np.array([index[names[key]] for key in self.keys])[self.bots], self._totals)

    def __getitem__(self, name: str) -> Ints:
        """Return the field of `Tally` with this name, such as "points", with a row for each table."""
        return self._sums[name]

    def by_bot(self, by_position: NDArray[Any]) -> Floats:
        """Return each bot's total of values that have a row for each table and a column for each of its bots.

        A single column counts for every bot at the table.
        """
        weights = np.broadcast_to(by_position, self.bots.shape).ravel()
        return np.bincount(self.bots.ravel(), weights, self.size).astype(float)

    @cached_property
    def meetings(self) -> tuple[Ints, Ints]:
        """Two matrices, indexed by bot and opponent: their games together, and the bot's points in those games."""
        cells = (self.bots[:, self.pairs[:, 0]] * self.size + self.bots[:, self.pairs[:, 1]]).ravel()
        games, points = (
            np.bincount(cells, weights.ravel(), self.size**2).reshape(self.size, self.size).astype(np.int64)
            for weights in (np.repeat(self.games, len(self.pairs)), self["points"])
        )
        others = 1 - np.eye(self.size, dtype=np.int64)
        return (games + games.T) * others, (points + (2 * games - points).T) * others

    def head_to_head(self) -> dict[tuple[Key, Key], Meetings]:
        """Return the games and wins of each bot against each opponent that it has met."""
        games, points = self.meetings
        return {
            (self.keys[a], self.keys[b]): Meetings(int(games[a, b]), float(points[a, b]) / 2)
            for a, b in np.argwhere(games).tolist()
        }

    def groups(self) -> list[Ints]:
        """Return the groups of bots that chains of games connect, starting with the group that has played most."""
        games, _ = self.meetings
        groups, unvisited = [], np.ones(self.size, bool)
        while unvisited.any():
            before, frontier = unvisited.copy(), np.arange(self.size) == unvisited.argmax()
            while frontier.any():
                unvisited &= ~frontier
                frontier = games[frontier].any(axis=0) & unvisited
            groups.append(np.flatnonzero(before & ~unvisited))
        return sorted(groups, key=lambda group: -games[group].sum())

    def statistics(self) -> list[dict[str, Any]]:
        """Return, for each bot, the fields of its `Rating` that are plain counts and means."""
        games = self.by_bot(self.games[:, None])
        forfeits, scores = self.by_bot(self["forfeits"]), self.by_bot(self["scores"])
        moves, microseconds = self.by_bot(self["moves"]), self.by_bot(self["microseconds"])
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
                "seconds_per_move": _mean(microseconds[bot] / 1e6, moves[bot], 6),
            }
            for bot in range(self.size)
        ]


def _mean(total: float, count: float, digits: int) -> float | None:
    return round(float(total / count), digits) if count else None
