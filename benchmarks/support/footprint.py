"""What the arena costs in storage, memory and start-up time."""

import os
import sqlite3
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from queue import SimpleQueue
from statistics import median

from arena.hosting.hosted_bot import HostedBot
from benchmarks.support.cluster import ARENA, BOT

FEW_GAMES = 2000
STARTS = 11

# A child's peak starts at the size of its parent, so a small one stands between us and the command.
_GAUGE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def peak_mib(folder: Path, *arguments: object) -> float:
    """Of the command, or of the largest process that it has waited for."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("ARENA_")}
    command = [sys.executable, "-c", _GAUGE, ARENA, *map(str, arguments)]
    return int(subprocess.run(command, cwd=folder, env=env, check=True, capture_output=True).stdout) / 1024


def peaks(folder: Path, games: int) -> dict[str, float]:
    """Leaves a stored tournament of that many Duels in `folder`."""
    table = "greedy", "counter", "--deals", games // 2, "--seed", "bench"
    peak_mib(folder, "tournament", *table)
    return {
        "match": peak_mib(folder, "match", *table, "--out", "games.jsonl"),
        "verify": peak_mib(folder, "verify", "games.jsonl"),
        "rate": peak_mib(folder, "rate", "games.jsonl"),
        "export": peak_mib(folder, "organise", "export", 1, "--format", "records"),
    }


def bytes_a_game(folder: Path) -> float:
    """The whole SQLite file, with every other table and all indexes, and without a VACUUM."""
    with closing(sqlite3.connect(folder / "arena-data" / "arena.sqlite")) as database:
        questions = "PRAGMA page_count", "PRAGMA page_size", "SELECT count(*) FROM games"
        pages, page_bytes, games = (int(database.execute(sql).fetchone()[0]) for sql in questions)
    return pages * page_bytes / games


def help_seconds() -> float:
    def once() -> float:
        began = time.perf_counter()
        subprocess.run([ARENA, "--help"], check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - began

    return _typical(once)


def bot_seconds(folder: Path) -> float:
    """From the referee's body for a process to that bot's hello."""
    (file := folder / "mybot.py").write_text(BOT)

    def once() -> float:
        inbox: SimpleQueue[object] = SimpleQueue()
        began = time.perf_counter()
        with closing(HostedBot.python("mybot", file).start(inbox.put)):
            assert hasattr(inbox.get(), "hello")
            return time.perf_counter() - began

    return _typical(once)


def _typical(once: Callable[[], float]) -> float:
    return median(once() for _ in range(STARTS))
