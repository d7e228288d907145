"""What the workers are doing, which jobs wait, and which have failed, for the organiser's page."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.reasons import Reason
from arena.service.games.reports import match_summaries
from arena.service.jobs import heartbeats, leases
from arena.service.paging import Page, paged
from arena.service.permissions import Actor, Right, require
from arena.store.database import Store
from arena.store.models import (
    BotRow,
    ChoicesRow,
    JobKind,
    JobRow,
    JobState,
    MatchRow,
    ReviewRow,
    ValidationRow,
    VersionRow,
)
from arena.store.names import with_names


@dataclass(frozen=True)
class WorkerInfo:
    name: str
    slots: int
    busy_slots: int
    sandbox: str
    """The name of the one that it uses, or has tried."""
    sandbox_problem: Reason | None


@dataclass(frozen=True)
class FailedJob:
    kind: JobKind
    match_id: int | None
    """Only a heat has a match, and a number of games."""
    games: int | None
    bots: list[str]
    counts: bool
    """This is False for a match of a table at which a bot was disqualified."""
    at: float | None
    error: Reason | None


@dataclass(frozen=True)
class Workload:
    workers: list[WorkerInfo]
    schedulers: int
    queue: dict[JobKind, Counter[JobState]]
    """How many jobs are not over, by kind and state."""
    failed: list[FailedJob]
    """One page of the failed jobs, newest first."""
    more_failed: bool


def workload(store: Store, actor: Actor, page_of_failures: Page) -> Workload:
    require(actor, Right.ORGANISE)
    with store.read() as session:
        unfinished = session.scalars(select(JobRow).where(leases.UNFINISHED)).all()
        queue: dict[JobKind, Counter[JobState]] = {}
        for job in unfinished:
            queue.setdefault(job.kind, Counter())[job.state] += 1
        busy = Counter(job.worker for job in unfinished if job.state == "running" and not job.quick)
        workers = [
            WorkerInfo(
                row.name, row.slots, busy[row.name], row.details.get("sandbox", ""), heartbeats.sandbox_problem_of(row)
            )
            for row in sorted(heartbeats.alive(session, "worker"), key=lambda row: row.name)
        ]
        failed = select(JobRow).where(JobRow.state == "failed").order_by(JobRow.id.desc())
        jobs, more = paged(session, failed, page_of_failures)
        return Workload(
            workers=workers,
            schedulers=len(heartbeats.alive(session, "scheduler")),
            queue=queue,
            failed=_describe_failures(session, jobs),
            more_failed=more,
        )


def _describe_failures(session: Session, jobs: Sequence[JobRow]) -> list[FailedJob]:
    job_ids = [job.id for job in jobs]
    matches = session.scalars(select(MatchRow).where(MatchRow.job_id.in_(job_ids))).all()
    match_of = {row.job_id: match for row, match in zip(matches, match_summaries(session, matches), strict=True)}
    lone_bots = {
        job_id: [name]
        for model in (ValidationRow, ReviewRow, ChoicesRow)
        for job_id, name in session.execute(
            select(model.job_id, BotRow.name).join(model.version).join(VersionRow.bot).where(model.job_id.in_(job_ids))
        )
    }
    failed = [job for job in jobs if job.error]
    errors = dict(zip(failed, with_names(session, [job.error for job in failed if job.error]), strict=True))
    failures = []
    for job in jobs:
        match = match_of.get(job.id)
        failures.append(
            FailedJob(
                kind=job.kind,
                match_id=match.id if match else None,
                games=match.games if match else None,
                bots=[bot.bot for bot in match.bots] if match else lone_bots.get(job.id, []),
                counts=match.counts if match else True,
                at=job.worked_at,
                error=errors.get(job),
            )
        )
    return failures
