"""Opening the database, and its transactions."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import Connection, Engine, func, select, text
from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import Session

from arena.errors import ArenaError
from arena.settings import Settings
from arena.store import schema
from arena.store.engines import engine_for

_POSTGRESQL_LOCK = 0xAB1_0000


class Store:
    """A connection pool. Make one in each process, after any fork."""

    def __init__(self, settings: Settings) -> None:
        self.engine = engine_for(settings)
        self.sqlite = self.engine.name == "sqlite"
        self._reading = self.engine.execution_options(**{} if self.sqlite else {"isolation_level": "REPEATABLE READ"})
        self._writing = self.engine.execution_options(writing=True)

    def __str__(self) -> str:
        """Say where the database is, without any password."""
        url = self.engine.url
        return str(url.database if self.sqlite else url.set(drivername="postgresql", query={}))

    @classmethod
    def open(cls, settings: Settings) -> "Store":
        """Connect, and bring the schema up to date. Several processes may do this at once."""
        store = cls(settings)
        with store.explaining("open"), store._opening(), store.migrating() as session:
            schema.migrate(session.connection())
        return store

    @contextmanager
    def read(self, *, patient: bool = False) -> Iterator[Session]:
        """Open a consistent snapshot. PostgreSQL ends a transaction that pauses for long, unless it is `patient`."""
        with Session(self._reading) as session:
            self._prepare(session, patient)
            yield session

    @contextmanager
    def write(self, *, exclusive: bool = False, patient: bool = False) -> Iterator[Session]:
        """Open a transaction. Exclusive ones run one after another, so they may decide from what they read."""
        with self._transaction(self._writing, exclusive, patient) as session:
            yield session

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

    def close(self) -> None:
        self.engine.dispose()

    def _prepare(self, session: Session, patient: bool) -> None:
        if patient and not self.sqlite:
            session.execute(text("SET LOCAL idle_in_transaction_session_timeout = 0"))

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


def cause_of(error: DBAPIError) -> str:
    """Return the first line of the driver's own message, without the SQL and its parameters."""
    return str(error.orig).partition("\n")[0]


def disk_is_full(error: DBAPIError) -> bool:
    code = getattr(error.orig, "sqlstate", None) or getattr(error.orig, "sqlite_errorname", None)
    return code in ("53100", "SQLITE_FULL")
