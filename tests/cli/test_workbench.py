"""`arena new`, `replay` and `debug`."""

import json
import re
import shlex
import shutil
import subprocess
import sys

import pytest

from arena.lab.new_bot import STARTERS
from tests.support.bots import DUEL, bot_text
from tests.support.examples import EXAMPLES, require
from tests.support.positions import random_record

pytestmark = pytest.mark.slow

MOODY = """\
from arena import Bot

class Moody(Bot):
    def __init__(self):
        self.rolls = []

    def choose(self, view):
        self.rolls.append(self.rng.randrange(1000))
        print("thinking")
        self.note(f"rolled {self.rolls[-1]}")
        if len(self.rolls) == 4:
            raise KeyError(self.rolls)
        return self.rng.choice(view.legal)
"""


@pytest.mark.parametrize("language", STARTERS)
def test_a_new_bot_plays_a_match_without_faults_by_the_command_that_it_suggests(user, language, request):
    require(*{"python": [], "cpp": ["g++"]}.get(language, ["node"]))
    said = user.run("new", "my bot", "--language", language).stdout
    if "npm install" in said:
        shutil.copytree(
            request.getfixturevalue("javascript_example") / "node_modules", user.folder / "my bot/node_modules"
        )
    suggested = shlex.split(re.search("arena (match .*)", said)[1], comments=True)
    assert {s["bot"]: s["forfeits"] for s in user.json(*suggested)["standings"]} == {"my bot": 0, "greedy": 0}


def test_every_example_is_a_starter_and_the_python_ones_test_passes(user):
    assert {path.parent.name for path in EXAMPLES.glob("*/bot.toml")} == {example for example, _ in STARTERS.values()}
    user.run("new", "mine")
    assert (
        b"1 passed"
        in subprocess.run([sys.executable, "-m", "pytest"], cwd=user.folder / "mine", capture_output=True).stdout
    )
    user.run("new", "lone.py")
    assert user.read("lone.py") == user.read("mine/bot.py")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["new", "mybot.py"], "exists already"),
        (["new", "."], "exists already"),
        (["new", "greedy"], "is a house bot"),
        (["new", "x", "--language", "cobol"], "choose from python"),
        (["new", "mybot.py/inside"], "cannot write"),
        (["replay", "games.jsonl", "--game", 4], "holds 3 games"),
        (["replay", "games.jsonl", "--game", 3], "line 4 of games.jsonl is no record"),
        (["replay", "games.jsonl", "--seat", "c"], 'give 0 to 1, or "a" or "b"'),
        (["replay", "games.jsonl", "--move", 9999], "no move 9999"),
        (["replay", "none.jsonl"], "cannot read none.jsonl"),
        (["debug", "mybot.py", "games.jsonl"], "say which decision with --move"),
        (["debug", "mybot.py", "games.jsonl", "--game", 2, "--move", 3], "goes wrong at move 1"),
        (["debug", EXAMPLES / "cpp", "games.jsonl", "--move", 0], "cannot run in this process"),
    ],
)
def test_bad_input_names_its_cause(user, arguments, cause):
    line = random_record(DUEL, 1, bots=("a", "b")).to_json()
    broken = json.loads(line)
    broken["moves"][1] = "play 99"
    user.write("games.jsonl", f"\ufeff{line}\r\n# a comment\r\n{json.dumps(broken)}\r\n{{\r\n")
    result = user.run(*arguments)
    assert (result.returncode, cause in result.stderr, "Traceback" in result.stderr) == (2, True, False), result.stderr


def test_a_fault_gives_the_commands_that_show_it_and_repeat_it_with_the_same_random_numbers(user):
    user.write("it's moody.py", MOODY)
    said = user.run("match", "it's moody.py", "greedy", "--deals", 1).stderr
    error = re.search(r"KeyError: \[.*\]", said)[0]
    replayed, debugged = (user.run(*shlex.split(command)) for command in re.findall("it with: arena (.*)", said))
    assert (error in replayed.stdout, "A stand-in plays" in replayed.stdout) == (True, True)
    assert (debugged.returncode, error in debugged.stderr, debugged.stdout.count("thinking")) == (1, True, 1)
    assert "does not repeat" not in debugged.stdout


def test_a_breakpoint_stops_at_that_decision_alone_in_the_authors_own_file(user):
    user.write("folder/bot.toml", 'run = "main.py"')
    user.write("folder/data.txt", "beside it")
    user.write("folder/main.py", MOODY)
    assert "arena debug folder " in user.run("check", "folder").stdout
    (saved,) = user.folder.glob("cache/arena/fault-*.jsonl")
    user.write("folder/main.py", MOODY.replace('print("thinking")', "breakpoint()").replace("== 4", "== 99"))
    result = user.run("debug", "folder", saved, input="p len(self.rolls), open('data.txt').read()\nc\n")
    assert (result.returncode, result.stdout.count("(Pdb)")) == (0, 2)
    assert all(
        text in result.stdout for text in ("(4, 'beside it')", f"{user.folder}/folder/main.py", "by the stand-in")
    )
    other = user.run("debug", "greedy", saved, "--pdb", input="q\n")
    assert ("does not repeat the game" in other.stdout, "(Pdb)" in other.stdout, other.stderr) == (True, True, "")


def test_an_illegal_answer_is_explained(user):
    user.write("games.jsonl", random_record(DUEL, 1).to_json())
    user.write("clumsy.py", bot_text("return 'take'"))
    result = user.run("debug", "clumsy.py", "games.jsonl", "--move", 0)
    assert (result.returncode, result.stderr) == (
        1,
        'That would be a fault: "take" is illegal, seat 0 must play a set\n',
    )


def test_a_seat_sees_its_own_cards_and_notes_and_no_others(user):
    user.write(
        "noter.py",
        bot_text(
            "self.note(f'\\x1b[2Jseat {view.seat} thinks')\n"
            "if view.phase == 'draw': return 'draw deck' if view.deck_size else view.legal[0]"
        ),
    )
    user.json(
        "match",
        "noter.py",
        "noter.py",
        "--rules",
        "classic",
        "--option",
        "free-draw",
        "--deals",
        1,
        "--seed",
        1,
        "--out",
        "g",
    )
    record = json.loads(user.read("g").splitlines()[0])
    open_cards, seated = (user.run("replay", "g", *flags).stdout for flags in ([], ["--seat", 1]))
    assert len(re.findall(r"(?m)^ *\d+  noter", open_cards)) == len(record["moves"])
    assert all(f"{score} points" in open_cards for score in record["scores"])
    assert ("seat 0 thinks" in open_cards, "?" in open_cards, "\x1b" in open_cards) == (True, False, False)
    assert ("seat 0 thinks" in seated, "seat 1 thinks" in seated) == (False, True)
    assert f"hand     {' '.join('?' * 13)}\n" in seated
    assert set(re.findall(r"noter draws (.*) from the deck", seated)) == {"a card"}
    stepped = user.run("replay", "g", "--step", input="\n7\nb\nq\n").stdout
    assert re.findall(r"(?m)^ *(\d+)  noter", stepped) == ["0", "1", "7", "6"]


def test_debug_goes_to_the_bots_own_fault_and_a_note_survives_an_error(user):
    user.write("moody.py", MOODY)
    user.write("early.py", bot_text("1 / 0"))
    user.json("match", "early.py", "moody.py", "--deals", 1, "--seed", 1, "--out", "games.jsonl")
    assert "KeyError" in user.run("debug", "moody.py", "games.jsonl").stderr
    record = json.loads(user.read("games.jsonl").splitlines()[0])
    assert record["notes"][-1]["move"] == record["faults"][-1]["move"]
