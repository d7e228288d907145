"""Measuring the CPU time and the memory of all the processes that one bot has started."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

# Listing the processes is too slow to do for each reading, so a list is reused for this long.
_RESCAN_SECONDS = 0.5
_KERNEL_LISTS_CHILDREN = os.path.exists("/proc/thread-self/children")


class MemoryUse(NamedTuple):
    """A bot's memory in bytes, by the two measures that the sandbox limits."""

    resident: int
    """What all its processes hold together."""
    allocated: int
    """The most that one process has asked for, whether or not it has touched those pages."""


class ProcessTree:
    """All the descendants of a keeper (see keeper.py), which are one bot's processes."""

    def __init__(self, keeper_pid: int) -> None:
        self._keeper = psutil.Process(keeper_pid)
        self._members: list[psutil.Process] = []
        self._scanned = float("-inf")
        self._rescanning = threading.Lock()
        self._seen_seconds = self._vanished_seconds = 0.0

    def cpu_seconds(self) -> float:
        """Return the CPU time of the running processes and of the ended ones, as far as sampling can see it.

        The time of a process that ended is added to whoever waits for it. If nobody does, its last reading is kept.
        """
        seen = self._sample_cpu_seconds()
        if seen < self._seen_seconds:
            # A child may have been waited for between the readings of its parent and of itself.
            seen = self._sample_cpu_seconds()
            self._vanished_seconds += max(self._seen_seconds - seen, 0)
        self._seen_seconds = seen
        return seen + self._vanished_seconds

    def asleep(self) -> bool:
        """Return whether no process is running or waiting for a core."""
        if _any_runnable(self._members):
            return False
        self._rescan()
        return not _any_runnable(self._members)

    def memory_use(self) -> MemoryUse:
        self._rescan()
        resident, allocated = 0, 0
        for process in self._members:
            with suppress(psutil.Error):
                memory = process.memory_info()
                resident += _proportional_memory(process)
                allocated = max(allocated, getattr(memory, "data", 0))  # Only Linux reports it.
        return MemoryUse(resident, allocated)

    def memory_exceeds(self, limit: int) -> bool:
        """Return whether the processes together hold more than `limit` bytes of memory.

        Dividing shared pages among the processes is slow, so it is done only if the plain total is over the limit.
        """
        members = list(map(_living_thread, self._recent_members()))
        if sum(map(_resident_memory, members)) <= limit:
            return False
        return sum(map(_proportional_memory, members)) > limit

    def pids(self) -> list[int]:
        """Return for each process the id under which /proc shows its memory and its files."""
        return [_living_thread(process).pid for process in self._recent_members()]

    def thread_count(self) -> int:
        total = 0
        for process in self._recent_members():
            with suppress(psutil.Error):
                total += process.num_threads()
        return total

    def freeze(self) -> None:
        self._rescan()
        for process in self._members:
            with suppress(psutil.Error):
                process.suspend()

    def kill_known(self) -> None:
        """Kill the processes last seen, in case the keeper itself was killed. psutil checks that no id was reused."""
        for process in self._members:
            with suppress(psutil.Error):
                process.kill()

    def _sample_cpu_seconds(self) -> float:
        total = 0.0
        # Parents come first, so a child that is waited for meanwhile is not counted twice.
        for process in (self._keeper, *self._recent_members()):
            with suppress(psutil.Error):
                times = process.cpu_times()
                total += times.children_user + times.children_system
                if process is not self._keeper:
                    total += times.user + times.system
        return total

    def _recent_members(self) -> list[psutil.Process]:
        if time.monotonic() - self._scanned > _RESCAN_SECONDS:
            self._rescan()
        return self._members

    def _rescan(self) -> None:
        with self._rescanning, suppress(psutil.Error):
            found = dict.fromkeys(_descendants(self._keeper))
            # A scan can miss a process while it gets a new parent. Its time would seem to vanish, and count twice.
            self._members = [*found, *(known for known in self._members if known not in found and known.is_running())]
        self._scanned = time.monotonic()


def _descendants(parent: psutil.Process) -> list[psutil.Process]:
    """Return all the descendants of a process, with parents before their children.

    psutil reads every process on the machine to find them, so the kernel's lists of children are used where they exist.
    """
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


def _living_thread(process: psutil.Process) -> psutil.Process:
    """A process whose first thread has ended seems to hold nothing, although its other threads run on."""
    with suppress(psutil.Error, StopIteration):
        if process.status() == psutil.STATUS_ZOMBIE:
            return psutil.Process(next(thread.id for thread in process.threads() if thread.id != process.pid))
    return process


def _resident_memory(process: psutil.Process) -> int:
    try:
        return process.memory_info().rss
    except psutil.Error:
        return 0


def _proportional_memory(process: psutil.Process) -> int:
    try:
        memory = process.memory_full_info()
        return int(getattr(memory, "pss", memory.rss))  # Only Linux divides shared pages.
    except psutil.Error:  # A process can hide its details, but not its total.
        return _resident_memory(process)


def _any_runnable(processes: Sequence[psutil.Process]) -> bool:
    """Return whether any thread of these processes has a core or waits for one."""
    if sys.platform == "linux" or not processes:
        return any(map(_runnable_on_linux, processes))
    # On macOS, psutil calls every live process "running". ps looks at its threads.
    pids = ",".join(str(process.pid) for process in processes)
    return b"R" in subprocess.run(["ps", "-o", "state=", "-p", pids], capture_output=True).stdout


def _runnable_on_linux(process: psutil.Process) -> bool:
    try:
        threads = Path(f"/proc/{process.pid}/task").iterdir()
        return any((thread / "stat").read_bytes().rpartition(b")")[2][1:2] == b"R" for thread in threads)
    except OSError:
        return False
