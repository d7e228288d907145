"""Opening the database, and its transactions."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import func, select, text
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
        """Where it is, without any password."""
        url = self.engine.url
        return str(url.database if self.sqlite else url.set(drivername="postgresql", query={}))

    @classmethod
    def open(cls, settings: Settings) -> "Store":
        """Connect, and bring the schema up to date. Several processes may do this at once."""
        store = cls(settings)
        with store.explaining("open"), store._opening(), store.write(exclusive=True, patient=True) as session:
            schema.migrate(session.connection())
        return store

    @contextmanager
    def read(self, *, patient: bool = False) -> Iterator[Session]:
        """A consistent snapshot. PostgreSQL ends a transaction that pauses for long, unless it is `patient`."""
        with Session(self._reading) as session:
            self._prepare(session, patient)
            yield session

    @contextmanager
    def write(self, *, exclusive: bool = False, patient: bool = False) -> Iterator[Session]:
        """One transaction. Exclusive ones run one after another, so they may decide from what they read."""
        with Session(self._writing, expire_on_commit=False) as session, session.begin():
            self._prepare(session, patient)
            if exclusive and not self.sqlite:
                session.execute(select(func.pg_advisory_xact_lock(_POSTGRESQL_LOCK)))
            yield session

    @contextmanager
    def explaining(self, verb: str) -> Iterator[None]:
        """Turns the database's errors into an ArenaError."""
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
    """The driver's own first line, without the SQL and its parameters."""
    return str(error.orig).partition("\n")[0]


def disk_is_full(error: DBAPIError) -> bool:
    code = getattr(error.orig, "sqlstate", None) or getattr(error.orig, "sqlite_errorname", None)
    return code in ("53100", "SQLITE_FULL")
