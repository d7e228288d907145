"""When standings are fitted again. Pools and tournaments both count their changes, and the changes last fitted."""

import time
from collections.abc import Sequence
from typing import Any

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from arena.rating.sums import Sums
from arena.store.models import PoolRow, TournamentRow
from arena.store.now import Now

_SLOW_FIT_SECONDS = 0.25
# After a slow fit comes a pause of this many times as long, so that the scheduler has time left for planning.
_PAUSE_FACTOR = 4


def stale_ids(session: Session, model: type[PoolRow] | type[TournamentRow], at_once: bool) -> Sequence[int]:
    """Return those that have changed since their last fit. With `at_once`, the pause after a slow fit is ignored."""
    changed = select(model.id).where(model.changes != model.changes_fitted)
    return session.scalars(changed if at_once else changed.where(model.refit_at <= Now())).all()


def mark_fitted(session: Session, row: PoolRow | TournamentRow, sums: Sums[Any] | None, began: float) -> bool:
    """Record a fit of `row` as it was read, which `began` at that `time.thread_time()`.

    Returns False if another process has stored a fit that is at least as new. This one must then be dropped.
    """
    model, seconds = type(row), time.thread_time() - began
    marked = update(model).where(model.id == row.id, model.changes_fitted < row.changes)
    marked = marked.values(
        changes_fitted=row.changes,
        games_fitted=int(sums.games.sum()) if sums else 0,
        refit_at=Now() + (_PAUSE_FACTOR * seconds if seconds > _SLOW_FIT_SECONDS else 0),
    )
    return session.scalar(marked.returning(model.id)) is not None
