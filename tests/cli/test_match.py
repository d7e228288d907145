import json
import os
import pty
import subprocess
from contextlib import suppress

from tests.support.bots import BIGGEST, bot_text
from tests.support.user import ARENA


def test_the_six_line_bot_gets_a_table_with_elo_and_its_interval(user):
    result = user.run("match", "mybot.py", "greedy", "--deals", 20, "--seed", 1)
    assert result.returncode == 0
    title, _, header, first, second, *_ = result.stdout.splitlines()
    assert (title, header.split()) == (
        "duel: 40 games",
        ["#", "bot", "Elo", "95%", "interval", "above", "next", "games", "forfeits"],
    )
    assert (first.split()[:3], second.split()[1]) == (["1", "greedy", "1500"], "mybot")
    assert sorted(os.listdir(user.folder)) == ["mybot.py"]


def test_json_is_one_object_and_the_records_verify_and_rate_the_same(user):
    bots = ["greedy", "mybot.py", "greedy", "counter", "baiter"]
    report = user.json("match", *bots, "--option", "jokers13", "--deals", 2, "--out", "games.jsonl")
    assert report["games"] == 10
    assert {s["bot"] for s in report["standings"]} == {"greedy", "mybot", "greedy#2", "counter", "baiter"}
    statistics = {
        "comparable",
        "chance_best",
        "best_place",
        "worst_place",
        "above_next",
        "win_rate",
        "win_rate_by_seat",
        "mean_score",
        "fault_rate",
    }
    assert set(report["standings"][0]) == {"bot", "elo", "low", "high", "games", "forfeits", *statistics}
    assert report["standings"] == sorted(report["standings"], key=lambda s: -s["elo"])
    record = json.loads(user.read("games.jsonl").splitlines()[0])
    assert (record["rules"], record["options"], record["players"], record["faults"]) == ("classic", ["jokers13"], 5, [])
    assert user.run("verify", "games.jsonl").stdout == "10 records: 10 finished\n"
    assert user.json("rate", "games.jsonl") == {key: report[key] for key in ("games", "standings", "head_to_head")}


def test_faults_are_explained_and_do_not_change_the_exit_status(user):
    user.write("clumsy.py", bot_text("print('thinking'); return 'draw deck'"))
    result = user.run("match", "clumsy.py", "greedy", "--deals", 2, "--json")
    assert result.returncode == 0
    assert json.loads(result.stdout)["standings"][1]["forfeits"] == 4
    assert 'clumsy forfeited game 1 at move 0: "draw deck" is illegal, seat 0 must play a set' in result.stderr
    assert "    thinking" in result.stderr
    assert "4 faults (4 illegal)" in result.stderr


def test_bot_files_work_as_people_save_and_name_them(user):
    user.write("my bots/Zoë [v2].py", "\ufeff" + BIGGEST.replace("\n", "\r\n"))
    user.write("my bots/helper.py", "import random\nPICK = random.Random(1).choice")
    user.write("my bots/modular.py", bot_text("return helper.PICK(view.legal)", "import helper"))
    user.write("random.py", BIGGEST)
    report = user.json("match", "my bots/Zoë [v2].py", "my bots/modular.py", "random.py", "random", "--deals", 1)
    assert {s["bot"]: s["forfeits"] for s in report["standings"]} == dict.fromkeys(
        ["Zoë [v2]", "modular", "random#2", "random"], 0
    )


def test_a_terminal_gets_a_progress_bar(user):
    ours, theirs = pty.openpty()
    command = [ARENA, "match", "random", "greedy", "--deals", "5"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=theirs, env=user.env | {"TERM": "xterm"}):
        os.close(theirs)
        shown = b""
        with open(ours, "rb", buffering=0) as terminal, suppress(OSError):
            while chunk := terminal.read(4096):
                shown += chunk
    assert "━" in shown.decode()
    assert b"/10" in shown


def test_details_show_the_time_that_a_bot_takes_and_its_head_to_head_results(user):
    user.write("slow.py", bot_text("burn(0.005)"))
    report = user.json("match", "slow.py", "greedy", "--deals", 2, "--clock", "none", "--details")
    times = {s["bot"]: s["seconds_per_move"] for s in report["standings"]}
    assert times["slow"] > 0.004  # CPU time, which a busy machine does not change.
    assert times["greedy"] < times["slow"]
    assert sum(met["wins"] for met in report["head_to_head"]) == 4
    assert "from seat 1" in user.run("match", "mybot.py", "greedy", "--deals", 2, "--details").stdout
