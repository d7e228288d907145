import os
import signal

import pytest

from benchmarks.support.waiting import wait_for
from tests.support.bots import bot_text

pytestmark = pytest.mark.slow


def test_a_seed_gives_the_same_verdict_and_games_on_one_core_and_on_two(user):
    arguments = ["compare", "rusher", "greedy", "--seed", 1, "--out"]
    result = user.json(*arguments, "one.jsonl", ARENA_WORKERS="1")
    assert user.json(*arguments, "two.jsonl", ARENA_WORKERS="2") == result
    assert user.read("one.jsonl") == user.read("two.jsonl")
    assert (result["verdict"], result["games"]) == ("better", len(user.read("one.jsonl").splitlines()))
    assert 0 < result["low"] < result["elo"] < result["high"]
    assert user.processes("arena.sdk") == []


def test_a_weaker_bot_at_three_seats_is_not_better(user):
    sentence, figures = user.run("compare", "mybot.py", "greedy", "--players", 3, "--seed", 1).stdout.splitlines()
    assert sentence == "mybot is not better than greedy, or by less than 10 Elo."
    assert figures.startswith("The difference is -")
    assert figures.endswith("from 300 games of classic, 3 seats.")


def test_running_out_of_deals_is_undecided_and_identical_play_is_named(user):
    assert user.json("compare", "greedy", "random", "--deals", 3)["verdict"] == "undecided"
    assert "made the same moves in all 3 deals" in user.run("compare", "random", "random", "--deals", 3).stdout


@pytest.mark.parametrize(
    "interrupt", [lambda pid: os.killpg(pid, signal.SIGINT), lambda pid: os.kill(pid, signal.SIGKILL)]
)
def test_an_interrupted_comparison_leaves_nothing_running(user, interrupt):
    user.write("slow.py", bot_text("time.sleep(999)"))
    command = user.start("compare", "slow.py", "greedy", "--clock", "none")
    wait_for(lambda: len(user.processes("arena.bots.greedy")) == 4, "two matches, each with a keeper and a bot")
    interrupt(command.pid)
    assert command.wait(20) != 0
    wait_for(lambda: not user.processes(), "every process to end", seconds=20)
    assert "Traceback" not in user.read("stderr.log")
