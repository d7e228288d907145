"""Temporary folders, and clearing away those of processes that were killed."""

import atexit
import fcntl
import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

# A unix socket's path has room for about 100 bytes, and one goes into a private folder.
_LONGEST_TEMP_PATH = 70
_CLAIMED = "arena-pool-"


def private_folder() -> Path:
    return Path(tempfile.mkdtemp(prefix="arena-", dir=_temp_folder(_LONGEST_TEMP_PATH)))


def claim_temp_folder() -> None:
    """Put this process's temporary files in a folder that is locked while it lives. Remove those of the dead."""
    parent = _temp_folder(_LONGEST_TEMP_PATH - len(_CLAIMED) - 9)
    _clear_away_the_dead(parent)
    # It gets its name only once locked, or a neighbour could take it for a dead one's.
    fresh = Path(tempfile.mkdtemp(prefix="", dir=parent))
    lock = _locked(fresh)
    tempfile.tempdir = str(fresh.rename(fresh.with_name(_CLAIMED + fresh.name)))
    atexit.register(_clear_away_the_dead, parent)
    atexit.register(os.close, lock)


def _clear_away_the_dead(parent: Path) -> None:
    for folder in parent.glob(f"{_CLAIMED}*"):
        with suppress(OSError):
            lock = _locked(folder)
            shutil.rmtree(folder, ignore_errors=True)
            os.close(lock)


def _temp_folder(longest: int) -> Path:
    usual = tempfile.gettempdir()
    return Path("/tmp" if len(os.fsencode(usual)) > longest else usual)


def _locked(folder: Path) -> int:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        os.close(descriptor)
        raise
    return descriptor
