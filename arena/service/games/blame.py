"""Queries about the versions whose matches lose their workers."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Select, func, select, update
from sqlalchemy.orm import Session

from arena.service.jobs import leases
from arena.store.models import BotRow, EntrantRow, MatchRow, QuarantineRow, TableRow, VersionRow


class LostMatch(NamedTuple):
    first_lost_at: float
    suspects: dict[int, object]
    """By version, its author. House bots are none, and nor is a bot that was challenged, since anyone may do that."""
    version_ids: frozenset[int]
    needs_sandbox: bool


def listed(session: Session) -> Sequence[QuarantineRow]:
    return session.scalars(select(QuarantineRow).order_by(QuarantineRow.created_at)).all()


def version_ids(session: Session) -> set[int]:
    return set(session.scalars(select(QuarantineRow.version_id)))


def holds(session: Session, bot: BotRow) -> bool:
    """Whether its active version is quarantined."""
    own = select(QuarantineRow.version_id).join(VersionRow).where(VersionRow.bot_id == bot.id)
    return session.scalar(own.where(VersionRow.number == bot.active_version)) is not None


def table_ids(version_id: int) -> Select[int]:
    return select(EntrantRow.table_id).where(EntrantRow.version_id == version_id)


def unplanned_tables(session: Session, version_id: int) -> Sequence[TableRow]:
    own = select(TableRow).where(TableRow.deals_unplanned > 0, TableRow.id.in_(table_ids(version_id)))
    return session.scalars(own).all()


def lost_matches(session: Session, since: float) -> list[LostMatch]:
    """Those that were given up because their worker stopped answering."""
    lost = select(MatchRow).where(MatchRow.state == "failed", MatchRow.error == leases.WORKER_LOST)
    return [
        LostMatch(
            match.lost_at,
            {
                seat.version_id: seat.version.bot.stranger_id or seat.version.bot.name
                for seat in match.table.entrants[: 1 if match.kind == "challenge" else None]
                if not seat.version.bot.house
            },
            frozenset(seat.version_id for seat in match.table.entrants),
            match.table.needs_sandbox,
        )
        for match in session.scalars(lost.where(MatchRow.lease_until > since))
        if match.lost_at
    ]


def finished_since(session: Session, version_id: int, moment: float, sandboxed: bool) -> tuple[int, int]:
    """How many matches were finished with the version, and how many without it by workers that could play it."""
    own = MatchRow.table_id.in_(table_ids(version_id))
    other = ~own & MatchRow.table.has(TableRow.needs_sandbox) if sandboxed else ~own
    counts = select(func.count().filter(own), func.count().filter(other)).select_from(MatchRow)
    with_it, without = session.execute(counts.where(MatchRow.worked_at > moment, MatchRow.state == "done")).one()
    return with_it, without


def release(session: Session, row: QuarantineRow) -> None:
    """Its failures so far no longer count against it."""
    own = update(MatchRow).where(MatchRow.table_id.in_(table_ids(row.version_id)), MatchRow.lost_at.is_not(None))
    session.execute(own.values(lost_at=None).execution_options(synchronize_session=False))
    session.delete(row)
