"""The gauntlet: each challenger plays the same tables of the field, and the field does not play itself."""

from itertools import combinations
from math import ceil, comb

from arena.competition.balanced_tables import balanced_tables
from arena.competition.round_robin import check_size
from arena.errors import InputError
from arena.reasons import Code, Reason

_TABLES_PER_CHALLENGER = 100


def gauntlet(challengers: int, field: int, seats: int, deals: int) -> list[tuple[int, ...]]:
    """Return the tables, each as the numbers of its bots. The challengers have the first numbers."""
    count = gauntlet_size(challengers, field, seats, deals) // challengers
    plays_every_table = count == comb(field, seats - 1)
    rivals = (
        list(combinations(range(field), seats - 1)) if plays_every_table else balanced_tables(field, seats - 1, count)
    )
    return [
        (challenger, *(challengers + rival for rival in table)) for table in rivals for challenger in range(challengers)
    ]


def gauntlet_size(challengers: int, field: int, seats: int, deals: int) -> int:
    """Return the number of tables. Raises InputError if a gauntlet of this size is impossible."""
    if not challengers:
        raise InputError(Reason(Code.NO_CHALLENGER))
    if field < seats - 1:
        raise InputError(Reason(Code.TOO_FEW_FOR_A_CHALLENGER, seats=seats, needed=seats - 1, bots=field))
    tables = challengers * min(comb(field, seats - 1), field * ceil(_TABLES_PER_CHALLENGER / field))
    return check_size(challengers + field, seats, tables, deals)
