"""The states of a job, and which worker may run it.

    planned -> queued -> running -> done
       ^---------+---------+        (put back, or tried again after a failure)
                           +------> failed, after MAX_FAILURES attempts

A trial skips the queue. A job can be cancelled until it is done.
Each change is one conditional UPDATE, so that of two rivals exactly one wins.
"""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement, Select, and_, case, func, select, update
from sqlalchemy.orm import Session

from arena.reasons import Code, Reason
from arena.service.jobs.heartbeats import ALIVE_SECONDS
from arena.store.models import JobKind, JobRow, JobState
from arena.store.now import Now

MAX_FAILURES = 4
UNFINISHED_STATES: tuple[JobState, ...] = ("planned", "queued", "running")
UNFINISHED = JobRow.state.in_(UNFINISHED_STATES)
UNDER_WAY_STATES: tuple[JobState, ...] = ("queued", "running")
UNDER_WAY = JobRow.state.in_(UNDER_WAY_STATES)


class Lease(NamedTuple):
    """One attempt at a job. It is valid until the job is claimed again, or stops running."""

    job_id: int
    attempt: int
    kind: JobKind


def mark_queued(session: Session, job: JobRow, *, quick: bool = False) -> None:
    """Note that the job's id is being sent to the workers, or that it waits for a quick lane."""
    job.state, job.queued_at, job.quick = "queued", Now(), quick
    session.flush()


def claim(
    session: Session, job_id: int, worker: str, seconds: float, *, sandboxed: bool, quick: bool = False
) -> Lease | None:
    """Take the lease on a queued job. Returns None if the job is taken, over, unknown, or needs a missing sandbox."""
    is_a_waiting_trial = (JobRow.kind == "trial") & (JobRow.state == "planned")
    free = and_(JobRow.id == job_id, (JobRow.state == "queued") | is_a_waiting_trial)
    if not sandboxed:
        free &= ~JobRow.needs_sandbox
    times = {"claimed_at": Now(), "lease_until": Now() + seconds}
    if not _change(session, free, state="running", attempt=JobRow.attempt + 1, worker=worker, quick=quick, **times):
        return None
    attempt, kind = session.execute(select(JobRow.attempt, JobRow.kind).where(JobRow.id == job_id)).one()
    return Lease(job_id, attempt, kind)


def holds(session: Session, lease: Lease) -> bool:
    return session.scalar(select(JobRow.id).where(_held(lease))) is not None


def renew(session: Session, lease: Lease, seconds: float, games_played: int = 0, lag: float = 0) -> bool:
    """Extend the lease and report progress. Returns whether the lease was still held."""
    return _report(session, lease, lease_until=Now() + seconds, games_played=games_played, lag=lag)


def finish(session: Session, lease: Lease, games_played: int = 0, lag: float = 0) -> bool:
    """Mark the job as done. Returns whether the lease was still held; if not, the caller must store nothing."""
    return _report(session, lease, state="done", error=None, games_played=games_played, lag=lag)


def fail(session: Session, lease: Lease, error: Reason) -> None:
    """Count a failed attempt. The job is tried again after a pause, or is given up if it has failed too often."""
    # The pause lets the heartbeat of a dead gateway run out, or one outage would use up every retry.
    _count_failure(session, _held(lease), error, retry_at=Now() + ALIVE_SECONDS)


def release(session: Session, lease: Lease) -> None:
    """Put the job back to be run again, without counting a failure."""
    _change(session, _held(lease), state="planned", games_played=0)


def release_all(session: Session, worker: str | None = None) -> None:
    """Put back the running jobs of one worker that was stopped on purpose, or of all, without counting a failure."""
    own = [JobRow.worker == worker] if worker else []
    _change(session, and_(JobRow.state == "running", *own), state="planned", games_played=0)


def put_back(session: Session, job_ids: Select[int]) -> None:
    """Put back those of the jobs that are running, without counting a failure. Their workers store nothing."""
    _change(session, JobRow.id.in_(job_ids) & (JobRow.state == "running"), state="planned", games_played=0)


def reclaim_expired(session: Session) -> Sequence[int]:
    """Count a failure for each job whose worker has stopped renewing its lease, and return their ids."""
    expired = and_(JobRow.state == "running", JobRow.lease_until < Now())
    return _count_failure(session, expired, Reason(Code.WORKER_LOST), lost_at=func.coalesce(JobRow.lost_at, Now()))


def prolong_all(session: Session, seconds: float) -> None:
    """Give every worker at least this long to renew its lease, after a time in which none may have been able to."""
    short = and_(JobRow.state == "running", JobRow.lease_until < Now() + seconds)
    _change(session, short, lease_until=Now() + seconds)


def recall_unclaimed(session: Session, seconds: float, *, quick: bool = False) -> None:
    """Take back the jobs that have been queued for this long, since the broker may have lost their messages."""
    _change(
        session,
        and_(JobRow.state == "queued", JobRow.quick == quick, JobRow.queued_at < Now() - seconds),
        state="planned",
    )


def recall(session: Session, job_ids: Select[int]) -> None:
    """Take back those of the jobs that are queued, so that no worker starts them."""
    _change(session, JobRow.id.in_(job_ids) & (JobRow.state == "queued"), state="planned")


def cancel(session: Session, job_ids: Select[int]) -> None:
    """Cancel those of the jobs that are not over. A worker that is running one loses its lease, and so stops."""
    _change(session, JobRow.id.in_(job_ids) & UNFINISHED, state="cancelled", games_played=0)


def cancel_if_queued(session: Session, job_id: int) -> bool:
    """Cancel the job unless a worker has claimed it, and return whether it was cancelled."""
    return bool(_change(session, (JobRow.id == job_id) & (JobRow.state == "queued"), state="cancelled"))


def give_up(session: Session, job_ids: Select[int], error: Reason) -> None:
    """Mark those of the jobs that are waiting as failed, without trying them."""
    _change(session, JobRow.id.in_(job_ids) & JobRow.state.in_(("planned", "queued")), state="failed", error=error)


def retry(session: Session, job_ids: Select[int], attempts: int = MAX_FAILURES) -> int:
    """Give those of the jobs that have failed a fresh start, and return how many they are."""
    failed = JobRow.id.in_(job_ids) & (JobRow.state == "failed")
    return len(_change(session, failed, state="planned", failures=MAX_FAILURES - attempts, retry_at=0, lost_at=None))


def _held(lease: Lease) -> ColumnElement[bool]:
    return and_(JobRow.id == lease.job_id, JobRow.attempt == lease.attempt, JobRow.state == "running")


def _report(session: Session, lease: Lease, **values: object) -> bool:
    # The time is booked with every report, so that a job counts against its team even if it is cancelled.
    return bool(_change(session, _held(lease), worked_at=Now(), seconds=Now() - JobRow.claimed_at, **values))


def _count_failure(session: Session, which: ColumnElement[bool], error: Reason, **values: object) -> Sequence[int]:
    state = case((JobRow.failures + 1 >= MAX_FAILURES, "failed"), else_="planned")
    return _change(session, which, state=state, failures=JobRow.failures + 1, error=error, games_played=0, **values)


def _change(session: Session, which: ColumnElement[bool], **values: object) -> Sequence[int]:
    change = update(JobRow).where(which).values(**values).returning(JobRow.id)
    return session.scalars(change.execution_options(synchronize_session=False)).all()
