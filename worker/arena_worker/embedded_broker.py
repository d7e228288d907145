"""The broker that needs no server: kombu's SQLAlchemy transport on a SQLite file of its own."""

import fcntl
import os
import time
from contextlib import suppress
from pathlib import Path
from queue import Empty
from typing import Any

from kombu.transport import sqlalchemy as kombu_sql
from sqlalchemy import URL, Engine, create_engine, delete

_POLL_SECONDS = 0.1
# A query costs far more than a look at the file's time. So the queue is asked only for this long after a change.
_ALERT_SECONDS = 2
_RARE_POLL_SECONDS = 10


class Channel(kombu_sql.Channel):
    def _engine_from_config(self) -> Engine:
        # The path is an option and not part of the broker's URL, where many characters would mean something.
        engine = create_engine(URL.create("sqlite", database=self._path), connect_args={"timeout": 30})
        with engine.connect() as connection:
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
        return engine

    def _new_queue(self, queue: str, **options: Any) -> None:
        # kombu looks, then creates, so two processes that start together would both create.
        with Path(f"{self._path}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            super()._new_queue(queue, **options)

    def _put(self, queue: str, payload: Any, **kwargs: Any) -> None:  # type: ignore[override]
        # kombu only hides the messages that it has delivered.
        self.session.execute(delete(self.message_cls).where(~self.message_cls.visible))
        super()._put(queue, payload, **kwargs)

    def close(self) -> None:
        super().close()
        # kombu leaves this to the garbage collector. Until it runs, 15 closed channels hold every pooled connection.
        if self._session is not None:
            self._session.close()

    @property
    def _path(self) -> str:
        client: Any = self.connection.client
        return str(client.transport_options["path"])


class Transport(kombu_sql.Transport):
    Channel = Channel
    # Otherwise Celery's pool has one queue for all its processes, and one that is killed can leave it locked for ever.
    implements = kombu_sql.Transport.implements.extend(asynchronous=True)
    _polling: Any = None
    _written_at = 0
    _alert_until = _polled_at = 0.0

    def register_with_event_loop(self, connection: Any, loop: Any) -> None:
        self._polling = loop.call_repeatedly(_POLL_SECONDS, self._poll)

    def close_connection(self, connection: Any) -> None:
        if self._polling:
            self._polling.cancel()
        super().close_connection(connection)

    def _poll(self) -> None:
        moment = time.monotonic()
        if self._has_changed() or not all(channel.qos.can_consume() for channel in self.channels or ()):
            self._alert_until = moment + _ALERT_SECONDS
        if moment > self._alert_until and moment < self._polled_at + _RARE_POLL_SECONDS:
            return
        self._polled_at = moment
        with suppress(Empty):
            while self.cycle:
                self.cycle.get(self._deliver)

    def _has_changed(self) -> bool:
        client: Any = self.client
        before = self._written_at
        with suppress(FileNotFoundError):
            self._written_at = os.stat(f"{client.transport_options['path']}-wal").st_mtime_ns
        return self._written_at != before
