"""The worker's one task. Each pool process imports this module, and opens the store for itself."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache

from arena.startup import quick_imports

with quick_imports():
    from billiard.util import get_logger
    from celery import signals

    from arena.hosting.sandbox.setup import sandboxes_for
    from arena.hosting.scratch import claim_temp_folder
    from arena.service.admin.logs import start_logging
    from arena.service.job_handlers import run_job
    from arena.service.jobs.held_lease import Worker
    from arena.settings import load_settings
    from arena.store.database import Store
    from arena_worker.app import RUN_JOB, make_app

settings = load_settings()
app = make_app(settings)
app.conf.imports = [__name__]


@signals.setup_logging.connect
def _set_up_logging(**_: object) -> None:
    start_logging(settings, "worker")
    get_logger().propagate = True  # The pool would otherwise write bare lines.


@signals.worker_process_shutdown.connect
def _ignore_sigterm_at_exit(**_: object) -> None:
    # The pool sends SIGTERM to a process that has announced its exit. If a gRPC thread got that signal, the process
    # would die with the pool's queue still locked.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)


@cache
def _worker() -> Worker:
    claim_temp_folder()
    return Worker(settings, Store(settings), None if settings.sandbox_problem else sandboxes_for(settings)[0])


@contextmanager
def _deferred_sigterm() -> Iterator[Callable[[], bool]]:
    """Hold back SIGTERM until the block ends, and yield a function that says whether one has come.

    The pool's own handler would raise at any line, even inside a transaction.
    """
    came: list[int] = []
    usual = signal.signal(signal.SIGTERM, lambda number, _: came.append(number))
    try:
        yield lambda: bool(came)
    finally:
        signal.signal(signal.SIGTERM, usual)
        if came:
            signal.raise_signal(signal.SIGTERM)


@app.task(name=RUN_JOB)
def run_job_task(job_id: int) -> None:
    with _deferred_sigterm() as told_to_stop:
        run_job(replace(_worker(), told_to_stop=told_to_stop), job_id)
