"""Settling a podium: the rounds that follow a round-robin, among the bots whose places are in doubt."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from arena.competition.round_robin import MAX_GAMES, round_robin
from arena.competition.shared_authors import without_shared_authors
from arena.errors import InputError
from arena.messages import Message
from arena.rating.standing import MAX_SETTLING_ROUNDS

MAX_PLACES = 100
_LEAST_EXTRA_GAMES = 20_000
USUAL_BUDGET_IN_WORDS = Message(
    "three times the round-robin's games (but at least {least:,} more)",
    least=_LEAST_EXTRA_GAMES,
)
# Each round is this much larger than the last, and the last one spends the rest of the budget.
_GROWTH = 1.7
_FEWEST_DEALS = 4


class Round(NamedTuple):
    tables: list[tuple[int, ...]]
    deals: int


def usual_budget(round_robin_games: int) -> int:
    """Return how many games a tournament may have in all, if its organiser names no number."""
    return min(round_robin_games + max(2 * round_robin_games, _LEAST_EXTRA_GAMES), MAX_GAMES)


def next_round(
    in_doubt: Sequence[Sequence[int]], authors: Sequence[int | None], seats: int, rounds_played: int, games_left: int
) -> Round | None:
    """Return a round-robin within each group that is `in_doubt`, or None if no more can or need be played.

    Bots are numbered by their present order, best first, and `authors` is indexed by that number.
    """
    tables = sorted({table for group in in_doubt for table in _tables_of(group, authors, seats)})
    rounds_left = MAX_SETTLING_ROUNDS - rounds_played
    if not tables or rounds_left <= 0 or (affordable := games_left // (len(tables) * seats)) < 1:
        return None
    share = (_GROWTH - 1) / (_GROWTH**rounds_left - 1)
    return Round(tables, min(max(round(share * affordable), _FEWEST_DEALS), affordable))


def _tables_of(group: Sequence[int], authors: Sequence[int | None], seats: int) -> list[tuple[int, ...]]:
    """The nearest other bots join a group that cannot fill a table, or whose bots cannot all get a seat."""
    neighbours = sorted(set(range(len(authors))) - set(group), key=lambda bot: (min(abs(bot - g) for g in group), bot))
    for extra in range(max(seats - len(group), 0), len(neighbours) + 1):
        bots = sorted([*group, *neighbours[:extra]])
        possible = [tuple(bots[number] for number in table) for table in round_robin(len(bots), seats, deals=1)]
        with suppress(InputError):
            tables = without_shared_authors(possible, authors)
            if {bot for table in tables for bot in table}.issuperset(group):
                return tables
    return []
