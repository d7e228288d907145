"""Connecting to SQLite and to PostgreSQL."""

import sqlite3
from pathlib import Path

from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url
from sqlalchemy.engine import ExceptionContext
from sqlalchemy.exc import ArgumentError, OperationalError

from arena.errors import ArenaError, InputError
from arena.settings import Settings

SQLITE_FILE = "arena.sqlite"

_BUSY_SECONDS = 30
_WAL_BYTES_KEPT = 16 << 20
_OLDEST_SQLITE = (3, 35)  # It brought RETURNING.
# Without these, a connection to a machine that has vanished would wait for a quarter of an hour.
_TCP = {"keepalives_idle": 10, "keepalives_interval": 5, "keepalives_count": 4, "tcp_user_timeout": 30_000}


def engine_for(settings: Settings) -> Engine:
    url = _database_url(settings)
    return _sqlite_engine(url) if url.drivername == "sqlite" else _postgresql_engine(url)


def check_sqlite_version() -> None:
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        found, needed = (".".join(map(str, version)) for version in (sqlite3.sqlite_version_info, _OLDEST_SQLITE))
        raise ArenaError(
            f"this Python has SQLite {found}, and the arena needs {needed} or newer: "
            "use a Python with a newer one, such as conda-forge's or uv's, or set ARENA_DATABASE_URL to PostgreSQL"
        )


def _database_url(settings: Settings) -> URL:
    if not settings.database_url:
        return URL.create("sqlite", database=str(settings.data_file(SQLITE_FILE)))
    try:
        url = make_url(settings.database_url)
        if url.get_backend_name() in ("postgres", "postgresql") and "@" not in (url.host or ""):
            return url.set(drivername="postgresql+psycopg")
        if url.drivername == "sqlite" and Path(url.database or "").is_absolute():
            return url
    except (ArgumentError, ValueError):
        pass
    raise InputError(
        "bad setting ARENA_DATABASE_URL: write postgresql://USER:PASSWORD@HOST:PORT/DATABASE, "
        "with any @ or % in the password as %40 or %25"
    )


def _postgresql_engine(url: URL) -> Engine:
    # Behind PgBouncer, each transaction may get another server connection, which lacks any prepared statement.
    options = {"connect_timeout": 10, "client_encoding": "utf8", "prepare_threshold": None, **_TCP}
    engine = create_engine(url, pool_pre_ping=True, hide_parameters=True, connect_args=options)

    @event.listens_for(engine, "handle_error")
    def as_outage(context: ExceptionContext) -> None:
        # The driver files that timeout as an internal error, but it is a lost connection like any other.
        if getattr(context.original_exception, "sqlstate", None) == "25P03" and not context.is_pre_ping:
            raise OperationalError(None, None, context.original_exception)

    return engine


def _sqlite_engine(url: URL) -> Engine:
    check_sqlite_version()
    options = {"timeout": _BUSY_SECONDS, "isolation_level": None}
    engine = create_engine(url, hide_parameters=True, connect_args=options)

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute(f"PRAGMA journal_size_limit = {_WAL_BYTES_KEPT}")

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        # A reader that later wants to write gets "database is locked" without waiting, so writers lock first.
        connection.exec_driver_sql("BEGIN IMMEDIATE" if connection.get_execution_options().get("writing") else "BEGIN")

    return engine
