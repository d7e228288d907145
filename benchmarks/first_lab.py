"""How soon a class is rated, and how long a first rating and a review wait while heats fill the workers."""

import sys
import time

import psutil

from arena.competition.pool import Pool
from arena.competition.terms import Terms
from arena.game.rules import Rules
from arena.service.accounts import registration
from arena.service.contests.requests import ContestChange
from arena.service.contests.settings import new_contest
from arena.service.permissions import OPERATOR, Account
from arena.service.reviews.latest_games import request_review
from arena.service.submissions.submit import Upload, submit_bot
from arena.service.tournaments.announce import TournamentRequest, announce
from benchmarks.support.cluster import BOT, PASSWORD, Cluster
from benchmarks.support.waiting import wait_for

DUEL = Pool(Rules("duel", 2))
STUDENTS, UPLOAD_SECONDS = 200, 60


def open_the_lab(cluster: Cluster, students: int) -> list[Account]:
    new_contest(cluster.store, OPERATOR, "lab", ContestChange(public=True, rules="duel"))
    return [registration.register(cluster.store, f"student{number}", PASSWORD) for number in range(students)]


def upload(cluster: Cluster, student: Account) -> str:
    return submit_bot(cluster.store, student, cluster.settings, Upload("bot.py", BOT.encode()), "lab").bot


def count_rated(cluster: Cluster) -> int:
    return len(cluster.rows("SELECT 1 FROM ratings JOIN validations USING (version_id)"))


def busy_seconds() -> float:
    times = psutil.cpu_times()
    return float(times.user + times.system)


def a_whole_class(students: int) -> str:
    with Cluster("embedded") as cluster:
        accounts, first = open_the_lab(cluster, students), None
        began, used = time.monotonic(), busy_seconds()
        for number, student in enumerate(accounts, start=1):
            upload(cluster, student)
            first = first or (time.monotonic() - began if count_rated(cluster) else None)
            time.sleep(max(began + UPLOAD_SECONDS * number / students - time.monotonic(), 0))
        wait_for(lambda: count_rated(cluster) == students, "the ratings", seconds=1800)
        return (
            f"{students} uploads within {UPLOAD_SECONDS} s: the first is rated after {first or 0:.1f} s and the last "
            f"after {time.monotonic() - began:.0f} s, for {(busy_seconds() - used) / students:.2f} CPU seconds each"
        )


def beside_heats() -> str:
    with Cluster("embedded") as cluster:
        (student,) = open_the_lab(cluster, 1)
        announce(cluster.store, OPERATOR, TournamentRequest(DUEL, Terms(1_000_000), ["search", "counter"]))
        wait_for(
            lambda: len(cluster.rows("SELECT 1 FROM jobs WHERE state = 'running' AND kind = 'tournament'")) == 2,
            "two heats",
        )
        began, bot = time.monotonic(), upload(cluster, student)
        wait_for(lambda: count_rated(cluster), "the rating", seconds=900)
        rated = time.monotonic()
        request_review(cluster.store, student, bot, None, DUEL, "lab")
        wait_for(lambda: cluster.rows("SELECT 1 FROM jobs WHERE kind = 'review' AND state = 'done'"), "the review", 900)
        return (
            f"beside heats: a first rating after {rated - began:.1f} s, a review after {time.monotonic() - rated:.1f} s"
        )


if __name__ == "__main__":
    print(beside_heats(), flush=True)
    print(a_whole_class(int(sys.argv[1]) if sys.argv[1:] else STUDENTS))
