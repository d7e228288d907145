"""Results boiled down to the sums that a fit needs, so that no fit reads games."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from operator import add
from typing import NamedTuple

from arena.game.records import Record


class Placing(NamedTuple):
    """One game's result, in the order of a tally's `bots`."""

    places: tuple[int, ...]
    forfeited: tuple[bool, ...]

    @classmethod
    def of(cls, record: Record, bots: Sequence[str]) -> "Placing":
        assert record.bots is not None
        assert record.places is not None
        names, places = record.bots, record.places
        seats = sorted(range(len(names)), key=lambda seat: bots.index(names[seat]))
        return cls(tuple(places[seat] for seat in seats), tuple(seat in record.forfeited for seat in seats))


@dataclass(frozen=True)
class Tally:
    """Sums over deals that the same bots played equally often.

    Pairs come in the order of `itertools.combinations`. In each game the first of a pair gets 2 points for
    the better place and 1 for a shared one. Whole numbers keep the sums exact in any order.
    """

    bots: tuple[str, ...]
    games_per_deal: int
    deals: int
    points: tuple[int, ...]
    """By pair, the sum of its points."""
    products: tuple[int, ...]
    """By pair and pair, the sum over deals of the product of their points in that deal."""
    forfeits: tuple[int, ...]
    """By bot."""

    @classmethod
    def of_deal(cls, bots: Sequence[str], games: Sequence[Placing]) -> "Tally":
        points = tuple(
            sum((places[a] < places[b]) + (places[a] <= places[b]) for places, _ in games)
            for a, b in combinations(range(len(bots)), 2)
        )
        products = tuple(a * b for a in points for b in points)
        forfeits = tuple(sum(game.forfeited[bot] for game in games) for bot in range(len(bots)))
        return cls(tuple(bots), len(games), 1, points, products, forfeits)

    @classmethod
    def of_records(cls, bots: Sequence[str], deal: Sequence[Record]) -> "Tally":
        return cls.of_deal(bots, [Placing.of(record, bots) for record in deal])

    @property
    def games(self) -> int:
        return self.deals * self.games_per_deal

    def __add__(self, other: "Tally") -> "Tally":
        return replace(
            self,
            deals=self.deals + other.deals,
            points=tuple(map(add, self.points, other.points)),
            products=tuple(map(add, self.products, other.products)),
            forfeits=tuple(map(add, self.forfeits, other.forfeits)),
        )


def merged(tallies: Iterable[Tally]) -> list[Tally]:
    """One tally for each table, in an order that does not depend on the order given."""
    tables: dict[tuple[tuple[str, ...], int], Tally] = {}
    for tally in tallies:
        key = tally.bots, tally.games_per_deal
        tables[key] = tables[key] + tally if key in tables else tally
    return [tables[key] for key in sorted(tables)]


def tally_records(records: Iterable[Record]) -> list[Tally]:
    """Tally finished games in any order. A game without a deal id is a deal by itself."""
    deals: dict[tuple[object, tuple[str, ...]], list[Placing]] = defaultdict(list)
    for record in records:
        bots = tuple(sorted(record.bots or ()))
        deals[object() if record.deal is None else record.deal, bots].append(Placing.of(record, bots))
    return merged(Tally.of_deal(bots, games) for (_, bots), games in deals.items())


class Meetings(NamedTuple):
    """One bot's games with another. A shared place is half a win."""

    games: int
    wins: float


def head_to_head(tallies: Iterable[Tally]) -> dict[tuple[str, str], Meetings]:
    meetings: dict[tuple[str, str], Meetings] = {}
    for tally in tallies:
        for (a, b), points in zip(combinations(tally.bots, 2), tally.points, strict=True):
            for pair, wins in ((a, b), points / 2), ((b, a), tally.games - points / 2):
                before = meetings.get(pair, Meetings(0, 0))
                meetings[pair] = Meetings(before.games + tally.games, before.wins + wins)
    return meetings
