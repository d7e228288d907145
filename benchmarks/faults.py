"""Seeded tournaments while parts of the arena die. Alone, it deals out 1,000 random faults, on several arenas.

For a shorter run, give the number of faults, and optionally a word that seeds their order.
"""

import json
import random
import signal
import sys
import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from itertools import repeat
from multiprocessing import get_context
from typing import NamedTuple

import psutil

from arena.competition.pool import Pool
from arena.competition.terms import Terms
from arena.game.rules import Rules
from arena.hosting.bot_source import BotSource
from arena.service.games.quarantine import quarantined_versions, release_from_quarantine
from arena.service.permissions import OPERATOR
from arena.service.tournaments import reports
from arena.service.tournaments.announce import TournamentRequest, announce
from arena.service.tournaments.control import control
from arena.service.tournaments.export import full_records
from benchmarks.support.cluster import BOT, SETUPS, Cluster, send
from benchmarks.support.waiting import wait_for

FAULTS = 1000
# Much of the time goes on waiting for leases, so each set-up runs this many times at once.
ARENAS_OF_A_SETUP = 2
# Faults come faster than a remote bot's match is played, so without an end they would all hit the last such matches.
FAULTS_OF_A_TOURNAMENT = 15
LEASE_SECONDS = "4"

_HOSTED = "table_id IN (SELECT id FROM tables WHERE NOT remote)"

_TWICE = """\
import runpy
from arena_worker.broker import Broker
once = Broker.send
Broker.send = lambda self, job: (once(self, job), once(self, job))
runpy.run_module("arena_worker.scheduler", run_name="__main__")
"""


class Outcome(NamedTuple):
    """What must be the same however a tournament was disturbed."""

    state: str
    forfeits: int
    games_indexed: int
    games_by_bot: dict[str, int]
    hosted_games: list[str]
    """Those without the remote bot, whose tables get fresh shuffles on every attempt."""


class Trial:
    """The same tournament again and again, of house bots, an author's file and a remote bot.

    A fault waits for a heat that has only just begun, unless it may come at `any_moment`.
    """

    def __init__(
        self, cluster: Cluster, deals: int, house_bots: Sequence[str] = ("greedy", "random"), any_moment: bool = False
    ) -> None:
        self.cluster, self._deals, self._house_bots, self._any_moment = cluster, deals, house_bots, any_moment
        self._remote = cluster.connect_remote_bot("ada", "far")
        self.number = 0

    def begin(self) -> None:
        own = BotSource("mybot", files={"bot.py": BOT.encode()}, own_name="mybot")
        body = TournamentRequest(
            Pool(Rules("duel", 2)), Terms(self._deals), [own, *self._house_bots, self._remote], seed="faults"
        )
        self.number = announce(self.cluster.store, OPERATOR, body)

    def over(self) -> bool:
        self.cluster.restart_the_failed()
        return reports.summary(self.cluster.store, OPERATOR, self.number).state != "running"

    def finish(self) -> Outcome:
        wait_for(self.over, "the tournament to end", seconds=200)
        report = reports.report(self.cluster.store, OPERATOR, self.number)
        records = list(full_records(self.cluster.store, OPERATOR, self.number))
        ((indexed,),) = self.cluster.rows(
            f"SELECT count(*) FROM games JOIN tables t ON t.id = table_id WHERE t.tournament_id = {self.number}"
        )
        return Outcome(
            report.state,
            sum(len(record.faults) for record in records),
            indexed,
            {standing.bot: standing.games for standing in report.standings},
            [record.to_json() for record in records if self._remote not in record.names],
        )

    def matches(self, condition: str) -> list[tuple[int, str, float]]:
        """Return the id, the worker and the end of the lease of each match that meets an SQL condition."""
        with_jobs = "SELECT m.id, worker, lease_until FROM matches m JOIN jobs ON jobs.id = job_id"
        return self.cluster.rows(f"{with_jobs} WHERE tournament_id = {self.number} AND {condition}")

    def await_play(self, remote: bool = False) -> None:
        table = f"NOT {_HOSTED} AND games_played < deals" if remote and not self._any_moment else "1 = 1"
        wait_for(lambda: self.matches(f"state = 'running' AND {table}") or self.over(), "a match to run")

    def seize_worker(self) -> tuple[str, int, list[psutil.Process]]:
        """Freeze one in the middle of a heat. Returns its name, one of the matches and its processes."""

        def attempt() -> tuple[str, int, list[psutil.Process]] | None:
            if self.over():
                raise TournamentOverError
            moment = "ORDER BY random()" if self._any_moment else "AND games_played < deals"
            for match, service, _ in self.matches(f"state = 'running' {moment}"):
                for name in (name for name in self.cluster.workers if self._service_name(name) == service):
                    send(signal.SIGSTOP, self.cluster.tree(name))
                    tree = self.cluster.tree(name)  # It may have started a bot meanwhile.
                    send(signal.SIGSTOP, tree)
                    if self.matches(f"m.id = {match} AND state = 'running'") and pool_processes(tree):
                        return name, match, tree
                    send(signal.SIGCONT, tree)
            return None

        return wait_for(attempt, "a worker that is playing")

    def _service_name(self, name: str) -> str | None:
        lines = [line for line in self.cluster.log(name).split("\n")[:-1] if line.startswith("{")]
        return json.loads(lines[-1])["instance"] if lines else None


class TournamentOverError(Exception):
    pass


def pool_processes(tree: list[psutil.Process]) -> list[psutil.Process]:
    found = []
    for process in tree:
        with suppress(psutil.Error):
            if "--billiard-fork" in process.cmdline():
                found.append(process)
    return found


def kill_a_pool_child(trial: Trial) -> None:
    _, _, tree = trial.seize_worker()
    send(signal.SIGKILL, pool_processes(tree))
    send(signal.SIGCONT, tree)


def kill_a_worker(trial: Trial) -> None:
    name, _, _ = trial.seize_worker()
    trial.cluster.kill(name)
    trial.cluster.start(name)


def freeze_a_worker(trial: Trial) -> None:
    _, match, tree = trial.seize_worker()
    ((_, worker, lease_until),) = trial.matches(f"m.id = {match}")

    def taken_away() -> bool:
        # Frozen inside a write, it holds SQLite's only lock, and nothing can be taken from it until it wakes.
        stuck = trial.cluster.store.sqlite and time.time() > lease_until + 3
        return stuck or not trial.matches(f"m.id = {match} AND state = 'running' AND worker = '{worker}'")

    wait_for(taken_away, "its lease to run out")
    send(signal.SIGCONT, tree)


def kill_and_flush_redis(trial: Trial) -> None:
    trial.await_play()
    trial.cluster.redis.stop(signal.SIGKILL)
    trial.cluster.redis.start()


def restart_postgresql(trial: Trial) -> None:
    trial.await_play()
    noticed = trial.cluster.log("scheduler").count("cannot use the database")
    trial.cluster.postgresql.stop(signal.SIGQUIT)  # Without a checkpoint, so that it has to recover.
    with suppress(AssertionError):  # The scheduler itself may be starting.
        wait_for(lambda: trial.cluster.log("scheduler").count("cannot use the database") > noticed, "it", seconds=5)
    trial.cluster.postgresql.start()


def kill_the_scheduler_and_the_gateway(trial: Trial) -> None:
    trial.await_play(remote=True)
    for name in ("gateway", "scheduler"):
        trial.cluster.kill(name)
        trial.cluster.start(name)


def deliver_every_task_twice(trial: Trial) -> None:
    """From now on. Call it before the tournament begins."""
    trial.cluster.kill("scheduler")
    trial.cluster.start("scheduler", sys.executable, "-c", _TWICE)


Fault = Callable[[Trial], None]


def faults_of(setup: str) -> list[Fault]:
    servers = [kill_and_flush_redis, restart_postgresql] if setup == "servers" else []
    return [kill_a_pool_child, kill_a_worker, freeze_a_worker, *servers, kill_the_scheduler_and_the_gateway]


def random_faults(setup: str, seed: str, count: int) -> Counter[str]:
    """Deal out faults whatever they hit, and return counts of them and of what came of them."""
    rng, counts, dealt = random.Random(f"{setup} {seed}"), Counter[str](), 0
    with Cluster(setup, ARENA_LEASE_SECONDS=LEASE_SECONDS) as cluster:
        trial = Trial(cluster, 30, ("greedy", "random", "rusher", "counter", "baiter"), any_moment=True)
        trial.begin()
        undisturbed = trial.finish()
        while dealt < count:
            trial.begin()
            last = min(dealt + FAULTS_OF_A_TOURNAMENT, count)
            while not trial.over() or _retry_if_stalled(trial, counts):
                time.sleep(rng.uniform(0, 2))
                with suppress(TournamentOverError):
                    if dealt < last and not trial.over():
                        hosted = bool(trial.matches(f"state = 'running' AND {_HOSTED}"))
                        (fault := rng.choice(faults_of(setup)))(trial)
                        counts.update({fault.__name__.replace("_", " "): 1, "during a hosted heat": int(hosted)})
                        dealt += 1
            outcome = trial.finish()
            counts.update({"tournaments": 1, "equal": int(outcome == undisturbed), "forfeits": outcome.forfeits})
            print(f"{setup} {seed}: {dealt} faults, {counts['equal']} of {counts['tournaments']} equal", flush=True)
        ((counts["attempts lost"],),) = cluster.rows(
            "SELECT coalesce(sum(value), 0) FROM counters WHERE name = 'failures'"
        )
    return counts


def _retry_if_stalled(trial: Trial, counts: Counter[str]) -> bool:
    """A match that is hit four times by itself is rightly given up. An organiser then has it played again."""
    store = trial.cluster.store
    if reports.summary(store, OPERATOR, trial.number).state != "stalled":
        return False
    for held in quarantined_versions(store, OPERATOR):
        release_from_quarantine(store, OPERATOR, held.bot)
        counts["releases from quarantine"] += 1
    control(store, OPERATOR, trial.number, "retry")
    counts["retries by the organiser"] += 1
    return True


if __name__ == "__main__":
    word, began = "".join(sys.argv[2:]), time.monotonic()
    runs = [(setup, f"{word}{arena}") for setup in SETUPS for arena in range(ARENAS_OF_A_SETUP)]
    each = (int(sys.argv[1]) if sys.argv[1:] else FAULTS) // len(runs)
    with ProcessPoolExecutor(len(runs), get_context("spawn")) as pool:
        results = list(pool.map(random_faults, *zip(*runs, strict=True), repeat(each)))
    for wanted in SETUPS:
        total = sum(
            (counts for (setup, _), counts in zip(runs, results, strict=True) if setup == wanted), Counter[str]()
        )
        print(f"{wanted}: {dict(sorted(total.items()))}")
    print(f"It took {(time.monotonic() - began) / 60:.0f} minutes.")
    sys.exit(any(counts["equal"] != counts["tournaments"] for counts in results))
