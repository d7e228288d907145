"""How long after `make run` a new arena shows its first rankings, and when it has rated every house bot."""

import json
import os
import signal
import subprocess
import tempfile
import time
from pathlib import Path
from urllib.request import urlopen

from arena.bots import QUICK, REVISIONS

LIMIT_SECONDS = 300


def bots_ranked(address: str, pool: str) -> int:
    with urlopen(f"{address}api/v1/rankings?{pool}") as response:
        return len(json.load(response)["standings"])


def main() -> None:
    goals = {
        (pool, bots): f"{pool}: {label}"
        for pool in ("rules=duel&players=2", "rules=classic&players=4")
        for bots, label in (
            (1, "first rankings"),
            (len(QUICK), "the quick bots ranked"),
            (len(REVISIONS), "all ranked"),
        )
    }
    with tempfile.TemporaryDirectory() as data:
        began = time.monotonic()
        command = ["make", "--silent", "run", "ARGS=--port 0"]
        env, root = os.environ | {"ARENA_DATA": data}, Path(__file__).parents[1]
        with subprocess.Popen(command, cwd=root, env=env, stdout=subprocess.PIPE, text=True, process_group=0) as make:
            try:
                assert make.stdout is not None
                address = next(word for line in make.stdout for word in line.split() if word.startswith("http"))
                while goals and time.monotonic() - began < LIMIT_SECONDS:
                    for pool, bots in list(goals):
                        if bots_ranked(address, pool) >= bots:
                            print(f"{goals.pop((pool, bots))} after {time.monotonic() - began:.1f} s", flush=True)
                    time.sleep(0.25)
            finally:
                os.killpg(make.pid, signal.SIGINT)
    if goals:
        raise SystemExit(f"not reached in {LIMIT_SECONDS} s: {', '.join(goals.values())}")


if __name__ == "__main__":
    main()
