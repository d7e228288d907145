"""The worker's quick lane: a thread beside Celery's pool. arena/service/jobs/quick_lane.py says what it is for."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from sqlalchemy.exc import OperationalError

from arena.service.job_handlers import run_job
from arena.service.jobs.held_lease import Worker
from arena.service.jobs.quick_lane import waiting_job

_log = logging.getLogger(__name__)

_LOOK_SECONDS = 0.25


@contextmanager
def quick_lane(worker: Worker) -> Iterator[None]:
    """Run quick jobs during the block. One that is under way at its end goes back to the queue."""
    stopped = threading.Event()
    worker = replace(worker, in_the_quick_lane=True, told_to_stop=stopped.is_set)

    def keep_working() -> None:
        while not stopped.wait(_LOOK_SECONDS):
            try:
                with suppress(OperationalError):  # The heartbeat reports an outage.
                    _run_the_next_job(worker)
            except Exception:
                _log.exception("the quick lane failed")

    thread = threading.Thread(target=keep_working, name="quick-lane", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopped.set()
        thread.join()


def _run_the_next_job(worker: Worker) -> None:
    with worker.store.read() as session:
        job_id = waiting_job(session, sandboxed=worker.sandbox is not None)
    if job_id:
        run_job(worker, job_id)
