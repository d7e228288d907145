"""`python -m arena_worker.scheduler`: what `arena scheduler` runs."""

import argparse
import logging
import signal
import time
from contextlib import nullcontext, suppress

from kombu.exceptions import OperationalError as BrokerError
from sqlalchemy.exc import OperationalError

from arena.operations.heartbeat import heartbeat
from arena.operations.refit import age_trends
from arena.settings import load_settings
from arena.store.database import Store, cause_of
from arena.store.heartbeats import Service
from arena_worker.app import PLAY_MATCH, make_app
from arena_worker.planning import schedule

_log = logging.getLogger(__name__)

_BUSY_SECONDS = 0.1
_IDLE_SECONDS = 0.5
_TRENDS_SECONDS = 3600
_AFTER_FAILURE_SECONDS = 5


def run(only_tournament: int | None) -> None:
    settings = load_settings()
    store, app = Store.open(settings), make_app(settings)

    def send(match_id: int) -> None:
        try:
            app.send_task(PLAY_MATCH, [match_id], retry=False, ignore_result=True)
        except BrokerError as error:
            _log.warning("match %d will be sent again, as the broker cannot be reached: %s", match_id, error)

    # One that serves a single tournament must not make others think that they are served.
    with nullcontext() if only_tournament else heartbeat(store, Service(settings.service_name, "scheduler")):
        trends_due = 0.0
        while True:
            busy = False
            try:
                if not only_tournament and time.monotonic() >= trends_due:
                    age_trends(store)
                    trends_due = time.monotonic() + _TRENDS_SECONDS
                busy = schedule(store, send, only_tournament)
            except OperationalError as error:
                _log.warning("cannot reach the database: %s", cause_of(error))
            except Exception:
                _log.exception("a round failed")
                time.sleep(_AFTER_FAILURE_SECONDS)
            time.sleep(_BUSY_SECONDS if busy else _IDLE_SECONDS)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--tournament", type=int)
    logging.basicConfig(format="%(asctime)s scheduler: %(message)s")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        run(parser.parse_args().tournament)
