"""Watching all the processes under one keeper."""

import os
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from arena.hosting.sandbox.bubblewrap import PYTHON_FOLDER

# Finding children is too slow for each reading.
_RESCAN_SECONDS = 0.5
_KERNEL_LISTS_CHILDREN = os.path.exists("/proc/thread-self/children")


class ProcessTree:
    def __init__(self, keeper_pid: int) -> None:
        self._keeper = psutil.Process(keeper_pid)
        self._members: list[psutil.Process] = []
        self._scanned = float("-inf")

    def cpu_seconds(self) -> float:
        """Used by the living, and by the dead that they or the keeper have waited for."""
        total = 0.0
        # Parents come first, so a child that is waited for meanwhile is not counted twice.
        for process in (self._keeper, *self._recent_members()):
            with suppress(psutil.Error):
                times = process.cpu_times()
                total += times.children_user + times.children_system
                if process is not self._keeper:
                    total += times.user + times.system
        return total

    def asleep(self) -> bool:
        if any(map(_runnable, self._members)):
            return False
        self._rescan()
        return not any(map(_runnable, self._members))

    def holds_more_than(self, limit: int) -> bool:
        """Of memory. Pages that processes share are divided among them only if it matters, as that is slow."""
        members = self._recent_members()
        if sum(map(_resident_memory, members)) <= limit:
            return False
        return sum(map(_share_of_memory, members)) > limit

    def files_in(self, mounts: Sequence[str]) -> int:
        """How many files there are on these file systems inside the sandbox."""
        for process in reversed(self._recent_members()):
            with suppress(OSError):
                root = f"/proc/{process.pid}/root"
                if os.path.exists(root + PYTHON_FOLDER):  # Otherwise this process is outside, or too early.
                    return sum((disk := os.statvfs(root + mount)).f_files - disk.f_ffree for mount in mounts)
        return 0

    def kill_known(self) -> None:
        """For when the keeper itself was killed. psutil checks that no process id has been reused."""
        for process in self._members:
            with suppress(psutil.Error):
                process.kill()

    def _recent_members(self) -> list[psutil.Process]:
        if time.monotonic() - self._scanned > _RESCAN_SECONDS:
            self._rescan()
        return self._members

    def _rescan(self) -> None:
        with suppress(psutil.Error):
            self._members = _descendants(self._keeper) or self._members
        self._scanned = time.monotonic()


def _descendants(parent: psutil.Process) -> list[psutil.Process]:
    """Parents come first. psutil reads every process on the machine for this, so the kernel's lists are preferred."""
    if not _KERNEL_LISTS_CHILDREN:
        return parent.children(recursive=True)
    family = [parent] if parent.is_running() else []
    for process in family:
        with suppress(OSError):
            for thread in os.listdir(f"/proc/{process.pid}/task"):
                with suppress(OSError), open(f"/proc/{process.pid}/task/{thread}/children", "rb") as children:
                    for child in children.read().split():
                        with suppress(psutil.Error):
                            family.append(psutil.Process(int(child)))
    return family[1:]


def _resident_memory(process: psutil.Process) -> int:
    try:
        return process.memory_info().rss
    except psutil.Error:
        return 0


def _share_of_memory(process: psutil.Process) -> int:
    try:
        return int(process.memory_full_info().pss)
    except psutil.Error:  # A process can hide its details, but not its total.
        return _resident_memory(process)


def _runnable(process: psutil.Process) -> bool:
    """Whether any thread has a core or waits for one."""
    try:
        if sys.platform != "linux":
            return process.status() == psutil.STATUS_RUNNING
        threads = Path(f"/proc/{process.pid}/task").iterdir()
        return any((thread / "stat").read_bytes().rpartition(b")")[2][1:2] == b"R" for thread in threads)
    except (OSError, psutil.Error):
        return False
