"""The results of games, reduced to the sums that a fit needs, so that a fit never has to read games."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, combinations
from math import comb
from operator import add
from typing import Any, NamedTuple

from arena.game.records import Record

FIRST_PLACE = 60
"""What a first place adds to `Tally.firsts`. Up to five bots can share this number without a remainder."""


def widths(seats: int) -> dict[str, int]:
    """Return how many numbers each of a tally's sums has, in the order in which the database stores them."""
    pairs = comb(seats, 2)
    by_bot = dict.fromkeys(("forfeits", "scores", "moves", "microseconds"), seats)
    return {"points": pairs, "products": pairs**2, **by_bot, "sittings": seats**2, "firsts": seats**2}


_SUMS = tuple(widths(2))


class Placing(NamedTuple):
    """One game's result, in the order of a tally's `bots`."""

    places: tuple[int, ...]
    forfeited: tuple[bool, ...]
    scores: tuple[int, ...]
    seats: tuple[int, ...]

    @classmethod
    def of(cls, record: Record, bots: Sequence[str]) -> "Placing":
        """Read the result from the record of a finished game between the bots with the names `bots`."""
        names, places, scores = record.bots, record.places, record.scores
        assert names is not None
        assert places is not None
        assert scores is not None
        seats = sorted(range(len(names)), key=lambda seat: bots.index(names[seat]))
        forfeited = record.forfeited
        return cls(
            places=tuple([places[seat] for seat in seats]),
            forfeited=tuple([seat in forfeited for seat in seats]),
            scores=tuple([scores[seat] for seat in seats]),
            seats=tuple(seats),
        )


@dataclass(frozen=True)
class Tally:
    """The summed results of deals between the same bots, each with the same number of games.

    Pairs come in the order of `itertools.combinations`. In each game the first of a pair gets 2 points for
    the better place and 1 for a shared one. Whole numbers keep the sums exact in any order.
    """

    bots: tuple[str, ...]
    games_per_deal: int
    deals: int
    points: tuple[int, ...]
    """For each pair, the points of its first bot."""
    products: tuple[int, ...]
    """For each two pairs, the sum over deals of the product of their points in that deal."""
    forfeits: tuple[int, ...]
    """For each bot, the games that it forfeited."""
    scores: tuple[int, ...]
    """For each bot, the sum of its scores. Forfeited games are left out, since the stand-in finished them."""
    moves: tuple[int, ...]
    """For each bot, how many of its answers were timed."""
    microseconds: tuple[int, ...]
    """For each bot, the time that those answers took."""
    sittings: tuple[int, ...]
    """For each bot and seat, the games that it played from that seat."""
    firsts: tuple[int, ...]
    """For each bot and seat, its first places from that seat. Each counts FIRST_PLACE, split if it is shared."""

    @classmethod
    def of_deal(cls, bots: Sequence[str], games: Sequence[Placing]) -> "Tally":
        size = len(bots)
        points = tuple(
            sum((game.places[a] < game.places[b]) + (game.places[a] <= game.places[b]) for game in games)
            for a, b in combinations(range(size), 2)
        )
        sittings, firsts = [0] * size**2, [0] * size**2
        for game in games:
            for bot, seat in enumerate(game.seats):
                sittings[bot * size + seat] += 1
                if game.places[bot] == 1:
                    firsts[bot * size + seat] += FIRST_PLACE // game.places.count(1)
        return cls(
            bots=tuple(bots),
            games_per_deal=len(games),
            deals=1,
            points=points,
            products=tuple([a * b for a in points for b in points]),
            forfeits=tuple(map(sum, zip(*(game.forfeited for game in games), strict=True))),
            scores=tuple(sum(game.scores[bot] for game in games if not game.forfeited[bot]) for bot in range(size)),
            moves=(0,) * size,
            microseconds=(0,) * size,
            sittings=tuple(sittings),
            firsts=tuple(firsts),
        )

    @classmethod
    def of_records(cls, bots: Sequence[str], deal: Sequence[Record]) -> "Tally":
        return cls.of_deal(bots, [Placing.of(record, bots) for record in deal])

    @property
    def games(self) -> int:
        return self.deals * self.games_per_deal

    def timed(self, timings: Sequence[tuple[int, float]]) -> "Tally":
        """Return the tally with each bot's number of answers and their seconds, which records do not hold."""
        moves, seconds = zip(*timings, strict=True)
        return replace(self, moves=moves, microseconds=tuple(round(1e6 * used) for used in seconds))

    def numbers(self) -> list[int]:
        """Return all the tally's numbers as one flat list: the games per deal, the deals, and then the sums."""
        return [self.games_per_deal, self.deals, *chain.from_iterable(getattr(self, name) for name in _SUMS)]

    def __add__(self, other: "Tally") -> "Tally":
        sums: dict[str, Any] = {name: tuple(map(add, getattr(self, name), getattr(other, name))) for name in _SUMS}
        return Tally(bots=self.bots, games_per_deal=self.games_per_deal, deals=self.deals + other.deals, **sums)


def merged(tallies: Iterable[Tally]) -> list[Tally]:
    """Add up the tallies of each table, and return the totals in an order that does not depend on the order given."""
    tables: dict[tuple[tuple[str, ...], int], Tally] = {}
    for tally in tallies:
        key = tally.bots, tally.games_per_deal
        tables[key] = tables[key] + tally if key in tables else tally
    return [tables[key] for key in sorted(tables)]
