"""The running totals of a pool or a tournament, so that a refit reads only the matches that are new.

Each stored match has a serial number. The totals have a row for each group of bots that has shared a table, and hold
all matches up to some serial number. They can always be made again from the matches.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session

from arena.rating.sums import Sums
from arena.store.database import Locked, Store
from arena.store.models import MatchRow, PoolRow, TotalsRow, TournamentRow
from arena.store.packing import MatchSums, pack_totals, unpack_totals

# Storing the totals costs about as much as reading all their rows, so it waits until the new matches are worth it.
_FEWEST_NEW_MATCHES = 200
_NEW_SHARE = 0.25

ReadMatches = Callable[[ColumnElement[bool]], MatchSums]
"""Reads the sums of those matches that count and meet a condition, each with the numbers that stand for its bots."""


class Totals(NamedTuple):
    """All results that count in a pool or a tournament, as one transaction has read them."""

    key: str
    sums: Sums[int] | None
    serial: int
    resets: int
    worth_storing: bool


def next_serial(session: Locked) -> int:
    """Return the serial number for the matches that this exclusive transaction stores."""
    return _latest_serial(session) + 1


def read(session: Session, owner: PoolRow | TournamentRow, seats: int, read_matches: ReadMatches) -> Totals:
    row = session.get(TotalsRow, _key(owner))
    stored = unpack_totals(row.sums, seats) if row and row.sums else None
    new = read_matches(MatchRow.serial > (row.serial if row and stored else 0))
    parts = [part for part in (stored, new) if part and len(part.numbers)]
    sums = None
    if parts:
        sums = Sums.of_rows(*map(np.concatenate, zip(*parts, strict=True)))
    enough = max(_FEWEST_NEW_MATCHES, _NEW_SHARE * len(stored.numbers) if stored else 0)
    return Totals(_key(owner), sums, _latest_serial(session), row.resets if row else 0, len(new.numbers) >= enough)


def store_if_worthwhile(store: Store, totals: Totals) -> None:
    if not (totals.worth_storing and totals.sums):
        return
    packed = pack_totals(totals.sums)
    with store.write(exclusive=True) as session:
        row = session.get(TotalsRow, totals.key) or TotalsRow(key=totals.key, resets=0)
        # After a reset, what was read holds matches that no longer count.
        if row.resets == totals.resets:
            row.sums, row.serial = packed, totals.serial
            session.add(row)


def reset(session: Locked, owner: PoolRow | TournamentRow) -> None:
    """Have the totals made again, since some matches no longer count."""
    row = session.get(TotalsRow, _key(owner)) or TotalsRow(key=_key(owner), resets=0)
    row.sums, row.serial, row.resets = None, 0, row.resets + 1
    session.add(row)


def _key(owner: PoolRow | TournamentRow) -> str:
    return f"{owner.__tablename__}/{owner.id}"


def _latest_serial(session: Session) -> int:
    return session.scalar(select(func.max(MatchRow.serial))) or 0
