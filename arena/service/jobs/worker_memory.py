"""How much memory a heat may take, and noticing when the machine runs short all the same."""

import time
from contextlib import suppress
from functools import lru_cache
from math import inf
from pathlib import Path

import psutil
from sqlalchemy.orm import Session

from arena.service.jobs import heartbeats

# The rest is for the arena's own processes, and for whatever else the machine does.
_SHARE_FOR_BOTS = 0.6
_LEAST_FREE_MIB = 200
_CONTAINER = Path("/sys/fs/cgroup")


def memory_for_each_slot(slots: int) -> int:
    """Return how many MiB the bots of one heat may take on this machine."""
    return int(_SHARE_FOR_BOTS * min(psutil.virtual_memory().total, _container_limit()) / slots) >> 20


def heat_memory_mib(session: Session) -> float:
    """Return how much memory a heat may take, if any live worker is to be able to play it."""
    return min((worker.details.get("heat_mib", inf) for worker in heartbeats.alive(session, "worker")), default=inf)


def machine_is_short_of_memory() -> bool:
    """This may be called often, since it looks only a few times a second."""
    return _free_bytes(moment=int(4 * time.monotonic())) < _LEAST_FREE_MIB << 20


@lru_cache(maxsize=1)
def _free_bytes(moment: int) -> float:
    free: float = psutil.virtual_memory().available
    if (limit := _container_limit()) < inf:
        counts = dict(line.split() for line in (_CONTAINER / "memory.stat").read_text().splitlines())
        free = min(free, limit - int(counts["anon"]) - int(counts["shmem"]))
    return free


def _container_limit() -> float:
    with suppress(OSError, ValueError):  # Without a limit, the file is missing or says "max".
        return int((_CONTAINER / "memory.max").read_text())
    return inf
