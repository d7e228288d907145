"""Cutting tables' deals into matches, and keeping the matches of a heat together under one job.

A match's state is that of its job. So before only some matches of a heat change their state, they get another job.
"""

from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import ColumnElement, Select, insert, select, update
from sqlalchemy.orm import Session, contains_eager

from arena.competition.audience import Audience
from arena.service.jobs import leases
from arena.store.database import Locked
from arena.store.models import BotRow, JobRow, MatchRow, TableParticipantRow, TableRow, VersionRow


def plan_heat(session: Locked, deals_by_table: dict[int, int]) -> JobRow:
    """Make a match of each table's next deals, and the job that plays them."""
    tables = session.scalars(select(TableRow).where(TableRow.id.in_(deals_by_table)).order_by(TableRow.id)).all()
    first, needs_sandbox = tables[0], any(table.needs_sandbox for table in tables)
    job = JobRow(kind=first.kind, priority=first.priority, team_id=first.team_id, needs_sandbox=needs_sandbox)
    session.add(job)
    session.flush()
    rows = [
        {
            "job_id": job.id,
            "table_id": table.id,
            "tournament_id": table.tournament_id,
            "first_deal": table.deals - table.deals_unplanned,
            "deals": deals_by_table[table.id],
            "rated": table.rated,
        }
        for table in tables
    ]
    session.execute(insert(MatchRow), rows)
    for table in tables:
        table.deals_unplanned -= deals_by_table[table.id]
        table.matches_planned += 1
    return job


def move_to_a_new_job(session: Session, job: JobRow, match_ids: Sequence[int]) -> JobRow:
    """Give some of a job's matches a job of their own, which waits. A worker that is playing them stores nothing."""
    same = {key: getattr(job, key) for key in ("kind", "priority", "team_id", "needs_sandbox", "retry_at")}
    session.add(new := JobRow(**same))
    session.flush()
    moved = update(MatchRow).where(MatchRow.id.in_(match_ids))
    moved = moved.values(job_id=new.id, earlier_attempts=MatchRow.earlier_attempts + job.attempt)
    session.execute(moved.execution_options(synchronize_session=False))
    return new


def set_apart(session: Session, which: ColumnElement[bool], *, one_by_one: bool = False) -> None:
    """Take the unfinished matches that meet a condition out of their heats, and keep those of one heat together.

    The condition may be about the match, its job and its table.
    """
    unfinished = select(MatchRow.job_id, MatchRow.id).join(JobRow).join(TableRow).where(leases.UNFINISHED)
    chosen: dict[int, list[int]] = defaultdict(list)
    for job_id, match_id in session.execute(unfinished.where(which).order_by(MatchRow.id)):
        chosen[job_id].append(match_id)
    for job_id, match_ids in chosen.items():
        groups = [[match_id] for match_id in match_ids] if one_by_one else [match_ids]
        is_the_whole_heat = len(match_ids) == len(ids_of_job(session, job_id))
        for group in groups[1:] if is_the_whole_heat else groups:
            move_to_a_new_job(session, session.get_one(JobRow, job_id), group)


def split_failed_heats(session: Session) -> None:
    """Halve each heat whose attempt has failed, so that only a match that fails by itself is ever given up."""
    for job in session.scalars(select(JobRow).where(JobRow.state == "planned", JobRow.failures > 0)).all():
        if len(match_ids := ids_of_job(session, job.id)) > 1:
            move_to_a_new_job(session, job, match_ids[len(match_ids) // 2 :]).error = job.error
            job.failures, job.lost_at = 0, None


def with_jobs() -> Select[MatchRow]:
    """Select matches joined with their jobs, so that conditions and orders may use the columns of both."""
    return select(MatchRow).join(JobRow).options(contains_eager(MatchRow.job))


def of_job(session: Session, job_id: int) -> Sequence[MatchRow]:
    return session.scalars(select(MatchRow).where(MatchRow.job_id == job_id).order_by(MatchRow.id)).all()


def ids_of_job(session: Session, job_id: int) -> Sequence[int]:
    return session.scalars(select(MatchRow.id).where(MatchRow.job_id == job_id).order_by(MatchRow.id)).all()


def of_tournament(tournament_id: int, audiences: Sequence[Audience]) -> Select[MatchRow]:
    """Select those of a tournament's matches that have one of these audiences, newest first."""
    own = select(MatchRow).join(TableRow).where(MatchRow.tournament_id == tournament_id)
    return own.where(TableRow.audience.in_(audiences)).order_by(MatchRow.id.desc())


def remote_bots_under_way() -> Select[int]:
    """Select the ids of the remote bots that are in a heat that is queued or running."""
    heats = select(BotRow.id).select_from(JobRow).join(MatchRow).join(TableRow).where(leases.UNDER_WAY, TableRow.remote)
    seated = heats.join(TableParticipantRow).join(VersionRow).join(BotRow, BotRow.id == VersionRow.bot_id)
    return seated.where(BotRow.remote).correlate(None)


def log_fields(session: Session, job_id: int) -> dict[str, int]:
    """Return the fields for a log line about this job: its id, and the id of its first match if it plays any."""
    match_ids = ids_of_job(session, job_id)
    return {"job": job_id, "match": match_ids[0]} if match_ids else {"job": job_id}
