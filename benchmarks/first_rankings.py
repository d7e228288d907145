"""A new arena under `make run`: its first rankings, a first upload's rating, and its coming to rest."""

import os
import signal
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing
from pathlib import Path

import httpx
import psutil

from arena.bots import REVISIONS
from benchmarks.support.cluster import ARENA, BOT, PASSWORD
from benchmarks.support.waiting import wait_for

QUIET_SECONDS, IDLE_SECONDS = 10, 120


def watch(address: str, folder: Path, make: psutil.Process, began: float) -> None:
    def ranked(players: int) -> int:
        return len(httpx.get(f"{address}api/v1/rankings?players={players}", timeout=60).json()["standings"])

    def arena(*arguments: str, typed: str = "") -> str:
        env = os.environ | {"XDG_CONFIG_HOME": str(folder)}
        return subprocess.run([ARENA, *arguments], input=typed, env=env, capture_output=True, text=True).stdout

    def last_work() -> float:
        with closing(sqlite3.connect(folder / "data" / "arena.sqlite")) as database:
            return float(database.execute("SELECT max(worked_at) FROM jobs").fetchone()[0])

    def cpu_seconds() -> float:
        return sum(sum(process.cpu_times()[:4]) for process in make.children(recursive=True))

    wait_for(lambda: ranked(2) and ranked(4), "the first rankings")
    print(f"both rankings show after {time.time() - began:.0f} s", flush=True)
    (folder / "mybot.py").write_text(BOT)
    arena("login", address, "--register", typed=f"ada\n{PASSWORD}\n")
    uploaded = time.time()
    said = arena("submit", str(folder / "mybot.py"))
    assert " has rank " in said, said
    print(f"an upload then has its rating after {time.time() - uploaded:.0f} s", flush=True)
    while time.time() < last_work() + QUIET_SECONDS:
        time.sleep(1)
    assert ranked(2) == ranked(4) == len(REVISIONS) + 1
    print(f"the arena is at rest after {last_work() - began:.0f} s, with every bot ranked", flush=True)
    before = cpu_seconds()
    time.sleep(IDLE_SECONDS)
    print(f"it then uses {(cpu_seconds() - before) / IDLE_SECONDS:.2%} of a core")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        start, command = time.time(), ["make", "--silent", "run", "ARGS=--port 0"]
        settings, root = os.environ | {"ARENA_DATA": f"{temporary}/data"}, Path(__file__).parents[1]
        with subprocess.Popen(
            command, cwd=root, env=settings, stdout=subprocess.PIPE, text=True, process_group=0
        ) as run:
            try:
                assert run.stdout is not None
                url = next(word for line in run.stdout for word in line.split() if word.startswith("http"))
                watch(url, Path(temporary), psutil.Process(run.pid), start)
            finally:
                os.killpg(run.pid, signal.SIGINT)
