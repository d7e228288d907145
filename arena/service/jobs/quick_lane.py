"""Each worker has one more slot, for short jobs that somebody is waiting for, so that nobody waits behind a heat.

Clocks count CPU time, so sharing a core with such a job costs no bot a game. These jobs get no message from the broker,
which cannot address one slot. The lane looks for them in the database.
"""

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from arena.service.jobs import heartbeats, leases
from arena.store.models import JobRow

_WAITING = select(JobRow.id).where(JobRow.state == "queued", JobRow.quick).order_by(JobRow.id).limit(1)


def count(session: Session) -> int:
    """Return how many quick lanes the live workers have."""
    return sum(worker.details.get("quick_lanes", 0) for worker in heartbeats.alive(session, "worker"))


def count_free(session: Session) -> int:
    if not (lanes := count(session)):
        return 0
    on_a_live_worker = (JobRow.state == "queued") | JobRow.worker.in_(heartbeats.live_worker_names())
    in_a_lane = JobRow.quick, JobRow.kind != "trial", leases.UNDER_WAY, on_a_live_worker
    return lanes - (session.scalar(select(func.count()).where(*in_a_lane)) or 0)


def waiting_job(session: Session, *, sandboxed: bool) -> int | None:
    """Return the id of a job that a lane may try to claim."""
    return session.connection().scalar(_WAITING if sandboxed else _WAITING.where(~JobRow.needs_sandbox))
