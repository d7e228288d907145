"""Sending the ids of jobs to the workers."""

import logging
import time
from typing import Any

from arena.settings import Settings
from arena_worker.app import QUEUE, RUN_JOB, make_app

_log = logging.getLogger(__name__)

MAX_MESSAGES = 5000
_TRIM_SECONDS = 60


class Broker:
    def __init__(self, settings: Settings) -> None:
        self._app = make_app(settings)
        self._trim_due = 0.0

    def send(self, job_id: int) -> None:
        try:
            if time.monotonic() >= self._trim_due:
                self._trim_due = time.monotonic() + _TRIM_SECONDS
                self._trim()
            self._app.send_task(RUN_JOB, [job_id], retry=False, ignore_result=True)
        except Exception as error:  # Each transport has errors of its own, such as Redis's for a full disk.
            _log.warning("it will be sent again, as the broker failed: %s", error, extra={"job": job_id})

    def _trim(self) -> None:
        """Empty the queue if repeated messages have piled up in it. The scheduler sends again what still matters."""
        with self._app.connection_for_write() as connection:
            channel: Any = connection.ensure_connection(max_retries=0).default_channel
            if channel.queue_declare(QUEUE).message_count > MAX_MESSAGES:
                channel.queue_purge(QUEUE)
