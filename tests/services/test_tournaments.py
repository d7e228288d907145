"""Whole tournaments, on real Celery workers."""

import os
import signal

import psycopg
import redis

from tests.support.bots import bot_text
from tests.support.waiting import wait_for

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
    services = [user.start(command) for command in ("worker", "worker", "scheduler")]
    dashboard = user.serve("dashboard")
    with psycopg.connect(postgresql_url, autocommit=True) as database:
        wait_for(
            lambda: len(names := database.execute("SELECT name FROM heartbeats").fetchall()) == 3 and names, "services"
        )
        known = set(database.execute("SELECT name FROM heartbeats").fetchall())
        bots = ["mybot.py", "greedy", "random", "rusher"]
        report = user.json("tournament", *bots, "--players", 3, "--deals", 4, "--out", "games.jsonl")
        assert set(database.execute("SELECT worker FROM matches").fetchall()) <= known
        assert database.execute("SELECT count(*) FROM games").fetchone() == (48,)
    assert user.run("verify", "games.jsonl").stdout == "48 records: 48 finished\n"
    ranked = dashboard.get("/api/v1/rankings?rules=classic&players=3")["standings"]
    assert [{key: s[key] for key in report["standings"][0]} for s in ranked] == report["standings"]
    assert redis.Redis.from_url(redis_url).info("commandstats")["cmdstat_lpush"]["calls"] >= 4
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
    assert (last[1], last[-1]) == ("clumsy", "10")


def test_an_interrupted_tournament_leaves_nothing_running_and_no_match_claimed(user):
    command = user.start("tournament", "greedy", "random", "--deals", 100_000)
    wait_for(lambda: user.processes("arena.bots.random"), "a match to start")
    os.killpg(command.pid, signal.SIGINT)
    assert command.wait() == 130
    assert user.processes() == []
    assert user.query("SELECT * FROM matches WHERE state = 'running' OR failures > 0") == []
    assert "`arena up` plays the rest" in user.read("stderr.log")
