"""Opening the database, and its transactions."""

import fcntl
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from math import inf
from pathlib import Path
from typing import Literal, NewType, overload

from sqlalchemy import Connection, Engine, event, func, select, text
from sqlalchemy.engine import ExceptionContext
from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import Session

from arena.errors import ArenaError
from arena.settings import Settings
from arena.store import schema
from arena.store.engines import engine_for

_POSTGRESQL_LOCK = 0xAB1_0000
_LEAST_IDLE_SECONDS = 10
_FULL_BELOW_BYTES = 256 << 10
_FULL_FOR_SECONDS = 30

Locked = NewType("Locked", Session)
"""A transaction that holds the write lock. A function that decides from what it reads, and then writes, takes this."""


class Store:
    """A connection pool. Make one in each process, after any fork."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.engine = engine_for(settings)
        self.sqlite = self.engine.name == "sqlite"
        self._reading = self.engine.execution_options(**{} if self.sqlite else {"isolation_level": "REPEATABLE READ"})
        self._writing = self.engine.execution_options(writing=True)
        self._idle_seconds = round(max(settings.lease_seconds, _LEAST_IDLE_SECONDS))
        self._found_full_at = -inf
        event.listen(self.engine, "handle_error", self._note_a_full_disk)
        event.listen(self.engine, "handle_error", _keep_an_interrupt)

    def __str__(self) -> str:
        """Say where the database is, without any password."""
        url = self.engine.url
        return str(url.database if self.sqlite else url.set(drivername="postgresql", query={}))

    @classmethod
    def open(cls, settings: Settings, before_migrating: Callable[["Store"], None] | None = None) -> "Store":
        """Connect, and bring the schema up to date. Several processes may do this at once."""
        store = cls(settings)
        with store.explaining("open"), store._opening():
            if before_migrating and store.has_an_older_schema():
                before_migrating(store)
            with store.migrating() as session:
                schema.migrate(session.connection())
        return store

    def has_an_older_schema(self) -> bool:
        with self.read() as session:
            return schema.revision_of(session.connection()) not in (None, schema.revisions()[-1])

    @contextmanager
    def read(self, *, patient: bool = False) -> Iterator[Session]:
        """Open a consistent snapshot. PostgreSQL ends a transaction that pauses for long, unless it is `patient`."""
        with Session(self._reading) as session:
            self._prepare(session, patient)
            yield session

    @overload
    def write(self, *, exclusive: Literal[True], patient: bool = False) -> AbstractContextManager[Locked]: ...
    @overload
    def write(self, *, patient: bool = False) -> AbstractContextManager[Session]: ...
    def write(self, *, exclusive: bool = False, patient: bool = False) -> AbstractContextManager[Session]:
        """Open a transaction. Exclusive ones run one after another, so they may decide from what they read."""
        return self._transaction(self._writing, exclusive, patient)

    @contextmanager
    def migrating(self) -> Iterator[Session]:
        """Open an exclusive transaction that may change the schema.

        SQLite alters a table by copying it and dropping the original, which it refuses while it enforces foreign keys.
        So they are switched off, and whoever changes anything must check `schema.references_hold` afterwards.
        """
        with self._writing.connect() as connection:
            if self.sqlite:
                connection.connection.cursor().execute("PRAGMA foreign_keys = OFF")
                connection.detach()  # It must not go back into the pool like this.
            with self._transaction(connection, exclusive=True, patient=True) as session:
                # An arena that an earlier release has made in such a database must still open.
                if (problem := encoding_problem(session)) and not schema.revision_of(connection):
                    raise ArenaError(f"cannot use the database {self}: {problem}")
                yield session

    @contextmanager
    def _transaction(self, bind: Engine | Connection, exclusive: bool, patient: bool) -> Iterator[Session]:
        with Session(bind, expire_on_commit=False) as session, session.begin():
            self._prepare(session, patient)
            if exclusive and not self.sqlite:
                session.execute(select(func.pg_advisory_xact_lock(_POSTGRESQL_LOCK)))
            yield session

    @contextmanager
    def explaining(self, verb: str) -> Iterator[None]:
        """Turn the database's errors within the block into an ArenaError that says "cannot VERB the database"."""
        try:
            yield
        except DBAPIError as error:
            raise ArenaError(f"cannot {verb} the database {self}: {cause_of(error)}") from None

    def ping(self) -> None:
        with self.read() as session:
            schema.refuse_newer(session.connection())

    def disk_is_full(self) -> bool:
        """Say whether the database's disk is full. PostgreSQL's cannot be seen, so a recent failed write says it."""
        if self.sqlite:
            return shutil.disk_usage(str(self)).free < _FULL_BELOW_BYTES
        return time.monotonic() < self._found_full_at + _FULL_FOR_SECONDS

    def close(self) -> None:
        self.engine.dispose()

    def _note_a_full_disk(self, context: ExceptionContext) -> None:
        if disk_is_full(context.original_exception):
            self._found_full_at = time.monotonic()

    def _prepare(self, session: Session, patient: bool) -> None:
        # These are set for each transaction, since behind PgBouncer the server connection is shared with others.
        if not self.sqlite:
            # A process that freezes inside a transaction would otherwise keep its locks, and stop everyone.
            timeout = f"SET LOCAL idle_in_transaction_session_timeout = '{0 if patient else self._idle_seconds}s'"
            # In a large tournament, compiling the scheduler's queries takes ten times as long as running them.
            session.execute(text(f"{timeout}; SET LOCAL jit = off"))

    @contextmanager
    def _opening(self) -> Iterator[None]:
        # Switching a new SQLite file to WAL fails at once, without waiting, if another process does it too.
        if not self.sqlite:
            yield
            return
        try:
            lock = Path(f"{self}.lock").open("w")  # noqa: SIM115
        except OSError as error:
            raise ArenaError(f"cannot open the database {self}: {error.strerror}") from None
        with lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield


def _keep_an_interrupt(context: ExceptionContext) -> None:
    """When the check of a pooled connection is interrupted, its clean-up fails, and that error would hide Ctrl-C."""
    if context.is_pre_ping and isinstance(interrupt := context.original_exception.__context__, KeyboardInterrupt):
        raise interrupt


def cause_of(error: DBAPIError) -> str:
    """Return the first line of the driver's own message, without the SQL and its parameters."""
    return str(error.orig).partition("\n")[0]


def disk_is_full(error: BaseException | None) -> bool:
    """Say whether the driver's own error is about a full disk."""
    return (getattr(error, "sqlstate", None) or getattr(error, "sqlite_errorname", None)) in ("53100", "SQLITE_FULL")


def encoding_problem(session: Session) -> str | None:
    """Return what to do about a PostgreSQL database that cannot hold all text, or None if this one can."""
    if session.get_bind().dialect.name == "sqlite" or (found := session.scalar(text("SHOW server_encoding"))) == "UTF8":
        return None
    return f"its encoding is {found}, and the arena needs UTF8: make one with `createdb -E UTF8 -T template0 NAME`"
