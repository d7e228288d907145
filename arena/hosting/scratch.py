"""Temporary folders, and clearing away those of processes that were killed."""

import atexit
import fcntl
import os
import shutil
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

# A bot's unix socket goes into a private folder, and a socket's whole path can have only about 100 bytes.
_MAX_TEMP_PATH_BYTES = 70
_CLAIMED_PREFIX = "arena-pool-"


def private_folder() -> Path:
    """Create a temporary folder that only this user can open. The caller removes it."""
    return Path(tempfile.mkdtemp(prefix="arena-", dir=_temp_folder(_MAX_TEMP_PATH_BYTES)))


def lasting_folder() -> Path:
    """Create a private folder that is removed when this process ends."""
    folder = private_folder()
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


def remove_folder(folder: Path) -> None:
    """Remove a folder that a bot has written in. It may have nested folders deeper than `shutil` can follow."""
    if folder.exists():
        subprocess.run(["/bin/rm", "-rf", folder], stderr=subprocess.DEVNULL)


def cache_folder() -> Path:
    """Return the folder in which the commands keep what a user may come back to, and create it if need be."""
    folder = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "arena")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def claim_temp_folder() -> None:
    """Put this process's temporary files in a folder that is locked for as long as the process lives.

    Such folders that are no longer locked were left by processes that were killed, and are removed.
    """
    # The folder adds a slash, the prefix and eight random characters to the path.
    parent = _temp_folder(_MAX_TEMP_PATH_BYTES - len(_CLAIMED_PREFIX) - 9)
    _remove_abandoned_folders(parent)
    # The folder gets its prefix only once it is locked, or another process could remove it as abandoned.
    fresh = Path(tempfile.mkdtemp(prefix="", dir=parent))
    lock = _lock_folder(fresh)
    tempfile.tempdir = str(fresh.rename(fresh.with_name(_CLAIMED_PREFIX + fresh.name)))
    atexit.register(_remove_abandoned_folders, parent)
    atexit.register(os.close, lock)


def _remove_abandoned_folders(parent: Path) -> None:
    for folder in parent.glob(f"{_CLAIMED_PREFIX}*"):
        with suppress(OSError):
            lock = _lock_folder(folder)
            remove_folder(folder)
            os.close(lock)


def _temp_folder(max_path_bytes: int) -> Path:
    """Return the system's temporary folder, or /tmp if the path of that is too long."""
    usual = tempfile.gettempdir()
    return Path("/tmp" if len(os.fsencode(usual)) > max_path_bytes else usual)


def _lock_folder(folder: Path) -> int:
    """Lock a folder, and return the descriptor that holds the lock. Raises OSError if it is locked already."""
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        os.close(descriptor)
        raise
    return descriptor
