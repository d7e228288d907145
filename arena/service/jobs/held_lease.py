"""A worker's side of a lease: keeping it from the claim to the commit, even while the database is away."""

import hashlib
import logging
import platform
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Session

from arena.hosting.sandbox.base import Sandbox
from arena.reasons import Reason
from arena.service.jobs import counters, leases
from arena.settings import Settings
from arena.store.database import Locked, Store, cause_of

_log = logging.getLogger(__name__)

# This is far more often than the lease needs, because each renewal also reports progress.
RENEW_SECONDS = 0.5
OUTAGE_SECONDS = 60
"""How long a finished job waits for the database to come back."""


@dataclass(frozen=True)
class Worker:
    """What a process needs in order to run jobs."""

    settings: Settings
    store: Store
    sandbox: Sandbox | None
    """Without a sandbox, the worker cannot claim a job that runs a stranger's code."""
    told_to_stop: Callable[[], bool] = lambda: False
    in_the_quick_lane: bool = False

    @property
    def environment(self) -> str:
        """A hash of all that bots find here. While that stays the same, a bot that stops working is to blame itself."""
        sandbox = self.sandbox
        offer = sandbox and (sandbox.name, sandbox.toolkit.packages, sandbox.toolkit.toolchains, sandbox.limits)
        system = platform.machine(), platform.python_version(), platform.libc_ver(), offer
        return hashlib.sha256(ascii(system).encode()).hexdigest()[:16]


class LeaseLostError(Exception):
    """The job was cancelled, put back or given to another worker, so nothing of this attempt may be stored."""


class HeldLease:
    """What a job's handler is given. The handler calls `renew` often while it works, and `commit` once at the end."""

    def __init__(self, worker: Worker, lease: leases.Lease) -> None:
        self.worker, self.lease = worker, lease
        self._renewal_due = time.monotonic() + RENEW_SECONDS
        self._database_is_away = False

    @classmethod
    def claim(cls, worker: Worker, job_id: int) -> "HeldLease | None":
        settings, sandboxed = worker.settings, worker.sandbox is not None
        with worker.store.write() as session:
            lease = leases.claim(
                session,
                job_id,
                settings.service_name,
                settings.lease_seconds,
                sandboxed=sandboxed,
                quick=worker.in_the_quick_lane,
            )
        return cls(worker, lease) if lease else None

    def renew(self, games_played: int = 0, lag: float = 0) -> None:
        """Renew the lease if that is due, and otherwise return at once. Raises LeaseLostError."""
        self._stop_if_told_to()
        if time.monotonic() < self._renewal_due:
            return
        try:
            with self.worker.store.write() as session:
                if not leases.renew(session, self.lease, self.worker.settings.lease_seconds, games_played, lag):
                    raise LeaseLostError
            self._database_is_away = False
        except OperationalError as error:
            # The database may be back before the job ends, and the commit checks the lease anyway.
            self._log_outage(error)
        self._renewal_due = time.monotonic() + RENEW_SECONDS

    def commit(self, store_results: Callable[[Locked], None]) -> None:
        """Call `store_results` in an exclusive transaction, and again after an outage. It must call `finish` first."""
        deadline = time.monotonic() + OUTAGE_SECONDS
        while True:
            self._stop_if_told_to()
            try:
                with self.worker.store.write(exclusive=True) as session:
                    return store_results(session)
            except OperationalError as error:
                if time.monotonic() > deadline:
                    raise
                self._log_outage(error)
                time.sleep(RENEW_SECONDS)
                self.renew()

    def require_lease(self, session: Session) -> None:
        """Raise LeaseLostError unless the lease is still held."""
        if not leases.holds(session, self.lease):
            raise LeaseLostError

    def finish(self, session: Session, games_played: int = 0, lag: float = 0) -> None:
        """Mark the job as done, within `commit`. Raises LeaseLostError, which rolls the transaction back."""
        if not leases.finish(session, self.lease, games_played, lag):
            raise LeaseLostError

    def fail(self, error: Reason) -> None:
        """Record that this attempt failed through the arena's own fault, unless the lease is lost by now."""

        def record_failure(session: Locked) -> None:
            if leases.holds(session, self.lease):
                leases.fail(session, self.lease, error)
                counters.add(session, "failures", {"error": 1})

        with suppress(LeaseLostError):
            self.commit(record_failure)

    def _stop_if_told_to(self) -> None:
        # The signal that stops the worker may have ended the bots too, so nothing of this attempt counts.
        if self.worker.told_to_stop():
            with self.worker.store.write() as session:
                leases.release(session, self.lease)
            raise LeaseLostError

    def _log_outage(self, error: OperationalError) -> None:
        if not self._database_is_away:
            _log.warning("cannot write to the database: %s", cause_of(error))
        self._database_is_away = True
