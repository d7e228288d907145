"""Whole tournaments, on real Celery workers."""

import os
import signal
import subprocess
import sys
import time

import psycopg
import pytest
import redis

from benchmarks.support.waiting import wait_for
from tests.support.bots import bot_text
from tests.support.sample_arena import PLACES

pytestmark = pytest.mark.slow

SEEDED = ["tournament", "mybot.py", "greedy", "random", "--deals", 12, "--seed", 5]


def test_on_the_embedded_default_one_worker_and_two_play_the_same_games(user):
    one = user.json(*SEEDED, "--out", "one.jsonl", ARENA_WORKERS="1", ARENA_DATA="my data; 100%?")
    two = user.json(*SEEDED, "--out", "two.jsonl", ARENA_WORKERS="2")
    assert user.processes() == []
    assert one == two
    assert user.read("one.jsonl") == user.read("two.jsonl")
    assert (two["games"], [s["games"] for s in two["standings"]]) == (72, [48, 48, 48])
    assert user.json("rate", "two.jsonl")["standings"] == two["standings"]
    user.json("match", "mybot.py", "greedy", "--deals", 12, "--seed", 5, "--out", "match.jsonl")
    assert user.read("two.jsonl").startswith(user.read("match.jsonl"))


def test_on_redis_and_postgresql_with_separate_services(user, redis_url, postgresql_url):
    user.env |= {"ARENA_REDIS_URL": redis_url, "ARENA_DATABASE_URL": postgresql_url, "ARENA_WORKERS": "1"}
    user.run("organise", "ladder", "on")
    user.run("organise", "ladder", "off")
    services = [user.start(command) for command in ("worker", "worker", "scheduler")]
    dashboard = user.serve("dashboard")
    with psycopg.connect(postgresql_url, autocommit=True) as database:
        wait_for(
            lambda: len(names := database.execute("SELECT name FROM heartbeats").fetchall()) == 3 and names, "services"
        )
        known = set(database.execute("SELECT name FROM heartbeats").fetchall())
        bots = ["mybot.py", "greedy", "random", "rusher"]
        report = user.json("tournament", *bots, "--players", 3, "--deals", 4, "--out", "games.jsonl")
        assert set(database.execute("SELECT worker FROM jobs").fetchall()) <= known
        assert database.execute("SELECT count(*) FROM games").fetchone() == (48,)
    assert user.run("verify", "games.jsonl").stdout == "48 records: 48 finished\n"
    ranked = dashboard.get("/api/v1/rankings?rules=classic&players=3")["standings"]
    # After so few games, the luck of the deals decides who has a place in the ranking, and so also its order.
    keys = report["standings"][0].keys() - PLACES
    assert {s["bot"]: {key: s[key] for key in keys} for s in ranked} == {
        s["bot"]: {key: s[key] for key in keys} for s in report["standings"]
    }
    assert all(s["seconds_per_move"] is not None for s in ranked)
    assert redis.Redis.from_url(redis_url).info("commandstats")["cmdstat_lpush"]["calls"] >= 1
    assert not (user.folder / "arena-data").exists()
    for service in services:
        service.terminate()
    assert [service.wait() for service in services] == [0, 0, 0]


def test_five_seats_and_a_faulty_bot(user):
    user.write("clumsy.py", bot_text("1 / 0"))
    result = user.run("tournament", "clumsy.py", "greedy", "greedy", "rusher", "random", "--players", 5, "--deals", 2)
    assert result.returncode == 0
    assert "ZeroDivisionError" in result.stderr
    assert "Tournament 1 (classic, 5 seats): 10 games" in result.stdout
    last = next(line.split() for line in result.stdout.splitlines() if line.startswith("  5"))
    assert (last[1], last[6:8]) == ("clumsy", ["10", "10"])


def test_an_interrupted_tournament_leaves_nothing_running_and_no_match_claimed(user):
    command = user.start("tournament", "greedy", "search", "--deals", 100_000)
    wait_for(lambda: user.processes("arena.bots.search"), "a match to start")
    os.killpg(command.pid, signal.SIGINT)
    assert command.wait() == 130
    assert user.processes() == []
    assert user.query("SELECT * FROM jobs WHERE state = 'running' OR failures > 0") == []
    assert "`arena tournament --resume 1` or `arena up` plays the rest" in user.read("stderr.log")


def test_a_resumed_tournament_has_the_games_of_an_undisturbed_one_and_they_came_from_its_seed(user):
    seeded = ["tournament", "mybot.py", "greedy", "random", "--deals", 20, "--seed", "two words"]
    command = user.start(*seeded, ARENA_WORKERS="1")
    wait_for(lambda: "hash" in user.read("stderr.log") and user.query("SELECT * FROM games"), "the first games")
    os.killpg(command.pid, signal.SIGINT)
    assert command.wait() == 130
    assert user.run("organise", "pause", 1).stdout == "Tournament 1 is paused.\n"
    assert "does not go with --deals" in user.run("tournament", "--resume", 1, "--deals", 5).stderr
    resumed = user.json("tournament", "--resume", 1, "--out", "resumed.jsonl")
    assert resumed == user.json(*seeded, "--out", "whole.jsonl", ARENA_DATA="other")
    assert (
        user.read("resumed.jsonl")
        == user.read("whole.jsonl")
        == user.run("organise", "export", 1, "--format", "records").stdout
    )
    assert (resumed["state"], resumed["winner"]) == ("finished", resumed["standings"][0]["bot"])
    assert resumed["seed_hash"] in user.read("stderr.log")
    checked = user.run("verify", "resumed.jsonl", "--seed", resumed["seed"], "--seed-hash", resumed["seed_hash"])
    assert checked.stdout == "120 records: 120 finished, all dealt from that seed\n"


def test_a_recurring_tournament_fires_once_with_two_schedulers_and_across_a_restart(user):
    def states():
        return [state for (state,) in user.query("SELECT state FROM tournaments ORDER BY id")]

    def come_due():
        user.query(f"UPDATE tournaments SET starts_at = {time.time()} WHERE state = 'scheduled'")

    made = user.run("tournament", "mybot.py", "greedy", "--deals", 1, "--cron", "0 3 1 1 *")
    assert ("is scheduled" in made.stdout, "No scheduler is running" in made.stderr) == (True, True)
    user.keep_the_ladders_off()
    user.start("worker")
    schedulers = [user.start("scheduler") for _ in range(2)]
    wait_for(lambda: len(user.query("SELECT * FROM heartbeats")) == 3, "the services")
    come_due()
    wait_for(lambda: states()[0] == "finished", "the first")
    for scheduler in schedulers:
        scheduler.kill()
        scheduler.wait()
    come_due()
    schedulers = [user.start("scheduler") for _ in range(2)]
    wait_for(lambda: states()[1] == "finished", "the second")
    assert states() == ["finished", "finished", "scheduled"]
    assert user.query("SELECT count(*), count(DISTINCT secret) FROM tables") == [(2, 2)]


SWALLOWS_A_SIGNAL = """\
import contextlib, runpy, signal
from arena.service.scheduler import loop
def step(self):
    print("a round", flush=True)
    with contextlib.suppress(BaseException):
        signal.raise_signal({number})
    return 0.1
loop._Scheduler.step = step
runpy.run_module("arena_worker.scheduler", run_name="__main__")
"""


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_the_scheduler_stops_even_if_its_round_would_swallow_an_interrupt(user, number):
    command = [sys.executable, "-c", SWALLOWS_A_SIGNAL.format(number=int(number))]
    ended = subprocess.run(command, cwd=user.folder, env=user.env, capture_output=True, text=True, timeout=60)
    assert (ended.returncode, ended.stdout) == (0, "a round\n")
