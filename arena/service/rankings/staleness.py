"""When standings are fitted again. Pools and tournaments both count their changes, and the changes last fitted."""

import logging
import time
from collections.abc import Callable
from typing import Any

from sqlalchemy import select, update
from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Session

from arena.rating.sums import Sums
from arena.store.database import Store
from arena.store.models import PoolRow, TournamentRow
from arena.store.now import Now

_log = logging.getLogger(__name__)

_PAUSE_AFTER_ERROR_SECONDS = 60
_SLOW_FIT_SECONDS = 0.25
# After a slow fit comes a pause of this many times as long, so that the scheduler has time left for planning.
_PAUSE_FACTOR = 4


def refit_the_stale(
    store: Store, model: type[PoolRow] | type[TournamentRow], refit: Callable[[Store, int], None], at_once: bool
) -> None:
    """Call `refit` with the id of each that has changed since its last fit. An error in one does not stop the others.

    With `at_once`, the pause after a slow or failed fit is ignored.
    """
    changed = select(model.id, model.refit_at <= Now()).where(model.changes != model.changes_fitted)
    with store.read() as session:
        stale = session.execute(changed if at_once else changed.where(model.refit_at <= Now())).all()
    for row_id, due in stale:
        try:
            refit(store, row_id)
        except OperationalError:
            raise
        except Exception:
            if due:
                _log.exception("the fit of number %d among the %s failed", row_id, model.__tablename__)
                with store.write() as session:
                    pause = update(model).where(model.id == row_id).values(refit_at=Now() + _PAUSE_AFTER_ERROR_SECONDS)
                    session.execute(pause)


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
