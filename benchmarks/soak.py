"""Twenty minutes of tournaments, uploads, crashing bots and page views, to see whether anything piles up."""

import sys
import time
from collections import defaultdict
from contextlib import suppress
from itertools import count
from statistics import median

import httpx
import psutil

from arena.service.accounts import api_tokens, registration
from arena.service.permissions import OPERATOR
from benchmarks.faults import pool_processes
from benchmarks.support.cluster import BOT, PASSWORD, Cluster

MINUTES = 20
GROWTH = 1.1

_PAGES = ["/", "/rankings", "/tournaments", "/bots/greedy", "/api/v1/games/recent", "/metrics", "/healthz"]
# It passes its validation, on the default clock, and dies now and then on the tournaments' longer one.
_CRASHER = BOT.replace(
    "        return", "        view.time_left > 5 and self.rng.random() < 0.002 and exit(1)\n        return"
)


def sample(cluster: Cluster) -> dict[str, float]:
    """Bots come and go, so they count only as processes and scratch files."""
    figures: dict[str, float] = defaultdict(float)
    for name in ("dashboard", "gateway", "scheduler", *cluster.workers):
        tree, role = cluster.tree(name), name.partition("-")[0]
        figures["processes"] += len(tree)
        figures["scratch folders"] += len(list((cluster.folder / name).glob("tmp/*/*")))
        for process in [tree[0], *pool_processes(tree)]:
            with suppress(psutil.Error):
                figures[f"{role}: MiB"] += process.memory_info().rss / 2**20
                figures[f"{role}: descriptors"] += process.num_fds()
                figures[f"{role}: threads"] += process.num_threads()
    return figures


def soak(setup: str, minutes: float) -> bool:
    with Cluster(setup) as cluster:
        boss = registration.become_organiser(
            cluster.store, str(registration.new_setup_token(cluster.store, OPERATOR)), "boss", PASSWORD
        )
        headers = {"Authorization": f"Bearer {api_tokens.new_api_token(cluster.store, boss, 'soak')}"}
        field = ["boss/mybot", "greedy", "random", cluster.connect_remote_bot("ada", "far")]
        samples, end = [], time.monotonic() + 60 * minutes
        with httpx.Client(base_url=cluster.address, headers=headers, timeout=60) as client:

            def until(path: str, key: str, *wanted: object) -> None:
                while client.get(path).json()[key] not in wanted:
                    for page in _PAGES:
                        client.get(page).raise_for_status()
                    time.sleep(0.5)

            for version in count(1):
                client.post("/api/v1/bots", files={"file": ("mybot.py", f"{_CRASHER}# {version}")}).raise_for_status()
                until(f"/api/v1/bots/boss/mybot/versions/{version}", "state", "passed")
                made = client.post("/api/v1/tournaments", json={"bots": field, "deals": 50, "clock": "9+1"}).json()
                until(f"/api/v1/tournaments/{made['id']}", "finished", True)
                # Between tournaments nothing is played, so whatever is still there has been left behind.
                samples.append(sample(cluster))
                if time.monotonic() > end:
                    break
        totals = cluster.rows("SELECT name, sum(value) FROM counters GROUP BY name")
    print(f"{setup}: {len(samples)} uploads and tournaments; {', '.join(f'{n:,} {name}' for name, n in totals)}")
    quarter, flat = max(len(samples) // 4, 1), True
    print(f"{'median of the':<24}{'2nd quarter':>12}{'last':>8}")
    for key in sorted(samples[0]):
        early, late = (median(s[key] for s in part) for part in (samples[quarter : 2 * quarter], samples[-quarter:]))
        flat &= late <= GROWTH * early + 1
        print(f"{key:<24}{early:>12.0f}{late:>8.0f}", flush=True)
    return flat


if __name__ == "__main__":
    sys.exit(not soak(sys.argv[1] if sys.argv[1:] else "servers", float(sys.argv[2]) if sys.argv[2:] else MINUTES))
