"""How much memory a heat may take, and noticing when the machine runs short all the same."""

import socket
import time
from collections import Counter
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


def machine_of_this_worker() -> dict[str, object]:
    """Say which machine this is, and how much its bots may take. Containers on one host share its boot's id."""
    boot_id = Path("/proc/sys/kernel/random/boot_id")
    name = boot_id.read_text().strip() if boot_id.exists() else socket.gethostname()
    return {"machine": name, "machine_mib": int(_SHARE_FOR_BOTS * psutil.virtual_memory().total) >> 20}


def heat_memory_mib(session: Session) -> float:
    """Return how much memory a heat may take, if any live worker is to play it beside the others on its machine."""
    workers, slots = heartbeats.alive(session, "worker"), Counter[object]()
    for worker in workers:
        slots[worker.details.get("machine")] += worker.slots
    shares = (each.details.get("machine_mib", inf) / max(slots[each.details.get("machine")], 1) for each in workers)
    return min([*shares, *(worker.details.get("heat_mib", inf) for worker in workers)], default=inf)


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
