"""The scheduler's way to the workers."""

import logging
import time
from typing import Any

from arena.settings import Settings
from arena_worker.app import PLAY_MATCH, QUEUE, make_app

_log = logging.getLogger(__name__)

MAX_MESSAGES = 5000
_TRIM_SECONDS = 60


class Broker:
    def __init__(self, settings: Settings) -> None:
        self._app = make_app(settings)
        self._trim_due = 0.0

    def send(self, match_id: int) -> None:
        try:
            if time.monotonic() >= self._trim_due:
                self._trim_due = time.monotonic() + _TRIM_SECONDS
                self._trim()
            self._app.send_task(PLAY_MATCH, [match_id], retry=False, ignore_result=True)
        except Exception as error:  # Each transport has errors of its own, such as Redis's for a full disk.
            _log.warning("it will be sent again, as the broker failed: %s", error, extra={"match": match_id})

    def _trim(self) -> None:
        """While the workers take nothing, what is sent again piles up. Any of it that matters is sent once more."""
        with self._app.connection_for_write() as connection:
            channel: Any = connection.ensure_connection(max_retries=0).default_channel
            if channel.queue_declare(QUEUE).message_count > MAX_MESSAGES:
                channel.queue_purge(QUEUE)
