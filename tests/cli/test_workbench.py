"""`arena new`, `replay` and `debug`."""

import json
import re
import shlex
import shutil
import subprocess
import sys

import pytest

from arena import read_records
from arena.game.replay import replay_positions
from arena.hosting.archive import read_path
from arena.lab.starters import STARTERS
from tests.support.bots import DUEL, SECRET, SIZED, bot_text, seed_of
from tests.support.examples import EXAMPLES, PROGRAMS, require
from tests.support.positions import random_record
from tests.support.user import ARENA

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
    require(*PROGRAMS.get(language, []))
    said = user.run("new", "my bot", "--language", language).stdout
    if "npm install" in said:
        shutil.copytree(
            request.getfixturevalue("javascript_example") / "node_modules", user.folder / "my bot/node_modules"
        )
    if training := re.search("python (.*train.py.*)", said):
        command = [sys.executable, *shlex.split(training[1], comments=True), "--minutes", "0.001"]
        subprocess.run(command, cwd=user.folder, check=True)
    suggested = shlex.split(re.search("arena (match .*)", said)[1], comments=True)
    standings = user.json(*suggested, "--deals", 10)["standings"]
    assert {s["bot"]: s["forfeits"] for s in standings} == {"my bot": 0, "greedy": 0}


def test_every_example_is_a_starter_and_the_python_ones_test_passes(user):
    examples = {path.parent.name for path in EXAMPLES.glob("*/bot.toml")} - {"onnx"}  # That one needs a model.
    assert examples == {example for example, _ in STARTERS.values()}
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


def test_the_emitted_input_brings_a_compiled_bot_to_the_move_that_it_made(user):
    require("g++")
    user.run("new", "mine", "--language", "cpp")
    user.json("match", "mine:playouts=50", "greedy", "--deals", 1, "--seed", 1, "--out", "games.jsonl")
    record = next(read_records(user.folder / "games.jsonl"))
    own = [index for index, game in enumerate(replay_positions(record)) if not game.over and game.to_move == 0]
    lines = user.run("debug", "mine", "games.jsonl", "--move", own[9], "--emit-input").stdout
    assert json.loads(lines.splitlines()[0])["starts"][0]["params"]["playouts"] == 50

    subprocess.run(["g++", "-std=c++17", "-o", "bot", "mine/bot.cpp"], cwd=user.folder, check=True)
    replies = subprocess.run([user.folder / "bot"], input=lines, text=True, capture_output=True, check=True).stdout
    answers = [answer["move"] for line in replies.splitlines() for answer in json.loads(line).get("answers", ())]
    assert answers == [record.moves[index] for index in own[:10]]


def test_debug_gives_a_bot_the_values_that_it_had_in_the_game_unless_others_are_set(user):
    user.write("sized.py", SIZED)
    user.json("match", "sized.py:size=0.25", "greedy", "--deals", 1, "--out", "games.jsonl")
    for argument, size in ("sized.py", 0.25), ("sized.py:size=-1", -1.0):
        assert f"Its note: {size} 3 True bold" in user.run("debug", argument, "games.jsonl", "--move", 0).stdout


def test_the_details_show_the_longest_move_and_the_lowest_clock(user):
    user.write("ponderer.py", bot_text(f"if self.first and is_game(self, {seed_of(0)}): burn(1)"))
    arguments = ["match", "ponderer.py", "greedy", "--deals", 1, "--seed", SECRET, "--details"]
    standings = {standing["bot"]: standing for standing in user.json(*arguments)["standings"]}
    assert standings["ponderer"]["longest_move"] >= 0.95 > standings["greedy"]["longest_move"]
    assert standings["ponderer"]["lowest_clock"] < 4.3 < standings["greedy"]["lowest_clock"]
    assert "longest  lowest clock" in user.run("match", "mybot.py", "greedy", "--deals", 1, "--details").stdout


@pytest.mark.slow
def test_the_commands_in_a_new_bots_notes_for_agents_work_as_written_and_the_notes_are_not_uploaded(user):
    require("git")
    user.run("new", "mine")
    folder = user.folder / "mine"
    for command in ("init -q", "add mine", "commit -qm First"):
        user.git(*command.split())
    loop = re.findall(r"^arena (.*?) +# (.*)", (folder / "AGENTS.md").read_text(), re.MULTILINE)
    assert (len(loop), "AGENTS.md" in read_path(folder)) == (4, False)
    for command, remark in loop:
        few = [] if command.startswith("review") else ["--deals", "3"]
        ran = subprocess.run([ARENA, *command.split(), *few], cwd=folder, env=user.env, capture_output=True, text=True)
        assert all(f'"{key}"' in ran.stdout for key in re.findall(r"`(\w+)`", remark)), ran.stderr
        assert json.loads(ran.stdout)
