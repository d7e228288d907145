"""How long Run takes in the workshop: on an idle arena, and for a whole class while a tournament plays."""

import itertools
import random
import re
import secrets
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median, quantiles
from typing import Any

import httpx

from arena.competition.pool import Pool
from arena.competition.terms import Terms
from arena.game.rules import Rules
from arena.lab.starters import first_text
from arena.lab.trials.steps import STEPS
from arena.service.permissions import OPERATOR
from arena.service.tournaments.announce import TournamentRequest, announce
from benchmarks.support.cluster import BOT, PASSWORD, Cluster
from benchmarks.support.waiting import wait_for

DUEL = Rules("duel", 2)
STUDENTS, RUN_EVERY_SECONDS, SAVE_EVERY_SECONDS, ROUNDS = 200, 120, 20, 2
IDLE_RUNS, TOURNAMENT_BOTS = 20, 8
SOURCE = first_text("python").replace("        return move", "        print(view.hand, move)\n        return move")


class Student:
    """Sends what the page's scripts send, at their pace."""

    def __init__(self, cluster: Cluster, name: str) -> None:
        self._client = httpx.Client(base_url=cluster.address, timeout=120, verify=False, trust_env=False)
        fields = {"name": name, "password": PASSWORD, "form_key": secrets.token_hex(16)}
        token = re.findall('name="csrf_token" value="([^"]+)"', self._client.get("/register").text)[0]
        self._client.post("/register", data=fields | {"csrf_token": token})
        self._token, self._draft = self._get("/workshop/login")["csrf_token"], dict[str, int]()
        self._edits = itertools.count(1)

    def save(self) -> None:
        edits = next(self._edits)
        saved = self._post("drafts", source=f"{SOURCE}# {edits}", window="one", edits=edits, **self._draft)
        self._draft = {key: saved[key] for key in ("draft", "revision")}

    def run(self, opponent: str) -> float:
        """Return the seconds from the click until the first game could be drawn. Raises unless all 20 were played."""
        began, wait = time.monotonic(), 0.15
        self.save()
        url = self._post("runs", source=SOURCE, opponent=opponent)["url"]
        time.sleep(0.4)
        while not (trial := self._get(url))["finished"]:
            time.sleep(wait)
            wait = min(1.3 * wait, 1.5)
        assert " of 20</b>" in trial["html"], trial["html"][:200]
        self._get(f"{url}/games/0")
        return time.monotonic() - began

    def _get(self, path: str) -> Any:
        return self._client.get(path).raise_for_status().json()

    def _post(self, path: str, **fields: object) -> Any:
        return (
            self._client.post(f"/workshop/{path}", data=fields | {"csrf_token": self._token}).raise_for_status().json()
        )


def on_an_idle_arena(cluster: Cluster) -> str:
    student = Student(cluster, "alone")
    seconds = [student.run(STEPS[number % len(STEPS)]) for number in range(IDLE_RUNS)]
    return f"idle: median {median(seconds):.2f} s, longest {max(seconds):.2f} s"


def in_a_lab(cluster: Cluster, count: int) -> str:
    students, rng = [Student(cluster, f"student{number}") for number in range(count)], random.Random(1)
    bots = cluster.upload_bots(TOURNAMENT_BOTS, BOT, DUEL)
    announce(cluster.store, OPERATOR, TournamentRequest(Pool(DUEL), Terms(1_000_000), bots))
    wait_for(
        lambda: len(cluster.rows("SELECT 1 FROM jobs WHERE state = 'running' AND kind = 'tournament'")) == 2, "heats"
    )
    began, games_before = time.monotonic(), _tournament_games(cluster)

    def work(student: Student, first_run: float, opponent: str) -> list[float]:
        seconds, saves_between_runs = [], RUN_EVERY_SECONDS // SAVE_EVERY_SECONDS
        runs_at, offset = divmod(first_run, SAVE_EVERY_SECONDS)
        for tick in range(ROUNDS * saves_between_runs):
            time.sleep(max(began + offset + tick * SAVE_EVERY_SECONDS - time.monotonic(), 0))
            if tick % saves_between_runs == runs_at:
                seconds.append(student.run(opponent))
            else:
                student.save()
        return seconds

    with ThreadPoolExecutor(count) as pool:
        plans = [(student, rng.uniform(0, RUN_EVERY_SECONDS), rng.choice(STEPS)) for student in students]
        works = [pool.submit(work, *plan) for plan in plans]
    failures = [error for done in works if (error := done.exception())]
    seconds = [each for done in works if not done.exception() for each in done.result()]
    rate = (_tournament_games(cluster) - games_before) / (time.monotonic() - began)
    return (
        f"{count} students: {len(seconds)} runs, median {median(seconds):.2f} s, 95% within "
        f"{quantiles(seconds, n=20)[-1]:.2f} s, longest {max(seconds):.2f} s, {len(failures)} failed {failures[:1]}; "
        f"the tournament played {rate:.0f} games a second"
    )


def _tournament_games(cluster: Cluster) -> int:
    return int(cluster.rows("SELECT coalesce(sum(games_played), 0) FROM jobs WHERE kind = 'tournament'")[0][0])


if __name__ == "__main__":
    with Cluster("embedded", workers=["worker"], ARENA_WORKERS="2") as arena:
        print(on_an_idle_arena(arena), flush=True)
        print(in_a_lab(arena, int(sys.argv[1]) if sys.argv[1:] else STUDENTS))
