"""Stored pools. Most features need to find one, or to say that a ranking, a ladder or a milestone is out of date."""

from sqlalchemy import exists, func, select, update
from sqlalchemy.orm import Session

from arena.competition.pool import Pool
from arena.store.database import Locked
from arena.store.models import ExtensionRow, PoolRow, TournamentRow


def find(session: Session, pool: Pool, contest_id: int) -> PoolRow | None:
    return session.scalar(select(PoolRow).filter_by(contest_id=contest_id, **_columns(pool)))


def find_or_unsaved(session: Session, pool: Pool, contest_id: int) -> PoolRow:
    return find(session, pool, contest_id) or PoolRow(contest_id=contest_id, **_columns(pool))


def ensure(session: Locked, pool: Pool, contest_id: int) -> PoolRow:
    """Return the pool's row, which is made if it is new."""
    row = find_or_unsaved(session, pool, contest_id)
    session.add(row)
    session.flush()
    return row


def mark_changed(session: Session, pool_id: int | None = None) -> None:
    """Have the ratings of one pool, or of all pools, fitted again."""
    change = update(PoolRow).values(changes=PoolRow.changes + 1)
    session.execute(change if pool_id is None else change.where(PoolRow.id == pool_id))


def mark_contest_changed(session: Session, contest_id: int) -> None:
    """Have the ratings of a contest's pools fitted again, which also wakes its ladders."""
    session.execute(update(PoolRow).filter_by(contest_id=contest_id).values(changes=PoolRow.changes + 1))


def wake_ladders(session: Session, pool_id: int | None = None) -> None:
    """End the rest of one pool's ladder, or of all ladders, because there may be something new to play."""
    resting = update(PoolRow).where(PoolRow.ladder_rests_until > 0).values(ladder_rests_until=0)
    session.execute(resting if pool_id is None else resting.where(PoolRow.id == pool_id))


def _columns(pool: Pool) -> dict[str, object]:
    return pool.as_json() | {"options": " ".join(pool.rules.options)}


def recheck_milestones(session: Locked, contest_id: int, since: float = 0) -> None:
    """Have the scheduler look whether the contest's milestones have other versions to play.

    With `since`, the facts have changed only from then on, which does not concern earlier deadlines.
    """
    extended = exists().where(ExtensionRow.tournament_id == TournamentRow.id, ExtensionRow.deadline >= since)
    concerned = extended | (func.coalesce(TournamentRow.early_deadline, TournamentRow.starts_at) >= since)
    here = TournamentRow.pool_id.in_(select(PoolRow.id).filter_by(contest_id=contest_id))
    started = update(TournamentRow).where(TournamentRow.recheck_at.is_not(None), here, concerned)
    session.execute(started.values(recheck_at=0).execution_options(synchronize_session=False))
