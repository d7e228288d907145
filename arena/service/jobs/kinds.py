"""The kinds of job, and which goes first. arena/service/job_handlers.py says what a worker does for each."""

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from arena.store.models import JobKind, JobRow
from arena.store.now import Now

PRIORITIES: dict[JobKind, int] = {
    "trial": 200,
    "validation": 100,
    "comparison": 60,
    "challenge": 50,
    "tournament": 10,
    "ladder": 5,
    "review": -10,
    "copies": -20,
}
"""A higher priority goes first. Trials have lanes of their own, and the scheduler leaves them alone."""
IDLE_PRIORITY = 0
"""The priority of work that is done only when there is nothing else to play."""

QUICK_KINDS: tuple[JobKind, ...] = ("validation", "comparison", "review")
"""Somebody is waiting for such a job, so a quick lane may run it."""
KINDS_WITHOUT_MATCHES: tuple[JobKind, ...] = (*QUICK_KINDS, "copies")
"""Such a job is stored when it is asked for. All others but trials are heats, which the scheduler plans."""
PERSONAL_KINDS: tuple[JobKind, ...] = ("validation", "comparison", "challenge", "review")
"""The kinds that any author can start. One team runs one job of each at a time, and has a share of the workers."""
SHARE_SECONDS = 150
SHARE_WINDOW_SECONDS = 600
"""A team whose personal jobs took more than SHARE_SECONDS of the last window gets IDLE_PRIORITY at most."""


def seconds_used(session: Session, kinds: tuple[JobKind, ...]) -> dict[int, float]:
    """Return, by team id, how much of the workers' time its jobs of these kinds took in the last window."""
    lately = JobRow.worked_at > select(Now() - SHARE_WINDOW_SECONDS).scalar_subquery()
    used = select(JobRow.team_id, func.sum(JobRow.seconds)).where(lately, JobRow.kind.in_(kinds))
    rows = session.execute(used.group_by(JobRow.team_id))
    return {team_id: seconds for team_id, seconds in rows if team_id and seconds}
