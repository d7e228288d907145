"""The backups that nobody asks for: one each night, and one before a migration."""

import fcntl
import logging
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from threading import Event, Thread

from sqlalchemy.exc import DBAPIError

from arena.errors import ArenaError
from arena.service.admin.backup import back_up
from arena.service.permissions import OPERATOR, Actor, Right, require
from arena.store import config, schema
from arena.store.database import Store
from arena.store.now import now

_log = logging.getLogger(__name__)

NIGHT_BEGINS = timedelta(hours=3)
"""In the machine's own time zone."""
_OWN_NAME = re.compile(r"(nightly-[0-9-]{10}|before-[0-9]{4})\.gz")
# A backup must not take the last room from the database, which is usually on the same disk.
_SPARE_BYTES = 64 << 20
_LOOK_SECONDS = 600
_OVERDUE_SECONDS = 2 * 86400
_SUCCESS, _PROBLEM = "last_backup", "backup_problem"


@dataclass(frozen=True)
class BackupStatus:
    last_success: float | None
    is_overdue: bool
    problem: str | None
    """Why the latest attempt failed, if it did."""


def backup_status(store: Store, actor: Actor) -> BackupStatus:
    require(actor, Right.ORGANISE)
    with store.read() as session:
        last = float(config.get(session, _SUCCESS) or 0)
        return BackupStatus(
            last or None, 0 < last < now(session) - _OVERDUE_SECONDS, config.get(session, _PROBLEM) or None
        )


def back_up_before_migrating(store: Store) -> None:
    """Raises ArenaError, so that nothing is migrated without a way back."""
    if not store.settings.backups_kept:
        return
    try:
        with _own_folder(store) as folder:
            if store.has_an_older_schema():  # Another process may have been quicker.
                _add_a_backup(store, folder / f"before-{schema.revisions()[-1]}.gz")
    except ArenaError as error:
        raise ArenaError(
            f"nothing was migrated, since the backup before it failed: {error}. Set ARENA_BACKUP_FOLDER to a folder "
            "with room, or make a backup yourself and set ARENA_BACKUPS_KEPT=0"
        ) from None


@contextmanager
def backing_up_nightly(store: Store) -> Iterator[None]:
    """A night that the arena has missed is made up for when it starts."""

    def keep_looking() -> None:
        while True:
            back_up_if_due(store, datetime.now())
            if stopped.wait(_LOOK_SECONDS):
                return

    stopped = Event()
    if store.settings.backups_kept:
        Thread(target=keep_looking, name="backups", daemon=True).start()
    try:
        yield
    finally:
        stopped.set()


def back_up_if_due(store: Store, local_time: datetime) -> None:
    """Make this night's backup, unless it is there, and note how that went."""
    problem = ""
    try:
        with _own_folder(store) as folder:
            if (path := folder / f"nightly-{local_time - NIGHT_BEGINS:%Y-%m-%d}.gz").exists():
                return
            _add_a_backup(store, path)
    except ArenaError as error:
        _log.warning("the nightly backup failed: %s", problem := str(error))
    # If the database cannot be written either, the page shows how old the last success is.
    with suppress(DBAPIError), store.write() as session:
        config.put(session, _PROBLEM, problem)
        if not problem:
            config.put(session, _SUCCESS, str(now(session)))


@contextmanager
def _own_folder(store: Store) -> Iterator[Path]:
    folder = (store.settings.backup_folder or store.settings.data_file("backups")).expanduser()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with (folder / ".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield folder
    except OSError as error:
        raise ArenaError(f"cannot write to {folder}: {error.strerror}") from None


def _add_a_backup(store: Store, path: Path) -> None:
    """Only once the new one is complete do the oldest go."""
    for leftover in path.parent.glob(".*.gz.*"):
        if _OWN_NAME.match(leftover.name, 1):
            leftover.unlink()
    earlier = [each for each in path.parent.iterdir() if _OWN_NAME.fullmatch(each.name) and each != path]
    earlier.sort(key=lambda each: each.stat().st_mtime, reverse=True)
    needed = _SPARE_BYTES + (earlier[0].stat().st_size if earlier else 0)
    if (free := shutil.disk_usage(path.parent).free) < needed:
        raise ArenaError(f"{path.parent} has {free >> 20:,} MiB free, and a backup needs {needed >> 20:,}")
    back_up(store, OPERATOR, path)
    for old in earlier[store.settings.backups_kept - 1 :]:
        old.unlink()
