"""A contest's last minute: 100 accounts register, log in and upload at once, during a tournament."""

import io
import os
import sys
import time
import zipfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import httpx

from arena.competition.pool import Pool
from arena.competition.terms import Terms
from arena.game.rules import Rules
from arena.service.permissions import OPERATOR
from arena.service.tournaments.announce import TournamentRequest, announce
from benchmarks.support.cluster import BOT, PASSWORD, SETUPS, Cluster
from benchmarks.support.waiting import wait_for

ACCOUNTS = 100
WEIGHTS_BYTES = 1 << 20


class Rush(NamedTuple):
    statuses: Counter[int]
    stored: int
    locked: int
    """How often "database is locked" is in the services' logs."""
    seconds: float
    slowest_upload: float


def packed_bot() -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("bot.py", BOT)
        archive.writestr("weights.bin", os.urandom(WEIGHTS_BYTES))
    return packed.getvalue()


def rush(cluster: Cluster) -> Rush:
    def enter(number: int) -> tuple[list[int], float]:
        login = {"name": f"author{number}", "password": PASSWORD}
        with httpx.Client(base_url=f"{cluster.address}/api/v1", timeout=120, verify=False) as client:
            answers = [client.post("/accounts", json=login), client.post("/login", json=login)]
            token = {"Authorization": f"Bearer {answers[1].json().get('token')}"}
            answers.append(client.post("/bots", headers=token, files={"file": ("mybot.zip", packed_bot())}))
        return [answer.status_code for answer in answers], answers[2].elapsed.total_seconds()

    announce(cluster.store, OPERATOR, TournamentRequest(Pool(Rules("duel", 2)), Terms(20_000)))
    wait_for(lambda: cluster.rows("SELECT id FROM matches WHERE sums IS NOT NULL"), "the tournament's first games")
    began = time.monotonic()
    with ThreadPoolExecutor(ACCOUNTS) as pool:
        entries = list(pool.map(enter, range(ACCOUNTS)))
    return Rush(
        Counter(status for statuses, _ in entries for status in statuses),
        len(cluster.rows(f"SELECT version_id FROM files WHERE length(content) = {WEIGHTS_BYTES}")),
        sum(cluster.log(name).count("database is locked") for name in cluster.processes),
        time.monotonic() - began,
        max(seconds for _, seconds in entries),
    )


def measure(setup: str) -> bool:
    with Cluster(setup) as cluster:
        began, result = time.monotonic(), rush(cluster)
        wait_for(lambda: not cluster.rows("SELECT 1 FROM validations WHERE passed IS NULL"), "the verdicts", 1800)
        passed = len(cluster.rows("SELECT 1 FROM validations WHERE passed"))
    print(
        f"{setup}: {result.stored} uploads stored in {result.seconds:.1f} s (the slowest took "
        f"{result.slowest_upload:.1f} s); statuses {dict(result.statuses)}; {result.locked} locked; "
        f"{passed} passed within {time.monotonic() - began:.0f} s",
        flush=True,
    )
    return result.stored == passed == ACCOUNTS and result.seconds < 60 and not result.locked


if __name__ == "__main__":
    sys.exit(False in list(map(measure, sys.argv[1:] or SETUPS)))
