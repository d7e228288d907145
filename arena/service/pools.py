"""Stored pools. Most features need to find one, or to say that its ranking or its ladder should be looked at again."""

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from arena.competition.pool import Pool
from arena.store.database import Locked
from arena.store.models import PoolRow


def find(session: Session, pool: Pool, contest_id: int) -> PoolRow | None:
    return session.scalar(select(PoolRow).filter_by(contest_id=contest_id, **_columns(pool)))


def ensure(session: Locked, pool: Pool, contest_id: int) -> PoolRow:
    """Return the pool's row, which is made if it is new."""
    row = find(session, pool, contest_id) or PoolRow(contest_id=contest_id, **_columns(pool))
    session.add(row)
    session.flush()
    return row


def mark_changed(session: Session, pool_id: int | None = None) -> None:
    """Have the ratings of one pool, or of all pools, fitted again."""
    change = update(PoolRow).values(changes=PoolRow.changes + 1)
    session.execute(change if pool_id is None else change.where(PoolRow.id == pool_id))


def wake_ladders(session: Session, pool_id: int | None = None) -> None:
    """End the rest of one pool's ladder, or of all ladders, because there may be something new to play."""
    resting = update(PoolRow).where(PoolRow.ladder_rests_until > 0).values(ladder_rests_until=0)
    session.execute(resting if pool_id is None else resting.where(PoolRow.id == pool_id))


def _columns(pool: Pool) -> dict[str, object]:
    return pool.as_json() | {"options": " ".join(pool.rules.options)}
