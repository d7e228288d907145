"""Which trial a worker's trial lanes take next.

Somebody is watching, so a run waits neither for the scheduler nor for the broker. The lanes look in the database.
"""

from collections.abc import Collection

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.service.jobs.kinds import seconds_used
from arena.store.models import JobRow
from arena.store.now import Now

HEAVY_USE_SECONDS = 30
"""A team whose runs took more than this of the last ten minutes gets a lane only while half of them are free."""

_WAITING = select(JobRow.id, JobRow.team_id).where(
    JobRow.state == "planned", JobRow.kind == "trial", JobRow.retry_at <= Now()
)
_WITHOUT_A_SANDBOX = _WAITING.where(~JobRow.needs_sandbox)


def lanes_for(slots: int) -> int:
    """A trial mostly waits for its bot, so a worker has more lanes than cores."""
    return 2 * slots + 2


def trials_to_start(session: Session, lanes: int, under_way: Collection[int], *, sandboxed: bool) -> list[int]:
    """Return the ids of jobs for the free lanes. Teams that have used little go first, and then the oldest."""
    rows = session.connection().execute(_WAITING if sandboxed else _WITHOUT_A_SANDBOX)
    waiting = [(job_id, team_id) for job_id, team_id in rows if job_id not in under_way]
    free = lanes - len(under_way)
    if len(waiting) <= free - lanes // 2:
        return [job_id for job_id, _ in waiting]
    used = seconds_used(session, ("trial",))
    heavy = sorted(job_id for job_id, team_id in waiting if used.get(team_id or 0, 0) > HEAVY_USE_SECONDS)
    light = sorted(job_id for job_id, _ in waiting if job_id not in heavy)[:free]
    return light + heavy[: max(free - len(light) - lanes // 2, 0)]
