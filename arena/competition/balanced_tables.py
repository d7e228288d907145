"""Tables for a field too large to play them all, such that every pair meets about equally often.

A few base tables are shifted round a circle of all the bots. Everyone then sits at equally many tables, and how
often two meet depends only on their distance on the circle. So it is enough to spread the base tables' distances.
"""

from collections import Counter
from random import Random

_ROUNDS = 60
# The search holds up the scheduler, so the largest fields get fewer rounds.
_MOST_PLACES_TRIED = 500_000


def balanced_tables(bots: int, seats: int, tables: int) -> list[tuple[int, ...]]:
    """`tables` is a multiple of `bots`. The same sizes give the same tables, each as its bots' numbers."""
    bases = _base_tables(bots, seats, tables // bots)
    return [tuple(sorted((place + shift) % bots for place in base)) for base in bases for shift in range(bots)]


def _base_tables(bots: int, seats: int, count: int) -> list[list[int]]:
    """Moves one place at a time to where it adds the distances used least, until they are all but even."""
    rng = Random(0)

    def distances(place: int, others: list[int]) -> list[int]:
        return [step % bots for other in others for step in (place - other, other - place)]

    def crowding(place: int, others: list[int]) -> float:
        added = distances(place, others)
        # The random part breaks ties, so that the search does not stay stuck among equally good choices.
        return sum(2 * meetings[distance] + added.count(distance) for distance in added) + rng.random()

    bases: list[list[int]] = [[] for _ in range(count)]
    meetings: Counter[int] = Counter()
    for _ in range(min(_ROUNDS, _MOST_PLACES_TRIED // (count * seats * bots) + 1)):
        for base in bases:
            for _ in range(seats):
                if len(base) == seats:
                    meetings.subtract(distances(base.pop(0), base))
                best = min((place for place in range(bots) if place not in base), key=lambda p: crowding(p, base))
                meetings.update(distances(best, base))
                base.append(best)
        counts = [meetings[distance] for distance in range(1, bots)]
        if max(counts) - min(counts) <= 1:
            break
    return bases
