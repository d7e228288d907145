"""Opening the database, and its transactions."""

import fcntl
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import URL, Connection, Engine, create_engine, event, func, make_url, select
from sqlalchemy.exc import ArgumentError, DBAPIError
from sqlalchemy.orm import Session

from arena.errors import ArenaError, InputError
from arena.settings import Settings
from arena.store.models import PoolRow

SQLITE_FILE = "arena.sqlite"

_BUSY_SECONDS = 30
_POSTGRESQL_LOCK = 0xAB1_0000


class Store:
    """A connection pool. Make one in each process, after any fork."""

    def __init__(self, settings: Settings) -> None:
        self.url = _database_url(settings)
        self._sqlite = self.url.get_backend_name() == "sqlite"
        self.engine = _sqlite_engine(self.url) if self._sqlite else _postgresql_engine(self.url)

    @classmethod
    def open(cls, settings: Settings) -> "Store":
        """Connect, and bring the schema up to date. Several processes may do this at once."""
        store = cls(settings)
        try:
            with store._opening(), store.write(exclusive=True) as session:
                command.upgrade(migration_config(session.connection()), "head")
        except DBAPIError as error:
            raise ArenaError(f"cannot open the database {store.url}: {cause_of(error)}") from None
        except OSError as error:
            raise ArenaError(f"cannot open the database {store.url}: {error.strerror}") from None
        except CommandError:
            raise ArenaError(f"the database {store.url} is from a newer version of the arena: upgrade") from None
        return store

    @contextmanager
    def read(self) -> Iterator[Session]:
        """A consistent snapshot."""
        options = {} if self._sqlite else {"isolation_level": "REPEATABLE READ"}
        with Session(self.engine.execution_options(**options)) as session:
            yield session

    @contextmanager
    def write(self, *, exclusive: bool = False) -> Iterator[Session]:
        """One transaction. Exclusive ones run one after another, so they may decide from what they read."""
        engine = self.engine.execution_options(writing=True)
        with Session(engine, expire_on_commit=False) as session, session.begin():
            if exclusive and not self._sqlite:
                session.execute(select(func.pg_advisory_xact_lock(_POSTGRESQL_LOCK)))
            yield session

    def ping(self) -> None:
        with self.read() as session:
            session.execute(select(PoolRow.id).limit(1))

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def _opening(self) -> Iterator[None]:
        # Switching a new SQLite file to WAL fails at once, without waiting, if another process does it too.
        if not self._sqlite:
            yield
            return
        with Path(f"{self.url.database}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield


def cause_of(error: DBAPIError) -> str:
    """The driver's own first line, without the SQL and its parameters."""
    return str(error.orig).partition("\n")[0]


def migration_config(connection: Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "arena.store:migrations")
    return config


def _database_url(settings: Settings) -> URL:
    if not settings.database_url:
        return URL.create("sqlite", database=str(settings.data_file(SQLITE_FILE)))
    try:
        url = make_url(settings.database_url)
        if url.get_backend_name() in ("postgres", "postgresql"):
            return url.set(drivername="postgresql+psycopg")
        if url.drivername == "sqlite" and Path(url.database or "").is_absolute():
            return url
    except (ArgumentError, ValueError):
        pass
    raise InputError("bad setting ARENA_DATABASE_URL: write postgresql://USER:PASSWORD@HOST:PORT/DATABASE")


def _postgresql_engine(url: URL) -> Engine:
    return create_engine(url, pool_pre_ping=True, hide_parameters=True, connect_args={"connect_timeout": 10})


def _sqlite_engine(url: URL) -> Engine:
    options = {"timeout": _BUSY_SECONDS, "isolation_level": None}
    engine = create_engine(url, hide_parameters=True, connect_args=options)

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA foreign_keys = ON")

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        # A reader that later wants to write gets "database is locked" without waiting, so writers lock first.
        connection.exec_driver_sql("BEGIN IMMEDIATE" if connection.get_execution_options().get("writing") else "BEGIN")

    return engine
