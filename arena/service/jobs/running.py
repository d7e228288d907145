"""A worker's hold on one match, from its claim to its end, whatever the database does meanwhile."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Session

from arena.hosting.sandbox.bubblewrap import Sandbox
from arena.service.jobs import counters, leases
from arena.settings import Settings
from arena.store.database import Store, cause_of

_log = logging.getLogger(__name__)

# Far more often than the lease needs, because each renewal also reports progress.
RENEW_SECONDS = 0.5
OUTAGE_SECONDS = 60


@dataclass(frozen=True)
class Worker:
    settings: Settings
    store: Store
    sandbox: Sandbox | None
    """Without one, the worker cannot claim a match that has a stranger's code."""
    told_to_stop: Callable[[], bool] = lambda: False


class LeaseLostError(Exception):
    pass


class Tenure:
    def __init__(self, worker: Worker, lease: leases.Lease) -> None:
        self.worker, self.lease = worker, lease
        self._due = time.monotonic() + RENEW_SECONDS
        self._cut_off = False

    @classmethod
    def claim(cls, worker: Worker, match_id: int) -> "Tenure | None":
        settings, sandboxed = worker.settings, worker.sandbox is not None
        with worker.store.write() as session:
            lease = leases.claim(session, match_id, settings.service_name, settings.lease_seconds, sandboxed=sandboxed)
        return cls(worker, lease) if lease else None

    def renew(self, games_played: int = 0, lag: float = 0) -> None:
        """Cheap unless it is due. Raises LeaseLostError."""
        self._give_up_if_told()
        if time.monotonic() < self._due:
            return
        try:
            with self.worker.store.write() as session:
                if not leases.renew(session, self.lease, self.worker.settings.lease_seconds, games_played, lag):
                    raise LeaseLostError
            self._cut_off = False
        except OperationalError as error:
            # The database may be back before the match ends, and the commit checks the lease anyway.
            self._note_outage(error)
        self._due = time.monotonic() + RENEW_SECONDS

    def end(self, commit: Callable[[Session], None]) -> None:
        """Run `commit` in an exclusive transaction, waiting out an outage. It must check the lease."""
        deadline = time.monotonic() + OUTAGE_SECONDS
        while True:
            self._give_up_if_told()
            try:
                with self.worker.store.write(exclusive=True) as session:
                    return commit(session)
            except OperationalError as error:
                if time.monotonic() > deadline:
                    raise
                self._note_outage(error)
                time.sleep(RENEW_SECONDS)
                self.renew()

    def fail(self, cause: str) -> None:
        def book(session: Session) -> None:
            if leases.holds(session, self.lease):
                leases.fail(session, self.lease, cause[:1000])
                counters.add(session, "failures", {"error": 1})

        with suppress(LeaseLostError):
            self.end(book)

    def _give_up_if_told(self) -> None:
        """The same signal may have ended the bots, so nothing of this attempt counts."""
        if self.worker.told_to_stop():
            with self.worker.store.write() as session:
                leases.release(session, self.lease)
            raise LeaseLostError

    def _note_outage(self, error: OperationalError) -> None:
        if not self._cut_off:
            _log.warning("cannot write to the database: %s", cause_of(error))
        self._cut_off = True
