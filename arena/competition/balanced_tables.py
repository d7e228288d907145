"""Tables for a field too large to play them all, such that every pair meets about equally often.

A few base tables are shifted round a circle of all the bots. Everyone then sits at equally many tables, and how
often two meet depends only on their distance on the circle. So it is enough to spread the base tables' distances.
"""

from collections import Counter
from random import Random

_MAX_ROUNDS = 60
# The search holds up the scheduler, so the largest fields get fewer rounds.
_MAX_POSITIONS_TRIED = 500_000


def balanced_tables(bots: int, seats: int, tables: int) -> list[tuple[int, ...]]:
    """Return `tables` tables, each as the numbers of its bots. `tables` must be a multiple of `bots`.

    The same arguments always give the same tables.
    """
    bases = _base_tables(bots, seats, tables // bots)
    return [tuple(sorted((position + shift) % bots for position in base)) for base in bases for shift in range(bots)]


def _base_tables(bots: int, seats: int, count: int) -> list[list[int]]:
    """Return `count` tables of positions on the circle, in which all distances occur about equally often.

    This is a local search. It moves one position at a time to where it adds the distances that are used least.
    """
    rng = Random(0)

    def distances(position: int, others: list[int]) -> list[int]:
        return [step % bots for other in others for step in (position - other, other - position)]

    def cost(position: int, others: list[int]) -> float:
        """Measure how much this position would raise the sum of the squared counts of the distances."""
        added = distances(position, others)
        # The random part breaks ties, so that the search does not stay stuck among equally good choices.
        return sum(2 * meetings[distance] + added.count(distance) for distance in added) + rng.random()

    bases: list[list[int]] = [[] for _ in range(count)]
    meetings: Counter[int] = Counter()
    for _ in range(min(_MAX_ROUNDS, _MAX_POSITIONS_TRIED // (count * seats * bots) + 1)):
        for base in bases:
            for _ in range(seats):
                if len(base) == seats:
                    meetings.subtract(distances(base.pop(0), base))
                best = min((position for position in range(bots) if position not in base), key=lambda p: cost(p, base))
                meetings.update(distances(best, base))
                base.append(best)
        counts = [meetings[distance] for distance in range(1, bots)]
        if max(counts) - min(counts) <= 1:
            break
    return bases
