"""Queries about pools."""

from collections.abc import Sequence

from sqlalchemy import exists, select, update
from sqlalchemy.orm import Session

from arena.competition.pool import Pool
from arena.store.models import PoolRow, TournamentRow
from arena.store.now import Now


def find(session: Session, pool: Pool) -> PoolRow | None:
    return session.scalar(select(PoolRow).filter_by(**_columns(pool)))


def ensure(session: Session, pool: Pool) -> PoolRow:
    """Needs an exclusive transaction."""
    row = find(session, pool) or PoolRow(**_columns(pool))
    session.add(row)
    session.flush()
    return row


def ranked(session: Session) -> Sequence[PoolRow]:
    """Those that have a ranking, or are about to."""
    filling = exists().where(TournamentRow.pool_id == PoolRow.id, TournamentRow.state == "running", TournamentRow.rated)
    shown = (PoolRow.games > 0) | PoolRow.ladder_target.is_not(None) | filling
    return session.scalars(select(PoolRow).where(shown).order_by(PoolRow.players, PoolRow.id)).all()


def mark_changed(session: Session, pool_id: int | None = None) -> None:
    """Have one pool, or all, fitted again."""
    change = update(PoolRow).values(changes=PoolRow.changes + 1)
    session.execute(change if pool_id is None else change.where(PoolRow.id == pool_id))


def stale(session: Session, at_once: bool) -> Sequence[PoolRow]:
    """Those with changes that their ratings do not reflect yet."""
    changed = select(PoolRow).where(PoolRow.changes != PoolRow.changes_fitted)
    return session.scalars(changed if at_once else changed.where(PoolRow.refit_at <= Now())).all()


def mark_fitted(session: Session, pool_id: int, changes: int, games: int, pause: float) -> bool:
    """False if a fit at least as new is there. A new one wakes the pool's ladder."""
    newer = update(PoolRow).where(PoolRow.id == pool_id, PoolRow.changes_fitted < changes)
    marked = newer.values(changes_fitted=changes, games=games, refit_at=Now() + pause, ladder_rests_until=0)
    return session.scalar(marked.returning(PoolRow.id)) is not None


def _columns(pool: Pool) -> dict[str, object]:
    return pool.as_json() | {"options": " ".join(pool.rules.options)}
