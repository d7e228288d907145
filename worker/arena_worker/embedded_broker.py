"""The broker that needs no server: kombu's SQLAlchemy transport on a SQLite file of its own."""

import fcntl
from pathlib import Path
from queue import Empty
from typing import Any

from celery.worker import state
from kombu.transport import sqlalchemy as kombu_sql
from sqlalchemy import URL, Engine, create_engine, delete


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

    def _get(self, queue: str) -> Any:  # type: ignore[override]
        # Celery polls for some seconds more after SIGTERM, and would play whatever it got.
        if state.should_stop is not None:
            raise Empty
        return super()._get(queue)

    def _put(self, queue: str, payload: Any, **kwargs: Any) -> None:  # type: ignore[override]
        # kombu only hides the messages that it has delivered.
        self.session.execute(delete(self.message_cls).where(~self.message_cls.visible))
        super()._put(queue, payload, **kwargs)

    @property
    def _path(self) -> str:
        client: Any = self.connection.client
        return str(client.transport_options["path"])


class Transport(kombu_sql.Transport):
    Channel = Channel
    # As a transport option, this would be passed on to SQLAlchemy.
    polling_interval = 0.1
