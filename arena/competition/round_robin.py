"""The round-robin: every possible table plays, or in a large field a balanced choice of them."""

from itertools import combinations
from math import ceil, comb

from arena.competition.balanced_tables import balanced_tables
from arena.errors import InputError

SMALL_FIELD_TABLES = 500
MAX_TABLES = 10_000
MAX_GAMES = 100_000_000
_MEETINGS = 2


def round_robin(entrants: int, seats: int, deals: int) -> list[tuple[int, ...]]:
    """The tables, each as the numbers of its entrants."""
    tables = round_robin_size(entrants, seats, deals)
    if tables == comb(entrants, seats):
        return list(combinations(range(entrants), seats))
    return balanced_tables(entrants, seats, tables)


def round_robin_size(entrants: int, seats: int, deals: int) -> int:
    """The number of tables. Raises InputError for a field or a number of deals that is impossible."""
    if entrants < seats:
        raise InputError(f"too few bots: a table of {seats} needs at least {seats}, not {entrants}")
    enough = max(SMALL_FIELD_TABLES, _MEETINGS * comb(entrants, 2) / comb(seats, 2))
    return check_size(entrants, seats, min(comb(entrants, seats), entrants * ceil(enough / entrants)), deals)


def check_size(entrants: int, seats: int, tables: int, deals: int) -> int:
    if tables > MAX_TABLES:
        raise InputError(f"{entrants} bots at {seats} seats make {tables:,} tables; the limit is {MAX_TABLES:,}")
    if (games := tables * deals * seats) > MAX_GAMES:
        raise InputError(f"{deals:,} deals at {tables:,} tables make {games:,} games; the limit is {MAX_GAMES:,}")
    return tables
