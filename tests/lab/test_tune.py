"""`arena tune`, as a command."""

import json
import os
import re
import signal
from pathlib import Path

import pytest

from benchmarks.support.waiting import wait_for
from tests.support.bots import SIZED
from tests.support.examples import require

pytestmark = pytest.mark.slow

FIVE_PARAMS = Path(__file__).parents[1] / "data/bots/five_params.py"
POOR = SIZED.replace("Param(1.0,", "Param(-0.5,")


def test_it_improves_poor_defaults_and_writes_them_without_playing_again(user):
    user.write("five.py", FIVE_PARAMS.read_text())
    command = ["tune", "five.py:reclaim_from=5", "--against", "greedy", "--games", 3000, "--seed", 1]
    found = user.json(*command)
    assert (found["verdict"], found["low"] > 100, found["games"] <= 3000) == ("better", True, True)
    assert list(found["params"]) == ["reclaim_from", "size", "snatch", "joker", "high_first"]
    assert (user.read("five.py"), user.processes()) == (FIVE_PARAMS.read_text(), [])

    written = user.run(*command, "--write")
    assert f"last run, after {found['games']:,} games" in written.stderr
    assert "The tuned values are better than the defaults." in written.stdout
    assert all(f"{name} = Param({value!r}," in user.read("five.py") for name, value in found["params"].items())


@pytest.mark.parametrize(
    "code",
    [SIZED, SIZED.replace("return max", "return self.rng.choice(view.legal) if self.noise() else max")],
    ids=["unused", "only noise"],
)
def test_on_parameters_that_do_nothing_it_claims_no_gain_and_writes_nothing(user, code):
    code += "\n    def noise(self):\n        return [self.rng.random() for _ in range(self.depth)][-1] < 0.2\n"
    user.write("idle.py", code)
    found = user.json("tune", "idle.py:size=1", "--against", "random", "--games", 1000, "--seed", 1, "--write")
    assert (found["verdict"], found["written"], user.read("idle.py")) == ("not-better", [], code)


def test_after_ctrl_c_it_goes_on_to_the_result_of_an_undisturbed_run_on_any_number_of_cores(user):
    user.write("poor.py", POOR)
    command = ["tune", "poor.py", "--against", "greedy", "--games", 1500, "--seed", 1]
    running = user.start(*command)
    (saved,) = wait_for(lambda: list(user.folder.glob("cache/arena/tune-*.json")), "the first generation")
    os.killpg(running.pid, signal.SIGINT)
    assert running.wait(20) != 0
    wait_for(lambda: not user.processes(), "every process to end", seconds=20)
    assert "The same command goes on from here." in user.read("stderr.log")
    assert json.loads(saved.read_text())["test"] == []

    resumed = user.run(*command, "--json")
    assert "Going on with this command's last run" in resumed.stderr
    assert json.loads(resumed.stdout) == user.json(*command, "--restart", ARENA_WORKERS="1")


def test_a_bot_that_always_loses_does_not_learn_to_crash_and_a_fault_names_its_values(user):
    user.write("fragile.py", POOR.replace("        return max", "        assert self.depth < 5\n        return max"))
    result = user.run("tune", "fragile.py:size=-1", "--against", "greedy", "--games", 400, "--seed", 1, "--json")
    found = json.loads(result.stdout)
    assert (found["params"]["depth"] < 5, found["forfeits"]) == (True, 0)
    assert (bool(re.search("It played with .*depth=[5-8]", result.stderr)), "--out" in result.stderr) == (True, False)


def test_a_change_to_a_module_beside_the_bot_begins_a_new_run_and_forfeits_are_reported(user):
    user.write("poor.py", "import helper\n" + POOR.replace("return max", "return helper.choose"))
    user.write("helper.py", "choose = max")
    command = ["tune", "poor.py", "--against", "greedy", "--games", 40]
    assert user.json(*command)["forfeits"] == 0
    user.write("helper.py", "choose = None  # It fails now.")
    assert "With the tuned values, the bot forfeited 4 of them." in user.run(*command).stdout


def test_it_tunes_a_bot_in_another_language_at_three_seats(user):
    require("rustc")
    user.run("new", "mine", "--language", "rust")
    found = user.json("tune", "mine", "--against", "greedy", "--players", 3, "--games", 900, "--seed", 1)
    assert (found["defaults"], found["players"], found["identical"]) == ({"joker_cost": 3}, 3, False)
    assert 0 <= found["params"]["joker_cost"] <= 6


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["mybot.py"], "has no parameter to search"),
        (["poor.py:size=1,depth=1,hoard=no,style=bold"], "parameters are held"),
        (["poor.py", "--games", 10], "--games must be at least 48"),
        (["poor.py", *["--against", "greedy"] * 21], "at most 20 opponents"),
        (["heir.py", "--write"], "--write needs exactly one line like `size = Param(...)`"),
    ],
)
def test_what_cannot_work_is_refused_before_any_game(user, arguments, cause):
    user.write("poor.py", POOR)
    user.write("heir.py", "import poor\n\nclass Heir(poor.Sized):\n    pass\n")
    result = user.run("tune", *arguments)
    assert (result.returncode, cause in result.stderr, list(user.folder.glob("cache/arena/*"))) == (2, True, [])


def test_into_a_file_it_says_before_the_search_that_a_slow_bot_will_take_hours(user):
    user.write("slow.py", "import time\n" + SIZED.replace("return max", "return time.sleep(0.01) or max"))
    user.start("tune", "slow.py", "--against", "greedy", "--games", 1_000_000)
    warning = re.compile(r"This will take about \d+ (?:hours|days).*\n(.*)\n")
    said = wait_for(lambda: warning.search(user.read("stderr.log")), "an estimate")
    assert re.match(r"0 of 1,000,000 games, about \d+ \w+ left, best so far size=", said[1])
