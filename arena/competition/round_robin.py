"""The round-robin: every possible table plays, or in a large field a balanced choice of them."""

from itertools import combinations
from math import ceil, comb

from arena.competition.balanced_tables import balanced_tables
from arena.errors import InputError
from arena.reasons import Code, Reason

SMALL_FIELD_TABLES = 500
MAX_TABLES = 50_000
MAX_GAMES = 100_000_000
_MEETINGS_PER_PAIR = 2


def round_robin(bots: int, seats: int, deals: int) -> list[tuple[int, ...]]:
    """Return the tables, each as the numbers of its bots."""
    tables = round_robin_size(bots, seats, deals)
    if tables == comb(bots, seats):
        return list(combinations(range(bots), seats))
    return balanced_tables(bots, seats, tables)


def round_robin_size(bots: int, seats: int, deals: int) -> int:
    """Return the number of tables. Raises InputError if there are too few bots, or too many tables or games."""
    if bots < seats:
        raise InputError(Reason(Code.TOO_FEW_BOTS, seats=seats, bots=bots))
    enough = max(SMALL_FIELD_TABLES, _MEETINGS_PER_PAIR * comb(bots, 2) / comb(seats, 2))
    return check_size(bots, seats, min(comb(bots, seats), bots * ceil(enough / bots)), deals)


def check_size(bots: int, seats: int, tables: int, deals: int) -> int:
    """Return `tables`, or raise InputError if a tournament may not have that many tables or games."""
    if tables > MAX_TABLES:
        raise InputError(Reason(Code.TOO_MANY_TABLES, bots=bots, seats=seats, tables=tables, limit=MAX_TABLES))
    if (games := tables * deals * seats) > MAX_GAMES:
        raise InputError(Reason(Code.TOO_MANY_GAMES, deals=deals, tables=tables, games=games, limit=MAX_GAMES))
    return tables
