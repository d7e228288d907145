"""What a round-robin costs in CPU time, beside as many games at one table. Give the names of the trials to run.

The time is that of all processes, from the announcement to the final standings. It needs Linux, a sandbox and an
otherwise idle machine.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import psutil

from arena.competition.pool import Pool
from arena.competition.terms import Terms
from arena.game.rules import Rules
from arena.service.permissions import OPERATOR
from arena.service.tournaments import reports
from arena.service.tournaments.announce import TournamentRequest, announce, preview
from benchmarks.support.cluster import ARENA, BOT, Cluster

DEALS = 10
# The ratio of one pair of runs is off by up to a tenth, so the commands take turns this often.
COMPARISONS = 10
DUEL, CLASSIC = Rules("duel", 2), Rules("classic", 4)
SLOW_TO_START = f"import time\nwhile time.process_time() < 2:\n    pass\n{BOT}"


class Cost(NamedTuple):
    games: int
    cpu_seconds: float
    seconds: float
    estimate: float
    first_results: float

    def __str__(self) -> str:
        return (
            f"{self.games:,} games, {self.cpu_seconds:.0f} s of CPU, {self.seconds:.0f} s "
            f"(the preview said {self.estimate:.0f}), first results after {self.first_results:.1f} s"
        )


def cpu_seconds() -> float:
    """Return the whole machine's CPU time but this process's. Nobody's own account has that of killed sandboxes."""
    times = psutil.cpu_times()
    return float(times.user + times.nice + times.system + times.irq + times.softirq) - time.process_time()


def play(cluster: Cluster, rules: Rules, bots: Sequence[str], deals: int) -> Cost:
    request = TournamentRequest(Pool(rules), Terms(deals), bots)
    estimate = preview(cluster.store, OPERATOR, request).forecast.seconds
    cpu_before, began, first_results = cpu_seconds(), time.time(), 0.0
    number = announce(cluster.store, OPERATOR, request)
    while (summary := reports.summary(cluster.store, OPERATOR, number)).finished_at is None:
        first_results = first_results or (time.time() - began if summary.games else 0)
        time.sleep(1 if first_results else 0.2)
    assert not any(standing.forfeits for standing in reports.report(cluster.store, OPERATOR, number).standings)
    return Cost(summary.games, cpu_seconds() - cpu_before, summary.finished_at - began, estimate, first_results)


def uploaded(count: int, rules: Rules = DUEL, source: str = BOT, deals: int = DEALS, part: int = 1) -> None:
    """The one table plays only a `part` of as many games, and its cost is multiplied by that."""
    with Cluster("embedded") as cluster:
        bots = cluster.upload_bots(count, source, rules)
        everyone = play(cluster, rules, bots, deals)
        print(f"  the round-robin: {everyone}", flush=True)
        one_table = play(cluster, rules, bots[: rules.players], everyone.games // rules.players // part)
        print(
            f"  one table: {one_table}\n  ratio {everyone.cpu_seconds / one_table.cpu_seconds / part:.2f}", flush=True
        )


def command_seconds(folder: str, *arguments: object) -> float:
    """Return the CPU time of one `arena` command, with all that it starts."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("ARENA_")}
    before = cpu_seconds()
    subprocess.run([ARENA, *map(str, arguments)], cwd=folder, env=env, check=False, capture_output=True)
    return cpu_seconds() - before


def local() -> None:
    with tempfile.TemporaryDirectory() as folder:
        files = [f"bot{number}.py" for number in range(12)]
        for file in files:
            Path(folder, file).write_text(BOT)
        command_seconds(folder, "migrate")
        everyone = command_seconds(folder, "tournament", *files, "--deals", DEALS)
        one_table = command_seconds(folder, "tournament", *files[:2], "--deals", 66 * DEALS)
    print(f"  the round-robin {everyone:.1f} s of CPU, one table {one_table:.1f} s, ratio {everyone / one_table:.2f}")


def compare() -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "new.py").write_text(BOT)
        Path(folder, "old.py").write_text(BOT.replace("view.legal", "view.legal[::-1]"))
        # With such small error rates, it cannot conclude within these games.
        undecided = "--deals", 500, "--alpha", 1e-9, "--beta", 1e-9, "--elo1", 1
        match = compared = 0.0
        for _ in range(COMPARISONS):
            match += command_seconds(folder, "match", "new.py", "old.py", "--deals", 500) / COMPARISONS
            compared += command_seconds(folder, "compare", "new.py", "old.py", *undecided) / COMPARISONS
    print(f"  1,000 games: match {match:.1f} s of CPU, compare {compared:.1f} s, ratio {compared / match:.2f}")


TRIALS: dict[str, Callable[[], None]] = {
    "local": local,
    "compare": compare,
    "40": lambda: uploaded(40),
    "four-seats": lambda: uploaded(40, CLASSIC, deals=2),
    "slow-starts": lambda: uploaded(20, source=SLOW_TO_START),
    "100": lambda: uploaded(100, part=5),
}

if __name__ == "__main__":
    for trial in sys.argv[1:] or TRIALS:
        print(f"{trial}:", flush=True)
        TRIALS[trial]()
