"""Who may play a match. Each change is one conditional UPDATE, so that of two rivals exactly one wins."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement, Select, and_, case, func, select, update
from sqlalchemy.orm import Session

from arena.service.jobs.heartbeats import ALIVE_SECONDS
from arena.store.models import MatchRow, TableRow
from arena.store.now import Now

MAX_FAILURES = 4
WORKER_LOST = "its worker stopped answering"
UNFINISHED = ("planned", "queued", "running")
UNDER_WAY = MatchRow.state.in_(("queued", "running"))

# Booked as it goes, so that a match counts against its account even if it is cancelled.
_WORKED: dict[str, object] = {"worked_at": Now(), "seconds": Now() - MatchRow.claimed_at}


class Lease(NamedTuple):
    match_id: int
    attempt: int


def claim(session: Session, match_id: int, worker: str, seconds: float, *, sandboxed: bool) -> Lease | None:
    """None if the match is taken, finished or unknown: a message from the broker is only a hint."""
    free = and_(MatchRow.id == match_id, MatchRow.state == "queued")
    if not sandboxed:
        free &= ~MatchRow.table.has(TableRow.needs_sandbox)
    times = {"claimed_at": Now(), "lease_until": Now() + seconds}
    if _change(session, free, state="running", attempt=MatchRow.attempt + 1, worker=worker, **times):
        return Lease(match_id, session.scalars(select(MatchRow.attempt).where(MatchRow.id == match_id)).one())
    return None


def renew(session: Session, lease: Lease, seconds: float, games_played: int, lag: float = 0) -> bool:
    """Returns whether the lease is still held."""
    progress = {"games_played": games_played, "lag": lag, **_WORKED}
    return bool(_change(session, _held(lease), lease_until=Now() + seconds, **progress))


def prolong(session: Session, seconds: float) -> None:
    """Give every worker this long to renew, after a time in which none may have been able to."""
    short = and_(MatchRow.state == "running", MatchRow.lease_until < Now() + seconds)
    _change(session, short, lease_until=Now() + seconds)


def finish(session: Session, lease: Lease, **results: object) -> bool:
    """Mark the match as done, if the lease is still held."""
    return bool(_change(session, _held(lease), state="done", error=None, **_WORKED | results))


def fail(session: Session, lease: Lease, error: str) -> None:
    # The pause lets the heartbeat of a dead gateway run out, or one outage would use up every retry.
    _count_failure(session, _held(lease), error, retry_at=Now() + ALIVE_SECONDS)


def reclaim_expired(session: Session) -> Sequence[int]:
    expired = and_(MatchRow.state == "running", MatchRow.lease_until < Now())
    return _count_failure(session, expired, WORKER_LOST, lost_at=func.coalesce(MatchRow.lost_at, Now()))


def release(session: Session, lease: Lease) -> None:
    """Put the match back to be played again, which is no failure."""
    _change(session, _held(lease), state="planned", games_played=0)


def holds(session: Session, lease: Lease) -> bool:
    return session.scalar(select(MatchRow.id).where(_held(lease))) is not None


def cancel(session: Session, tables: Select[int]) -> None:
    """A worker that is playing one of these tables loses its lease, and so stops."""
    _change(session, MatchRow.table_id.in_(tables) & MatchRow.state.in_(UNFINISHED), state="cancelled", games_played=0)


def give_up(session: Session, tables: Select[int], error: str) -> None:
    """Mark their waiting matches as failed, without trying them."""
    waiting = MatchRow.state.in_(("planned", "queued")) & MatchRow.table_id.in_(tables)
    _change(session, waiting, state="failed", error=error)


def recall(session: Session, tables: Select[int]) -> None:
    _change(session, MatchRow.table_id.in_(tables) & (MatchRow.state == "queued"), state="planned")


def retry(session: Session, tables: Select[int]) -> int:
    """Returns how many failed matches are now to be tried again."""
    failed = MatchRow.table_id.in_(tables) & (MatchRow.state == "failed")
    return len(_change(session, failed, state="planned", failures=0, retry_at=0, lost_at=None))


def release_all(session: Session, worker: str | None = None) -> None:
    """Put back the matches of a worker that was stopped on purpose, or of all. That is no failure."""
    own = [MatchRow.worker == worker] if worker else []
    _change(session, and_(MatchRow.state == "running", *own), state="planned", games_played=0)


def _held(lease: Lease) -> ColumnElement[bool]:
    return and_(MatchRow.id == lease.match_id, MatchRow.attempt == lease.attempt, MatchRow.state == "running")


def _count_failure(session: Session, which: ColumnElement[bool], error: str, **more: object) -> Sequence[int]:
    state = case((MatchRow.failures + 1 >= MAX_FAILURES, "failed"), else_="planned")
    return _change(session, which, state=state, failures=MatchRow.failures + 1, error=error, games_played=0, **more)


def _change(session: Session, which: ColumnElement[bool], **values: object) -> Sequence[int]:
    change = update(MatchRow).where(which).values(**values).returning(MatchRow.id)
    return session.scalars(change.execution_options(synchronize_session=False)).all()
