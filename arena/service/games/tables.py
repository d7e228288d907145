"""Storing tables, asking how far they have got, and calling them off."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, Select, insert, select, update
from sqlalchemy.orm import Session, joinedload, selectinload

from arena.service.games import matches
from arena.service.jobs import leases
from arena.service.jobs.kinds import PRIORITIES
from arena.store.models import BotRow, JobKind, JobRow, MatchRow, PoolRow, TableParticipantRow, TableRow, VersionRow


def create(
    session: Session,
    kind: JobKind,
    participants: Sequence[Sequence[tuple[str, VersionRow]]],
    deals: int,
    first_number: int = 0,
    /,
    **columns: object,
) -> Sequence[int]:
    """Store a table for each group of `participants`, and return their ids. All of them get the same `columns`.

    A participant is given as its key in the table's records, and its version.
    """
    rows = [
        {
            "number": number,
            "kind": kind,
            "priority": PRIORITIES[kind],
            "deals": deals,
            "deals_unplanned": deals,
            "needs_sandbox": any(version.bot.needs_sandbox for _, version in group),
            "remote": any(version.bot.remote for _, version in group),
            **columns,
        }
        for number, group in enumerate(participants, first_number)
    ]
    ids = session.scalars(insert(TableRow).returning(TableRow.id, sort_by_parameter_order=True), rows).all()
    seated = [
        {"table_id": table_id, "position": position, "key": key, "version_id": version.id}
        for table_id, group in zip(ids, participants, strict=True)
        for position, (key, version) in enumerate(group)
    ]
    session.execute(insert(TableParticipantRow), seated)
    return ids


def with_participants(session: Session, table_ids: Sequence[int]) -> dict[int, TableRow]:
    """Load these tables by id, with their pools and participants, in a fixed number of queries."""
    loaded = selectinload(TableRow.participants).joinedload(TableParticipantRow.version), joinedload(TableRow.pool)
    return {row.id: row for row in session.scalars(select(TableRow).where(TableRow.id.in_(table_ids)).options(*loaded))}


def of_tournament(tournament_id: int, key: str | None = None) -> Select[int]:
    """Select the ids of the tables that count in a tournament: all of them, or those of one participant."""
    ids = select(TableRow.id).where(TableRow.tournament_id == tournament_id, ~TableRow.void).correlate(None)
    return ids if key is None else ids.where(TableRow.participants.any(TableParticipantRow.key == key))


def of_version(version_id: int) -> Select[int]:
    """Select the ids of all the tables at which this version sits."""
    return select(TableParticipantRow.table_id).where(TableParticipantRow.version_id == version_id)


def job_ids(table_ids: Select[int]) -> Select[int]:
    """Select the ids of the jobs that play these tables' matches."""
    return select(MatchRow.job_id).where(MatchRow.table_id.in_(table_ids)).correlate(None)


def call_off(session: Session, table_ids: Select[int]) -> None:
    """Cancel all that these tables have not played yet. What they have played stays."""
    matches.set_apart(session, MatchRow.table_id.in_(table_ids))
    leases.cancel(session, job_ids(table_ids))
    session.execute(
        update(TableRow).where(TableRow.id.in_(table_ids), TableRow.deals_unplanned > 0).values(deals_unplanned=0)
    )


def void(session: Session, table_ids: Select[int]) -> None:
    """Call the tables off, and take what they have played out of their tournament. The games stay stored."""
    call_off(session, table_ids)
    session.execute(update(TableRow).where(TableRow.id.in_(table_ids)).values(void=True))


# The functions below return conditions, for queries that select from TableRow.


def released_in(contest_id: int) -> ColumnElement[bool]:
    """Only such tables' games are in a contest's profiles, lists of games and watch page, whoever is looking."""
    return TableRow.pool_id.in_(select(PoolRow.id).filter_by(contest_id=contest_id)) & (TableRow.audience == "everyone")


def under_way() -> ColumnElement[bool]:
    return _has_a_match(leases.UNDER_WAY)


def has_an_unfinished_match() -> ColumnElement[bool]:
    return _has_a_match(leases.UNFINISHED)


def has_a_bot(*conditions: ColumnElement[bool]) -> ColumnElement[bool]:
    seated = select(TableParticipantRow.position).join(VersionRow).join(BotRow)
    return seated.where(TableParticipantRow.table_id == TableRow.id, *conditions).correlate(TableRow).exists()


def has_an_offline_bot() -> ColumnElement[bool]:
    return TableRow.remote & has_a_bot(BotRow.remote & ~BotRow.online)


def _has_a_match(job_condition: ColumnElement[bool]) -> ColumnElement[bool]:
    return TableRow.id.in_(select(MatchRow.table_id).join(JobRow).where(job_condition).correlate(None))
