"""Running one job: claiming it, calling the handler for its kind, and recording a failure."""

import logging
from collections.abc import Callable

from sqlalchemy.exc import DBAPIError, OperationalError
from structlog.contextvars import bound_contextvars

from arena.reasons import Code, Reason, reason_of
from arena.referee.link import ArenaFailedError
from arena.service.copies.job import ask_for_choices
from arena.service.games import matches
from arena.service.jobs.held_lease import HeldLease, LeaseLostError, Worker
from arena.service.ladders.play import play_ladder_heat
from arena.service.reviews.latest_games import review_latest_games
from arena.service.submissions.validation import validate_upload
from arena.service.tournaments.play import play_tournament_heat
from arena.service.workshop.job import play_trial
from arena.store.database import cause_of
from arena.store.models import JobKind
from arena.store.names import bot_of_key

_log = logging.getLogger(__name__)

HANDLERS: dict[JobKind, Callable[[HeldLease], None]] = {
    "validation": validate_upload,
    "challenge": play_tournament_heat,
    "tournament": play_tournament_heat,
    "ladder": play_ladder_heat,
    "review": review_latest_games,
    "trial": play_trial,
    "comparison": play_trial,
    "copies": ask_for_choices,
}

_MAX_DETAIL_CHARACTERS = 1000


def run_job(worker: Worker, job_id: int) -> None:
    """Run the job if it is there to be claimed, and otherwise do nothing. So a message may arrive more than once."""
    with bound_contextvars(job=job_id):
        try:
            with worker.store.read() as session:
                log_fields = matches.log_fields(session, job_id)
            with bound_contextvars(**log_fields):
                if held := HeldLease.claim(worker, job_id):
                    _attempt(held)
        except OperationalError as error:
            _log.warning("left to the scheduler, as the database failed: %s", cause_of(error))


def _attempt(held: HeldLease) -> None:
    try:
        HANDLERS[held.lease.kind](held)
    except LeaseLostError:
        _log.info("it was cancelled, put back or lost its lease, so this attempt is dropped")
    except Exception as error:
        # A bot's fault never gets here, since it is a result. This failure is ours, so the job is tried again.
        reason, foreseen = _reason_for(error), isinstance(error, ArenaFailedError | OperationalError)
        _log.warning("this attempt failed: %s", reason, exc_info=not foreseen)
        held.fail(reason)


def _reason_for(error: Exception) -> Reason:
    if isinstance(error, ArenaFailedError):
        # The referee knows a bot only by its key.
        reason = reason_of(error)
        key = reason.parameters.get("bot")
        return Reason(reason.code, **{**reason.parameters, "bot": bot_of_key(key)}) if isinstance(key, str) else reason
    if isinstance(error, DBAPIError):
        return Reason(Code.DATABASE_FAILED, detail=cause_of(error)[:_MAX_DETAIL_CHARACTERS])
    return Reason(Code.UNEXPECTED_ERROR, kind=type(error).__name__, detail=str(error)[:_MAX_DETAIL_CHARACTERS])
