"""`python -m arena_worker.scheduler`: what `arena scheduler` runs."""

import argparse
import logging
import signal
import time
from contextlib import nullcontext, suppress
from math import inf

from sqlalchemy.exc import OperationalError

from arena.service.admin import activity
from arena.service.admin.logs import start_logging
from arena.service.jobs.heartbeat import heartbeat
from arena.service.jobs.heartbeats import Service
from arena.service.rankings.refit import age_trends
from arena.service.scheduler.round import schedule
from arena.settings import Settings, load_settings
from arena.store.database import Store, cause_of
from arena_worker.broker import Broker

_log = logging.getLogger(__name__)

_LOOK_SECONDS = 0.1
# A whole round is costly, so while nothing happens there is one only this often.
_ROUND_SECONDS = 1
_TRENDS_SECONDS = 3600
_AFTER_FAILURE_SECONDS = 5


class _Scheduler:
    def __init__(self, settings: Settings, store: Store, only_tournament: int | None) -> None:
        self._store, self._broker, self._only_tournament = store, Broker(settings), only_tournament
        self._trends_due = self._last_round = -inf
        self._pulse: tuple[object, ...] = ()
        self._was_cut_off = False

    def round(self) -> float:
        """Returns the seconds until the next."""
        try:
            if not self._only_tournament and time.monotonic() >= self._trends_due:
                age_trends(self._store)
                self._trends_due = time.monotonic() + _TRENDS_SECONDS
            with self._store.read() as session:
                before, self._pulse = self._pulse, activity.pulse(session)
            if self._pulse != before or time.monotonic() >= self._last_round + _ROUND_SECONDS:
                schedule(self._store, self._broker.send, self._only_tournament, self._last_round)
                self._last_round = time.monotonic()
            if self._was_cut_off:
                _log.warning("the database is back")
                self._was_cut_off = False
            return _LOOK_SECONDS
        except OperationalError as error:
            if not self._was_cut_off:
                _log.warning("cannot use the database: %s", cause_of(error))
            self._was_cut_off = True
            return _ROUND_SECONDS
        except Exception:
            _log.exception("a round failed")
            return _AFTER_FAILURE_SECONDS


def run(only_tournament: int | None) -> None:
    settings = load_settings()
    start_logging(settings, "scheduler")
    store = Store.open(settings)
    scheduler = _Scheduler(settings, store, only_tournament)
    # One that serves a single tournament must not make others think that they are served.
    with nullcontext() if only_tournament else heartbeat(store, Service(settings.service_name, "scheduler")):
        _log.info("the scheduler is running")
        while True:
            time.sleep(scheduler.round())


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--tournament", type=int)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        run(parser.parse_args().tournament)
