"""Storing tables, and calling them off."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, Select, exists, insert, select, update
from sqlalchemy.orm import Session, joinedload, selectinload

from arena.service.jobs import leases
from arena.store.models import BotRow, EntrantRow, MatchKind, MatchRow, TableRow, VersionRow

PRIORITIES: dict[MatchKind, int] = {"validation": 100, "challenge": 50, "tournament": 10, "ladder": 5}
LAST = 0
"""The priority of what is played only when there is nothing else."""

NamedVersion = tuple[str, VersionRow]
"""A version, and the name that it has in the table's records."""


def create(
    session: Session, kind: MatchKind, tables: Sequence[Sequence[NamedVersion]], deals: int, **shared: object
) -> Sequence[int]:
    """Returns their ids."""
    rows = [
        {
            "number": number,
            "kind": kind,
            "priority": PRIORITIES[kind],
            "deals": deals,
            "deals_unplanned": deals,
            "needs_sandbox": any(version.bot.stranger_id and not version.bot.remote for _, version in seats),
            "remote": any(version.bot.remote for _, version in seats),
            **shared,
        }
        for number, seats in enumerate(tables)
    ]
    ids = session.scalars(insert(TableRow).returning(TableRow.id, sort_by_parameter_order=True), rows).all()
    entrants = [
        {"table_id": table_id, "position": position, "name": name, "version_id": version.id}
        for table_id, seats in zip(ids, tables, strict=True)
        for position, (name, version) in enumerate(seats)
    ]
    session.execute(insert(EntrantRow), entrants)
    return ids


def with_entrants(session: Session, table_ids: Sequence[int]) -> dict[int, TableRow]:
    loaded = selectinload(TableRow.entrants).joinedload(EntrantRow.version), joinedload(TableRow.pool)
    return {row.id: row for row in session.scalars(select(TableRow).where(TableRow.id.in_(table_ids)).options(*loaded))}


def of_tournament(tournament_id: int, bot: str | None = None) -> Select[int]:
    """The ids of those that count: all, or those where `bot` sits."""
    ids = select(TableRow.id).where(TableRow.tournament_id == tournament_id, ~TableRow.void).correlate(None)
    return ids if bot is None else ids.where(TableRow.entrants.any(EntrantRow.name == bot))


def call_off(session: Session, tables: Select[int]) -> None:
    """What they have not played yet, they never will."""
    leases.cancel(session, tables)
    session.execute(update(TableRow).where(TableRow.id.in_(tables)).values(deals_unplanned=0))


def void(session: Session, tables: Select[int]) -> None:
    """Call them off, and take what they have played out of the tournament. The games stay stored."""
    call_off(session, tables)
    session.execute(update(TableRow).where(TableRow.id.in_(tables)).values(void=True))


def unrate(session: Session, tournament_id: int, bot: str) -> None:
    """Take the bot's tables out of the pool's ranking."""
    own = select(EntrantRow.table_id).join(TableRow).where(TableRow.tournament_id == tournament_id)
    session.execute(
        update(MatchRow).where(MatchRow.table_id.in_(own.where(EntrantRow.name == bot))).values(rated=False)
    )


def under_way() -> ColumnElement[bool]:
    matches = exists().where(MatchRow.table_id == TableRow.id, leases.UNDER_WAY)
    return matches.correlate(TableRow)


def unfinished() -> ColumnElement[bool]:
    matches = exists().where(MatchRow.table_id == TableRow.id, MatchRow.state.in_(leases.UNFINISHED))
    return (TableRow.deals_unplanned > 0) | matches.correlate(TableRow)


def seats(*conditions: ColumnElement[bool]) -> ColumnElement[bool]:
    """Whether a bot of which this holds sits at the table."""
    seated = select(EntrantRow.position).join(VersionRow).join(BotRow).where(EntrantRow.table_id == TableRow.id)
    return seated.where(*conditions).correlate(TableRow).exists()


def awaits_a_bot() -> ColumnElement[bool]:
    return TableRow.remote & seats(BotRow.remote & ~BotRow.online)
