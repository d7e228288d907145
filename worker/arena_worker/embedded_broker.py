"""The broker that needs no server: kombu's SQLAlchemy transport on a SQLite file of its own."""

import fcntl
import os
import sqlite3
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kombu.transport import sqlalchemy as kombu_sql
from sqlalchemy import delete

_POLL_SECONDS = 0.1
# A query costs far more than a look at the file's time. So the queue is asked only for this long after a change.
_ALERT_SECONDS = 2
_RARE_POLL_SECONDS = 10


def celery_settings(path: Path) -> dict[str, Any]:
    """Return the settings with which Celery uses the broker in this file."""
    return {
        # kombu keeps one engine for each URL. The path is not in it, since many characters would mean something there.
        "broker_url": f"sqlite:///folder{path.parent.stat().st_ino}",
        "broker_transport": f"{__name__}:Transport",
        "broker_transport_options": {"creator": _Opener(path)},
    }


@dataclass(frozen=True)
class _Opener:
    """Opens the broker's file for SQLAlchemy. The channel and the transport learn the path from it."""

    path: Path

    def __call__(self) -> sqlite3.Connection:
        connection = sqlite3.connect(self.path, timeout=30, check_same_thread=False)
        connection.execute("PRAGMA journal_mode = WAL")
        return connection


class Channel(kombu_sql.Channel):
    def queue_declare(self, *arguments: Any, **options: Any) -> Any:
        # kombu looks, then creates, so two processes that start together would both create.
        with open(f"{_path_of(self.connection)}.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            # kombu would keep the connection with which it counts the messages, until the garbage collector runs.
            with self.session:
                return super().queue_declare(*arguments, **options)

    def basic_publish(self, *arguments: Any, **options: Any) -> Any:
        # kombu only hides the messages that it has delivered.
        self.session.execute(delete(self.message_cls).where(~self.message_cls.visible))
        return super().basic_publish(*arguments, **options)


class Transport(kombu_sql.Transport):
    Channel = Channel
    # Otherwise Celery's pool has one queue for all its processes, and one that is killed can leave it locked for ever.
    implements = kombu_sql.Transport.implements.extend(asynchronous=True)
    _polling: Any = None
    _written_at = 0
    _alert_until = _polled_at = 0.0

    def register_with_event_loop(self, connection: Any, loop: Any) -> None:
        self._polling = loop.call_repeatedly(_POLL_SECONDS, self._poll, connection)

    def close_connection(self, connection: Any) -> None:
        if self._polling:
            self._polling.cancel()
        super().close_connection(connection)

    def _poll(self, connection: Any) -> None:
        moment = time.monotonic()
        if self._has_changed() or not all(channel.qos.can_consume() for channel in self.channels or ()):
            self._alert_until = moment + _ALERT_SECONDS
        if moment > self._alert_until and moment < self._polled_at + _RARE_POLL_SECONDS:
            return
        self._polled_at = moment
        with suppress(TimeoutError):
            while True:
                self.drain_events(connection, timeout=0)

    def _has_changed(self) -> bool:
        before = self._written_at
        with suppress(FileNotFoundError):
            self._written_at = os.stat(f"{_path_of(self)}-wal").st_mtime_ns
        return self._written_at != before


def _path_of(transport: Any) -> Path:
    opener: _Opener = transport.client.transport_options["creator"]
    return opener.path
