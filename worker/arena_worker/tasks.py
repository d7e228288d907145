"""The worker's one task. Each pool process imports this module, and opens the store for itself."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache

from billiard.util import get_logger
from celery import signals

from arena.hosting.sandbox.setup import sandbox_from
from arena.hosting.scratch import claim_temp_folder
from arena.service.admin.logs import start_logging
from arena.service.games.play_match import play_stored_match
from arena.service.jobs.running import Worker
from arena.settings import load_settings
from arena.store.database import Store
from arena_worker.app import PLAY_MATCH, make_app

settings = load_settings()
app = make_app(settings)
app.conf.imports = [__name__]


@signals.setup_logging.connect
def _log_our_way(**_: object) -> None:
    start_logging(settings, "worker")
    get_logger().propagate = True  # The pool would otherwise write bare lines.


@signals.worker_process_shutdown.connect
def _leave_in_peace(**_: object) -> None:
    # The pool answers a goodbye with SIGTERM. Through a gRPC thread, that would kill us with its queue still locked.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)


@cache
def _worker() -> Worker:
    claim_temp_folder()
    return Worker(settings, Store(settings), None if settings.sandbox_problem else sandbox_from(settings))


@contextmanager
def _sigterm_put_off() -> Iterator[Callable[[], bool]]:
    """Gives a test of whether one came. The pool's own handler raises at any line, even inside a transaction."""
    came: list[int] = []
    usual = signal.signal(signal.SIGTERM, lambda number, _: came.append(number))
    try:
        yield lambda: bool(came)
    finally:
        signal.signal(signal.SIGTERM, usual)
        if came:
            signal.raise_signal(signal.SIGTERM)


@app.task(name=PLAY_MATCH)
def play_match(match_id: int) -> None:
    with _sigterm_put_off() as told_to_stop:
        play_stored_match(replace(_worker(), told_to_stop=told_to_stop), match_id)
