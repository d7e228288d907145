"""Queries about pools."""

from collections.abc import Sequence

from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from arena.competition.pool import Pool
from arena.service.rankings import fits
from arena.store.models import PoolRow, TournamentRow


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
    shown = (PoolRow.games_fitted > 0) | PoolRow.ladder_target.is_not(None) | filling
    return session.scalars(select(PoolRow).where(shown).order_by(PoolRow.players, PoolRow.id)).all()


def mark_changed(session: Session, pool_id: int | None = None) -> None:
    """Have one pool, or all, fitted again."""
    fits.mark_changed(session, PoolRow, pool_id)


def _columns(pool: Pool) -> dict[str, object]:
    return pool.as_json() | {"options": " ".join(pool.rules.options)}
