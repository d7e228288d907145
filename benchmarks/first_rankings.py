"""A new arena under `make run`: its first rankings, a first upload's rating, and its coming to rest."""

import os
import signal
import sqlite3
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

import httpx
import psutil

from arena.bots import REVISIONS
from benchmarks.support.cluster import ARENA, BOT, PASSWORD
from benchmarks.support.waiting import wait_for

QUIET_SECONDS, IDLE_SECONDS = 10, 60


class NewArena(NamedTuple):
    address: str
    folder: Path
    make: psutil.Process
    began: float

    def ranked(self, players: int) -> int:
        return len(httpx.get(f"{self.address}api/v1/rankings?players={players}", timeout=60).json()["standings"])

    def command(self, *arguments: str, typed: str = "") -> str:
        env = os.environ | {"XDG_CONFIG_HOME": str(self.folder)}
        return subprocess.run([ARENA, *arguments], input=typed, env=env, capture_output=True, text=True).stdout

    def cpu_seconds(self) -> float:
        return sum(sum(process.cpu_times()[:4]) for process in self.make.children(recursive=True))

    def await_rest(self) -> float:
        """Return how long after its start it did its last work."""
        while True:
            with closing(sqlite3.connect(self.folder / "data" / "arena.sqlite")) as database:
                last_work = float(database.execute("SELECT max(worked_at) FROM jobs").fetchone()[0])
            if time.time() > last_work + QUIET_SECONDS:
                return last_work - self.began
            time.sleep(1)


@contextmanager
def new_arena() -> Iterator[NewArena]:
    """Provide it once both its rankings show."""
    with tempfile.TemporaryDirectory() as folder:
        began, command = time.time(), ["make", "--silent", "run", "ARGS=--port 0"]
        env, root = os.environ | {"ARENA_DATA": f"{folder}/data"}, Path(__file__).parents[1]
        with subprocess.Popen(command, cwd=root, env=env, stdout=subprocess.PIPE, text=True, process_group=0) as run:
            try:
                assert run.stdout is not None
                url = next(word for line in run.stdout for word in line.split() if word.startswith("http"))
                arena = NewArena(url, Path(folder), psutil.Process(run.pid), began)
                wait_for(lambda: arena.ranked(2) and arena.ranked(4), "the first rankings")
                yield arena
            finally:
                os.killpg(run.pid, signal.SIGINT)


def unused(arena: NewArena) -> None:
    print(f"both rankings show after {time.time() - arena.began:.0f} s, for {arena.cpu_seconds():.0f} CPU seconds")
    seconds, used = arena.await_rest(), arena.cpu_seconds()
    print(f"left alone, the arena is at rest after {seconds:.0f} s and {used:.0f} CPU seconds", flush=True)
    time.sleep(IDLE_SECONDS)
    print(f"it then uses {(arena.cpu_seconds() - used) / IDLE_SECONDS:.2%} of a core", flush=True)


def with_an_upload(arena: NewArena) -> None:
    (arena.folder / "mybot.py").write_text(BOT)
    arena.command("login", arena.address, "--register", typed=f"ada\n{PASSWORD}\n")
    uploaded = time.time()
    said = arena.command("submit", str(arena.folder / "mybot.py"))
    assert " has rank " in said, said
    print(f"an upload has its rating after {time.time() - uploaded:.0f} s", flush=True)
    seconds = arena.await_rest()
    assert arena.ranked(2) == arena.ranked(4) == len(REVISIONS) + 1
    print(f"the arena is then at rest after {seconds:.0f} s, with every bot ranked")


if __name__ == "__main__":
    for trial in (unused, with_an_upload):
        with new_arena() as started:
            trial(started)
