"""The worker's lanes for the workshop's trials: threads beside Celery's pool."""

import logging
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace
from math import inf

from sqlalchemy.exc import OperationalError

from arena.service.job_handlers import run_job
from arena.service.jobs.held_lease import Worker
from arena.service.jobs.worker_memory import machine_is_short_of_memory
from arena.service.workshop.lanes import lanes_for, trials_to_start

_log = logging.getLogger(__name__)

_LOOK_SECONDS = 0.1
# After this long without a trial, the lanes look less often.
_QUIET_SECONDS, _QUIET_LOOK_SECONDS = 600, 0.5


@contextmanager
def trial_lanes(worker: Worker) -> Iterator[None]:
    """Play trials during the block. Those under way at its end go back to the queue."""
    stopped, lanes = threading.Event(), lanes_for(worker.settings.workers)
    worker = replace(worker, in_the_quick_lane=True, told_to_stop=stopped.is_set)

    def keep_starting() -> None:
        under_way: dict[int, Future[None]] = {}
        busy_until = -inf
        while not stopped.wait(_LOOK_SECONDS if time.monotonic() < busy_until else _QUIET_LOOK_SECONDS):
            if under_way:
                busy_until = time.monotonic() + _QUIET_SECONDS
            under_way = {job_id: run for job_id, run in under_way.items() if not run.done()}
            if len(under_way) == lanes or (under_way and machine_is_short_of_memory()):
                continue
            try:
                with suppress(OperationalError), worker.store.read() as session:  # The heartbeat reports an outage.
                    for job_id in trials_to_start(session, lanes, under_way, sandboxed=worker.sandbox is not None):
                        under_way[job_id] = pool.submit(run_job, worker, job_id)
            except Exception:
                _log.exception("the trial lanes failed")

    with ThreadPoolExecutor(lanes + 1, thread_name_prefix="trial-lane") as pool:
        pool.submit(keep_starting)
        try:
            yield
        finally:
            stopped.set()
