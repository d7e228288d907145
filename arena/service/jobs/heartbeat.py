"""Telling the database that this service is alive."""

import logging
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sqlalchemy.exc import OperationalError

from arena.service.jobs import heartbeats
from arena.store import schema
from arena.store.database import Store, cause_of

_log = logging.getLogger(__name__)


@contextmanager
def heartbeat(store: Store, service: heartbeats.Service) -> Iterator[None]:
    """Also stops the service if a newer version migrates the database under it."""
    stopped = threading.Event()

    def beat() -> None:
        while not stopped.is_set():
            try:
                with store.write() as session:
                    schema.refuse_newer(session.connection())
                    heartbeats.beat(session, service)
            except schema.NewerSchemaError as error:
                _log.error("stopping, as %s", error)
                os.kill(os.getpid(), signal.SIGTERM)
                return
            except OperationalError as error:
                _log.warning("cannot reach the database: %s", cause_of(error))
            except Exception:
                _log.exception("a heartbeat failed")
            stopped.wait(heartbeats.BEAT_SECONDS)

    thread = threading.Thread(target=beat, name="heartbeat", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopped.set()
        thread.join()
        with suppress(OperationalError), store.write() as session:
            heartbeats.forget(session, service.name)
