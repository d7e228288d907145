"""A worker's job: claim a match, play it under a lease, and commit it once."""

import logging
import time
from contextlib import ExitStack
from dataclasses import dataclass, replace

from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Session

from arena.game.records import Record
from arena.hosting.sandbox import Sandbox
from arena.operations.absence import charge_missed, excused
from arena.operations.refereeing import referee_for
from arena.operations.remote_bots import through_the_gateway
from arena.operations.run_ladders import note_conduct
from arena.operations.validate import validate
from arena.referee.deals import Dealer
from arena.referee.link import ArenaFailedError, Entrant
from arena.settings import Settings
from arena.store import bots, leases, matches, validations
from arena.store.database import Store, cause_of
from arena.store.models import MatchRow, TournamentRow
from arena.store.results import MatchResult

_log = logging.getLogger(__name__)

# Far more often than the lease needs, because each renewal also reports progress.
_RENEW_SECONDS = 0.5


@dataclass(frozen=True)
class Worker:
    settings: Settings
    store: Store
    sandbox: Sandbox | None
    """Without one, the worker cannot claim a match that has a stranger's code."""


class _LeaseLostError(Exception):
    pass


class _Renewal:
    def __init__(self, worker: Worker, lease: leases.Lease) -> None:
        self._worker, self._lease = worker, lease
        self._due = time.monotonic() + _RENEW_SECONDS

    def __call__(self, games_played: int = 0) -> None:
        if time.monotonic() < self._due:
            return
        try:
            with self._worker.store.write() as session:
                if not leases.renew(session, self._lease, self._worker.settings.lease_seconds, games_played):
                    raise _LeaseLostError
        except OperationalError as error:
            # The database may be back before the match ends, and the commit checks the lease anyway.
            _log.warning("match %d: cannot renew the lease: %s", self._lease.match_id, cause_of(error))
        self._due = time.monotonic() + _RENEW_SECONDS


def play_stored_match(worker: Worker, match_id: int) -> None:
    """Does nothing if the match is not there to be claimed, so a message may arrive any number of times."""
    settings, store = worker.settings, worker.store
    with store.write() as session:
        sandboxed = worker.sandbox is not None
        lease = leases.claim(session, match_id, settings.service_name, settings.lease_seconds, sandboxed=sandboxed)
    if lease is None:
        return
    try:
        with store.read() as session:
            job = matches.assignment(session, match_id)
        (_validate if job.kind == "validation" else _play)(worker, lease, job)
    except _LeaseLostError:
        _log.info("match %d: it was cancelled or its lease was lost, so this attempt is dropped", match_id)
    except Exception as error:
        # Bots' faults never get here. This failure is ours, so the match is tried again.
        expected = isinstance(error, ArenaFailedError)
        cause = str(error) if expected else f"{type(error).__name__}: {error}"
        _log.warning("match %d failed: %s", match_id, cause, exc_info=not expected)
        with store.write() as session:
            leases.fail(session, lease, cause[:1000])


def _play(worker: Worker, lease: leases.Lease, job: matches.Assignment) -> None:
    renewal = _Renewal(worker, lease)
    attempt = lease.attempt if any(entrant.remote for entrant in job.entrants) else None
    dealer = Dealer(job.pool.rules, job.secret, job.table, attempt)
    result = MatchResult([entrant.source.name for entrant in job.entrants], job.deals.start)
    with ExitStack() as stack:
        entrants = [_seat(worker, entrant, stack) for entrant in job.entrants]
        referee = stack.enter_context(referee_for(dealer, entrants, job.pool.control, renewal, result.watch))
        for deal in referee.play(job.deals):
            result.add([_with_versions(record, job) for record in deal])
            renewal(len(job.deals) * len(entrants))
        result.close(referee.timings())
    with worker.store.write(exclusive=True) as session:
        _commit(session, lease, result)
    _log.info("match %d: %d deals played", lease.match_id, len(job.deals))


def _commit(session: Session, lease: leases.Lease, result: MatchResult) -> None:
    if result.absences and leases.holds(session, lease):
        if excused(session, session.get_one(MatchRow, lease.match_id), result.absences):
            _log.info("match %d will be played again, as a remote bot left it", lease.match_id)
            leases.release(session, lease)
            return
        session.expire_all()
    match = result.save(session, lease)
    if match is None:
        raise _LeaseLostError
    if match.kind == "ladder":
        note_conduct(session, match, result)
    elif result.absences:
        charge_missed(session, session.get_one(TournamentRow, match.tournament_id), result.absences)


def _seat(worker: Worker, entrant: matches.StoredEntrant, stack: ExitStack) -> Entrant:
    if entrant.remote:
        return through_the_gateway(worker.store, worker.settings, entrant.source.name, entrant.bot_id)
    return stack.enter_context(entrant.source.unpacked(worker.sandbox if entrant.submitted else None))


def _with_versions(record: Record, job: matches.Assignment) -> Record:
    """Only where a submitted bot sits, so that a seed gives other tables the records of `arena match`."""
    if not any(entrant.submitted for entrant in job.entrants):
        return record
    versions = {entrant.source.name: entrant.version for entrant in job.entrants}
    return replace(record, versions=tuple(versions[name] for name in record.bots or ()))


def _validate(worker: Worker, lease: leases.Lease, job: matches.Assignment) -> None:
    (entrant,) = job.entrants
    with worker.store.read() as session:
        entry = validations.entry(session, entrant.version_id)
    verdict = validate(entrant.source, entry, worker.sandbox, job.secret, _Renewal(worker, lease))
    texts = {name: getattr(verdict, name) for name in ("summary", "position", "output", "build_log", "record")}
    with worker.store.write(exclusive=True) as session:
        if not leases.finish(session, lease):
            raise _LeaseLostError
        bots.add_files(session, entrant.version_id, verdict.built, built=True)
        validations.record(session, entrant.version_id, verdict.passed, **texts)
    _log.info("%s version %d %s", entrant.source.name, entrant.version, "passed" if verdict.passed else "failed")
