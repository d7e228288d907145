"""Keeping the tests' temporary files in memory, so that no commit to a database waits for the disk."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest

from benchmarks.support import servers

SHARED_MEMORY = Path("/dev/shm")
NEEDED_BYTES = 2 << 30


def has_usable_memory_folder():
    """macOS has none, and a container's is often small or forbids running the programs that the tests build."""
    if not os.access(SHARED_MEMORY, os.W_OK):
        return False
    return shutil.disk_usage(SHARED_MEMORY).free >= NEEDED_BYTES and not os.statvfs(SHARED_MEMORY).f_flag & os.ST_NOEXEC


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config):
    if not has_usable_memory_folder():
        return
    # The name is short, since the paths of the bots' sockets begin with it.
    folder = tempfile.mkdtemp(prefix="tests-", dir=SHARED_MEMORY)
    os.chmod(folder, 0o711)  # When root runs the tests, the servers run as another user.
    config.add_cleanup(lambda: shutil.rmtree(folder, ignore_errors=True))
    os.environ["TMPDIR"] = tempfile.tempdir = servers.Server.parent_folder = folder
