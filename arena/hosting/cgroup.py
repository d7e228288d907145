"""A cgroup for each bot, in which the kernel adds up the CPU time of all its processes, however they begin and end."""

import os
import subprocess
import tempfile
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil

_PREFIX = "arena-bot-"
# A new cgroup is empty for a moment, so only older ones count as left behind.
_ABANDONED_SECONDS = 600


class Cgroup:
    """A new cgroup (version 2) below `parent`. It sets no limit, and a process joins it by writing to cgroup.procs."""

    def __init__(self, parent: Path) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=parent))
        self.folder.chmod(0o755)  # Runtimes such as the JVM look into their cgroup to size themselves.
        self._seconds = 0.0

    def cpu_seconds(self) -> float:
        """Return the CPU time of every process that has been in it, or once it is removed, the last such reading."""
        with suppress(OSError):
            counters = dict(line.split() for line in (self.folder / "cpu.stat").read_text().splitlines())
            self._seconds = int(counters["usage_usec"]) / 1e6
        return self._seconds

    def remove(self) -> None:
        with suppress(OSError):
            self.folder.rmdir()


@cache
def usable_parent() -> Path | None:
    """Return this process's own cgroup if it may put its children into new cgroups below that, and otherwise None."""
    try:
        memberships = Path("/proc/self/cgroup").read_text().splitlines()
        own = next(line.removeprefix("0::/") for line in memberships if line.startswith("0::/"))
        mount = next(disk.mountpoint for disk in psutil.disk_partitions(all=True) if disk.fstype == "cgroup2")
        parent = Path(mount, own)
        trial = Cgroup(parent)
    except (OSError, StopIteration):
        return None
    join = ["/bin/sh", "-c", 'echo 0 >"$0/cgroup.procs"', str(trial.folder)]
    joined = subprocess.run(join, stderr=subprocess.DEVNULL).returncode == 0
    trial.remove()
    for folder in parent.glob(f"{_PREFIX}*"):
        with suppress(OSError):  # The kernel refuses to remove a cgroup that holds a process.
            if os.path.getmtime(folder) < time.time() - _ABANDONED_SECONDS:
                folder.rmdir()
    return parent if joined else None
