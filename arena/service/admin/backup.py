"""Saving a whole arena in one file, and loading it again."""

import gzip
import os
import sys
import tempfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import IO, get_args

from sqlalchemy import select
from sqlalchemy.exc import StatementError
from sqlalchemy.orm import Session

from arena.errors import ArenaError, InputError
from arena.hosting.bundle import MAX_UNPACKED_BYTES
from arena.referee.deals import new_secret
from arena.service.jobs import heartbeats, leases
from arena.service.permissions import Actor, Right, require
from arena.service.tournaments import progress
from arena.service.tournaments.control import pause
from arena.store import dump, schema
from arena.store.database import Store
from arena.store.models import AccountRow, BotRow, StaffActRow, TournamentRow

# The longest line holds the largest file that a bot may have, in base64.
MAX_LINE_BYTES = MAX_UNPACKED_BYTES * 3 // 2

_SHOWN = {"accounts": "account", "versions": "version", "tournaments": "tournament", "games": "game"}


def back_up(store: Store, actor: Actor, path: Path) -> str:
    """Save one snapshot while the arena plays on, and say what it holds. The path "-" is standard output."""
    require(actor, Right.OPERATE)
    with store.explaining("read"), store.read(patient=True) as session:
        revision = schema.revision_of(session.connection())
        if revision is None:
            raise InputError(f"the database {store} holds no arena")
        try:
            with _destination(path) as file, gzip.GzipFile("", "wb", 3, file, mtime=0) as packed:
                return _contents(dump.dump(session.connection(), revision, packed.write))
        except OSError as error:
            raise ArenaError(f"cannot write to {path}: {error.strerror}") from None


def restore_from(store: Store, actor: Actor, path: Path) -> tuple[str, list[int]]:
    """Load a backup into an unused database, wholly or not at all. The path "-" is standard input.

    Returns a description of what was loaded, and the ids of the tournaments that were running and are now paused.
    """
    require(actor, Right.OPERATE)
    try:
        with (
            nullcontext(sys.stdin.buffer) if str(path) == "-" else path.open("rb") as file,
            store.explaining("restore into"),
            store.migrating() as session,
        ):
            _refuse_unless_unused(store, session)
            counts = dump.load(session.connection(), _lines(file))
            leases.release_all(session)
            # Any seed may have been published since the backup, so nothing goes on with one by itself.
            paused = progress.running(session)
            for row in paused:
                pause(session, row)
            for row in session.scalars(select(TournamentRow).filter_by(state="scheduled")):
                row.secret = new_secret()
    except dump.DamagedDumpError as error:
        raise InputError(f"cannot restore {path}: {error}. Nothing was changed.") from None
    except StatementError:
        raise InputError(f"cannot restore {path}: it is damaged (a value is wrong). Nothing was changed.") from None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    return _contents(counts), sorted(row.id for row in paused)


def _refuse_unless_unused(store: Store, session: Session) -> None:
    if schema.revision_of(session.connection()) is None:
        return
    if any(session.scalar(select(key).limit(1)) for key in (AccountRow.id, BotRow.id, StaffActRow.id)):
        raise InputError(
            f"the database {store} already holds an arena, and nothing is overwritten: "
            "set ARENA_DATA to a new folder, or ARENA_DATABASE_URL to an empty database"
        )
    if any(heartbeats.alive(session, role) for role in get_args(heartbeats.ServiceRole)):
        raise InputError("services are using this database: stop them all, restore, and start them again")


def _lines(file: IO[bytes]) -> Iterator[bytes]:
    # The backup may not be compressed any more, since browsers and file managers unpack files on the way.
    packed = file.peek(2).startswith(b"\x1f\x8b")  # type: ignore[attr-defined]
    source = gzip.GzipFile(fileobj=file) if packed else file
    try:
        limit = 1000  # The header is short, so that endless input is refused early.
        while line := source.readline(limit):
            yield line
            limit = MAX_LINE_BYTES
    except EOFError:
        raise dump.DamagedDumpError("it is cut short") from None
    except (gzip.BadGzipFile, zlib.error):
        raise dump.DamagedDumpError("it is damaged (its compression is wrong)") from None


@contextmanager
def _destination(path: Path) -> Iterator[IO[bytes]]:
    """Open a file to write the backup to. An earlier backup of that name stays until the new one is complete."""
    if str(path) == "-":
        if sys.stdout.isatty():
            raise InputError("a backup is binary: name a file, or redirect the output")
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    if path.exists() and not _is_backup_or_empty(path):
        raise InputError(f"{path} exists and is not a backup: name another file, such as arena-backup.gz")
    path = path.resolve()
    descriptor, partial = tempfile.mkstemp(prefix=f".{path.name}.", dir=path.parent)
    try:
        with open(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(descriptor)
        os.replace(partial, path)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(partial)


def _is_backup_or_empty(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file, suppress(dump.DamagedDumpError):
        first = next(_lines(file), None)
        return first is None or dump.is_header(first)
    return False


def _contents(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{counts[table]:,} {noun if counts[table] == 1 else table}" for table, noun in _SHOWN.items())
