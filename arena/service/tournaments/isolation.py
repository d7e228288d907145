"""Keeping an unexpected error in one tournament from stopping the scheduler's work on all the others."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Session

from arena.reasons import Code, Reason
from arena.service.tournaments import lifecycle
from arena.store.models import TournamentRow

_log = logging.getLogger(__name__)


@contextmanager
def isolated(session: Session, row: TournamentRow) -> Iterator[None]:
    """Undo the block if it raises, and set the tournament aside with a note: paused, or cancelled if it had not begun.

    An outage of the database is no fault of the tournament, and is raised.
    """
    try:
        with session.begin_nested():
            yield
    except OperationalError:
        raise
    except Exception as error:
        _log.exception("tournament %d is set aside", row.id)
        why = Reason(Code.UNEXPECTED_ERROR, kind=type(error).__name__, detail=Reason(Code.SEE_THE_SCHEDULERS_LOG))
        note = Reason(Code.COULD_NOT_START if row.state == "scheduled" else Code.PAUSED_BY_ERROR, why=why)
        row.notes = [*(earlier for earlier in row.notes if earlier.code != note.code), note]
        lifecycle.report_event(session, row, "error")
