"""A worker's job: claim a match, play it under a lease, and commit it once."""

import logging
from contextlib import ExitStack
from dataclasses import replace

from sqlalchemy.exc import DBAPIError, OperationalError
from sqlalchemy.orm import Session
from structlog.contextvars import bound_contextvars

from arena.game.records import Record
from arena.lab.validate import validate
from arena.referee.deals import Dealer
from arena.referee.link import ArenaFailedError, RunnableBot
from arena.service.bots import versions as bots
from arena.service.bots.remote import through_the_gateway
from arena.service.games import matches
from arena.service.games.results import MatchResult
from arena.service.jobs import leases
from arena.service.jobs.running import LeaseLostError, Tenure, Worker
from arena.service.ladders.planning import note_conduct
from arena.service.submissions import validation as validations
from arena.service.tournaments.absence import charge_missed, excused
from arena.store.database import cause_of
from arena.store.models import MatchRow, TournamentRow

_log = logging.getLogger(__name__)


def play_stored_match(worker: Worker, match_id: int) -> None:
    """Does nothing if the match is not there to be claimed, so a message may arrive any number of times."""
    with bound_contextvars(match=match_id):
        try:
            if tenure := Tenure.claim(worker, match_id):
                _attempt(tenure)
        except OperationalError as error:
            _log.warning("left to the scheduler, as the database failed: %s", cause_of(error))


def _attempt(tenure: Tenure) -> None:
    try:
        with tenure.worker.store.read(patient=True) as session:
            job = matches.assignment(session, tenure.lease.match_id)
        (_validate if job.kind == "validation" else _play)(tenure, job)
    except LeaseLostError:
        _log.info("it was cancelled, put back or lost its lease, so this attempt is dropped")
    except Exception as error:
        # Bots' faults never get here. This failure is ours, so the match is tried again.
        cause = _cause(error)
        _log.warning(
            "this attempt failed: %s", cause, exc_info=not isinstance(error, ArenaFailedError | OperationalError)
        )
        tenure.fail(cause)


def _cause(error: Exception) -> str:
    if isinstance(error, DBAPIError):
        return f"the database failed: {cause_of(error)}"
    return str(error) if isinstance(error, ArenaFailedError) else f"{type(error).__name__}: {error}"


def _play(tenure: Tenure, job: matches.Assignment) -> None:
    def on_tick(games: int) -> None:
        tenure.renew(games, referee.lag)

    attempt = tenure.lease.attempt if any(entrant.remote for entrant in job.entrants) else None
    dealer = Dealer(job.pool.rules, job.secret, job.table, attempt)
    result = MatchResult([entrant.source.name for entrant in job.entrants], job.deals.start)
    with ExitStack() as stack:
        entrants = [_seat(tenure, entrant, stack) for entrant in job.entrants]
        referee = stack.enter_context(Referee(dealer, entrants, job.pool.control, on_tick=on_tick, on_game=result.watch))
        for deal in referee.play(job.deals):
            result.add([_with_versions(record, job) for record in deal])
            on_tick(len(job.deals) * len(entrants))
        result.close(referee.timings(), referee.lag, referee.changeover)
    tenure.end(lambda session: _commit(session, tenure.lease, result))
    _log.info("played %d deals", len(job.deals))


def _commit(session: Session, lease: leases.Lease, result: MatchResult) -> None:
    if result.absences and leases.holds(session, lease):
        if excused(session, session.get_one(MatchRow, lease.match_id), result.absences):
            _log.info("it will be played again, as a remote bot left it")
            leases.release(session, lease)
            return
        session.expire_all()
    match = result.save(session, lease)
    if match is None:
        raise LeaseLostError
    if match.kind == "ladder":
        note_conduct(session, match, result)
    elif result.absences:
        charge_missed(session, session.get_one(TournamentRow, match.tournament_id), result.absences)


def _seat(tenure: Tenure, entrant: matches.StoredEntrant, stack: ExitStack) -> RunnableBot:
    worker = tenure.worker
    tenure.renew()  # Fetching and unpacking large bots takes a while.
    if entrant.remote:
        return through_the_gateway(worker.store, worker.settings, entrant.source.name, entrant.bot_id)
    return stack.enter_context(entrant.source.unpacked(worker.sandbox if entrant.submitted else None))


def _with_versions(record: Record, job: matches.Assignment) -> Record:
    """Only where a submitted bot sits, so that a seed gives other tables the records of `arena match`."""
    if not any(entrant.submitted for entrant in job.entrants):
        return record
    versions = {entrant.source.name: entrant.version for entrant in job.entrants}
    return replace(record, versions=tuple(versions[name] for name in record.bots or ()))


def _validate(tenure: Tenure, job: matches.Assignment) -> None:
    (entrant,) = job.entrants
    with tenure.worker.store.read() as session:
        entry = validations.entry(session, entrant.version_id)
    verdict = validate(entrant.source, entry, tenure.worker.sandbox, job.secret, tenure.renew)
    texts = {name: getattr(verdict, name) for name in ("summary", "position", "output", "build_log", "record")}

    def commit(session: Session) -> None:
        if not leases.finish(session, tenure.lease):
            raise LeaseLostError
        bots.add_files(session, entrant.version_id, verdict.built, built=True)
        validations.record(session, entrant.version_id, verdict.passed, **texts)

    tenure.end(commit)
    _log.info("%s version %d %s", entrant.source.name, entrant.version, "passed" if verdict.passed else "failed")
