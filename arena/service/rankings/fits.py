"""Which pools and tournaments have results that their standings do not reflect yet."""

from collections.abc import Sequence

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from arena.store.models import PoolRow, TournamentRow
from arena.store.now import Now

Fitted = type[PoolRow] | type[TournamentRow]


def mark_changed(session: Session, kind: Fitted, number: int | None = None) -> None:
    """Have one of that kind, or all, fitted again."""
    change = update(kind).values(changes=kind.changes + 1)
    session.execute(change if number is None else change.where(kind.id == number))


def stale(session: Session, kind: Fitted, at_once: bool) -> Sequence[int]:
    changed = select(kind.id).where(kind.changes != kind.changes_fitted)
    return session.scalars(changed if at_once else changed.where(kind.refit_at <= Now())).all()


def mark_fitted(session: Session, kind: Fitted, number: int, changes: int, games: int, pause: float) -> bool:
    """False if a fit at least as new is there."""
    newer = update(kind).where(kind.id == number, kind.changes_fitted < changes)
    marked = newer.values(changes_fitted=changes, games_fitted=games, refit_at=Now() + pause)
    return session.scalar(marked.returning(kind.id)) is not None
