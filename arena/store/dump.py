"""A whole database as lines of JSON, and back. docs/operating.md describes the format.

Tables are taken from the database and not from the models, so this works at any revision of the schema.
"""

import base64
import json
from collections.abc import Callable, Iterator
from typing import Any

from sqlalchemy import JSON, Column, Connection, LargeBinary, MetaData, Table, Text, cast, func, select

from arena.errors import InputError
from arena.store import schema
from arena.store.models import Base

FORMAT = 1

_TRANSIENT = ("alembic_version", "heartbeats", "totals")
# Older schemas have these tables, and the models do not. A migration that drops a table must list it here.
_DROPPED = ("entrants",)
_BATCH_ROWS = 2000
_BATCH_BYTES = 8 << 20


class DamagedDumpError(InputError):
    pass


def dump(connection: Connection, revision: str, write: Callable[[bytes], object]) -> dict[str, int]:
    """Write every table through `write`, and return how many rows each has."""

    def line(value: object) -> None:
        write(json.dumps(value, separators=(",", ":")).encode() + b"\n")

    line({"arena_backup": FORMAT, "schema": revision})
    counts = {}
    for table in _tables(connection):
        line({"table": table.name, "columns": table.columns.keys()})
        # JSON goes as its text, which keeps the order of its keys.
        columns = [cast(column, Text) if isinstance(column.type, JSON) else column for column in table.columns]
        rows = select(*columns).order_by(*table.primary_key.columns)
        at_once = 1 if table.name == "files" else 200
        counts[table.name] = 0
        for row in connection.execute(rows.execution_options(yield_per=at_once)):
            line([base64.b64encode(value).decode() if isinstance(value, bytes) else value for value in row])
            counts[table.name] += 1
    line({"end": counts})
    return counts


def load(connection: Connection, lines: Iterator[bytes]) -> dict[str, int]:
    """Replace the whole database, and migrate it to the latest schema. This needs a `Store.migrating` transaction."""
    try:
        revision = _read_header(next(lines, b""))
        _reflect(connection).drop_all(connection)
        schema.migrate(connection, revision)
        tables = {table.name: table for table in _tables(connection)}
        for table in reversed(tables.values()):
            connection.execute(table.delete())  # A migration may have made rows, which the backup has too.
        counts = _insert_all(connection, tables, lines)
    except (KeyError, TypeError, ValueError, RecursionError) as error:
        if isinstance(error, InputError):
            raise
        raise DamagedDumpError(f"it is damaged ({type(error).__name__})") from None
    if not schema.references_hold(connection):
        raise DamagedDumpError("it is damaged (a value is wrong)")
    for table in tables.values() if connection.dialect.name == "postgresql" else ():
        if (key := table.autoincrement_column) is not None:
            sequence = func.pg_get_serial_sequence(table.name, key.name)
            connection.execute(select(func.setval(sequence, func.coalesce(func.max(key), 0) + 1, False)))
    schema.migrate(connection)
    return counts


def is_header(line: bytes) -> bool:
    return line.startswith(b'{"arena_backup"')


def _read_header(line: bytes) -> str:
    if not is_header(line):
        raise DamagedDumpError("it is not a backup of an arena")
    header = json.loads(line)
    if header["arena_backup"] != FORMAT or header["schema"] not in schema.revisions():
        raise schema.NewerSchemaError("the backup", ascii(header["schema"])[1:-1][:20])
    return str(header["schema"])


def _insert_all(connection: Connection, tables: dict[str, Table], lines: Iterator[bytes]) -> dict[str, int]:
    counts: dict[str, int] = {}
    name, size = "", 0
    columns: list[Column[Any]] = []
    batch: list[dict[str, object]] = []
    for line in lines:
        entry = json.loads(line)
        if isinstance(entry, list):
            batch.append({column.name: _value(column, value) for column, value in zip(columns, entry, strict=True)})
            counts[name] += 1
            size += len(line)
            if len(batch) < _BATCH_ROWS and size < _BATCH_BYTES:
                continue
        if batch:
            connection.execute(tables[name].insert(), batch)
            batch, size = [], 0
        if isinstance(entry, list):
            continue
        if "end" in entry:
            # Reading on makes gzip compare its checksum.
            if entry["end"] != counts or counts.keys() != tables.keys() or next(lines, None):
                raise DamagedDumpError("it is damaged (rows are missing or added)")
            return counts
        name = entry["table"]
        columns, counts[name] = [tables[name].columns[column] for column in entry["columns"]], 0
    raise DamagedDumpError("it is cut short")


def _value(column: Column[Any], value: Any) -> object:
    if value is None:
        return None
    if isinstance(column.type, LargeBinary):
        return base64.b64decode(value, validate=True)
    return json.loads(value) if isinstance(column.type, JSON) else value


def _tables(connection: Connection) -> list[Table]:
    """Return the tables to save, each after the tables that it refers to."""
    tables = [table for table in _reflect(connection).sorted_tables if table.name not in _TRANSIENT]
    for column in (column for table in tables for column in table.columns):
        if isinstance(column.type, JSON):
            column.type = JSON(none_as_null=True)
    return tables


def _reflect(connection: Connection) -> MetaData:
    """Read the definitions of the arena's own tables, and of no others that the database may hold."""
    own = {*Base.metadata.tables, *_TRANSIENT, *_DROPPED}
    metadata = MetaData()
    metadata.reflect(connection, only=lambda name, _: name in own)
    return metadata
