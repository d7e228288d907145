"""Cutting a table's deals into matches, each with a job, and asking which matches are under way."""

from collections.abc import Sequence

from sqlalchemy import Select, select
from sqlalchemy.orm import Session, contains_eager

from arena.service.jobs import leases
from arena.store.models import BotRow, JobRow, MatchRow, TableParticipantRow, TableRow, VersionRow


def plan(session: Session, table: TableRow, deals: int) -> MatchRow:
    """Make a match of the table's next deals, and its job. This needs an exclusive transaction."""
    match = MatchRow(
        job=JobRow(
            kind=table.kind, priority=table.priority, account_id=table.account_id, needs_sandbox=table.needs_sandbox
        ),
        table_id=table.id,
        tournament_id=table.tournament_id,
        first_deal=table.deals - table.deals_unplanned,
        deals=deals,
        rated=table.rated,
    )
    table.deals_unplanned -= deals
    table.matches_planned += 1
    session.add(match)
    return match


def with_jobs() -> Select[MatchRow]:
    """Select matches joined with their jobs, so that conditions and orders may use the columns of both."""
    return select(MatchRow).join(JobRow).options(contains_eager(MatchRow.job))


def of_job(session: Session, job_id: int) -> MatchRow:
    return session.scalars(select(MatchRow).where(MatchRow.job_id == job_id)).one()


def of_tournament(session: Session, tournament_id: int, limit: int, offset: int = 0) -> Sequence[MatchRow]:
    """Return some of a tournament's matches, newest first."""
    own = select(MatchRow).where(MatchRow.tournament_id == tournament_id)
    return session.scalars(own.order_by(MatchRow.id.desc()).limit(limit).offset(offset)).all()


def bots_under_way() -> Select[int]:
    """Select the ids of the bots that are in a match that is queued or running."""
    seated = select(BotRow.id).select_from(TableParticipantRow).join(VersionRow).join(BotRow)
    in_matches = seated.join(MatchRow, MatchRow.table_id == TableParticipantRow.table_id)
    return in_matches.join(JobRow, JobRow.id == MatchRow.job_id).where(leases.UNDER_WAY).correlate(None)


def log_fields(session: Session, job_id: int) -> dict[str, int]:
    """Return the fields for a log line about this job: its id, and its match's id if it plays one."""
    match_id = session.scalar(select(MatchRow.id).where(MatchRow.job_id == job_id))
    return {"job": job_id} if match_id is None else {"job": job_id, "match": match_id}
