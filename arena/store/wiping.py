"""Wiping deleted text out of the database's files, which keep it in free space and in old versions of rows.

A wipe is asked for in the transaction that deletes, and is then tried until it succeeds. It never waits for a reader
such as a backup, since every writer would wait behind it.
"""

import sqlite3
import time
from contextlib import closing
from typing import Any

from sqlalchemy import Connection, delete, exists, select, text, update
from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Session

from arena.store import config
from arena.store.database import Store
from arena.store.models import Base, ConfigRow, JobRow
from arena.store.now import now

# Each wipe that is due is a row of the config, named after its contest. Its value changes whenever it is asked for.
_DUE = ConfigRow.key.startswith("wipe/")
_REWRITTEN = "rewritten"
_PATIENCE_SECONDS = 0.5
# Rewriting more than this takes over a second or so, and is put off until the workers have nothing to store.
_QUICK_BYTES = 256 << 20
_SQLITE_SIZE = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
_OWNS_THE_DATABASE = "SELECT pg_has_role(datdba, 'USAGE') FROM pg_database WHERE datname = current_database()"
_ANY_OLDER_TRANSACTION = """
    SELECT txid_snapshot_xmin(txid_current_snapshot()) <= :mark OR EXISTS (
        SELECT FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()
        AND age(backend_xmin) >= age(CAST(CAST(CAST(:mark AS bigint) % 4294967296 AS text) AS xid))
    )
"""


def ask_for_a_wipe(session: Session, contest_id: int | None) -> None:
    config.put(session, f"wipe/{contest_id or 0}", str(now(session)))


def is_due(store: Store) -> bool:
    with store.read() as session:
        return bool(session.scalar(select(exists().where(_DUE))))


def wipe(store: Store) -> list[int | None] | None:
    """Return the ids of the contests whose wipes are now done, or None if it has to be tried again later."""
    with store.read() as session:
        due = dict(session.execute(select(ConfigRow.key, ConfigRow.value).where(_DUE)).all())
        is_busy = session.scalar(select(exists().where(JobRow.state.in_(("queued", "running")))))
        size = session.scalar(text(_SQLITE_SIZE if store.sqlite else "SELECT pg_database_size(current_database())"))
    try:
        if set(due.values()) != {_REWRITTEN}:
            if is_busy and size > _QUICK_BYTES:
                return None
            if not (_rewrite_sqlite(store) if store.sqlite else _rewrite_postgresql(store)):
                return None
            with store.write() as session:
                for key, value in due.items():
                    session.execute(update(ConfigRow).filter_by(key=key, value=value).values(value=_REWRITTEN))
        if store.sqlite and not _empty_the_log(store):
            return None
    except (OperationalError, sqlite3.OperationalError):
        return None
    with store.write() as session:
        done = delete(ConfigRow).where(ConfigRow.key.in_(due), ConfigRow.value == _REWRITTEN).returning(ConfigRow.key)
        return [int(key.partition("/")[2]) or None for key in session.scalars(done).all()]


def _rewrite_sqlite(store: Store) -> bool:
    # Beside a long reader, the log would have to hold a second copy of everything.
    if not _empty_the_log(store):
        return False
    _on_sqlite(store, "VACUUM")
    return True


def _empty_the_log(store: Store) -> bool:
    _on_sqlite(store, "PRAGMA wal_checkpoint(PASSIVE)")  # This does most of the work, and holds no writer up.
    is_blocked, _, _ = _on_sqlite(store, "PRAGMA wal_checkpoint(TRUNCATE)")
    return not is_blocked


def _on_sqlite(store: Store, statement: str) -> Any:
    with closing(sqlite3.connect(str(store), timeout=_PATIENCE_SECONDS, isolation_level=None)) as connection:
        return connection.execute(statement).fetchone()


def _rewrite_postgresql(store: Store) -> bool:
    """Rewrite one table at a time, and then the planner's statistics, which hold samples of their values."""
    with store.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        if not _older_transactions_end(connection):
            return False
        for table in Base.metadata.sorted_tables:
            if not _rewrite_table(connection, table.name, "FULL, ANALYZE"):
                return False
        return _older_transactions_end(connection) and _rewrite_table(connection, "pg_statistic", "FULL")


def _rewrite_table(connection: Connection, name: str, options: str) -> bool:
    """A table that is in use is skipped and tried again, since asking for its lock would hold up all who come next."""
    file = text("SELECT pg_relation_filenode(CAST(:name AS regclass))").bindparams(name=name)
    before, deadline = connection.scalar(file), time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < deadline:
        connection.execute(text(f'VACUUM ({options}, SKIP_LOCKED) "{name}"'))
        if connection.scalar(file) != before:
            return True
        time.sleep(0.01)
    # Only the database's owner may rewrite its statistics.
    return name == "pg_statistic" and not connection.scalar(text(_OWNS_THE_DATABASE))


def _older_transactions_end(connection: Connection) -> bool:
    """Wait briefly for them, since a rewritten table keeps the deleted rows that any of them may still read."""
    mark, deadline = connection.scalar(text("SELECT txid_current()")), time.monotonic() + _PATIENCE_SECONDS
    while connection.scalar(text(_ANY_OLDER_TRANSACTION), {"mark": mark}):
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True
