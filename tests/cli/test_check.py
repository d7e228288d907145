"""`arena check`, and bots that are folders or zips."""

import pytest

from tests.support.archives import zipped
from tests.support.bots import BIGGEST, bot_text
from tests.support.examples import EXAMPLES, PROGRAMS, require

pytestmark = pytest.mark.slow


@pytest.fixture(params=["python", "javascript", "cpp", "rust", "java"])
def example(request):
    require(*PROGRAMS.get(request.param, []))
    return request.getfixturevalue("javascript_example") if request.param == "javascript" else EXAMPLES / request.param


def test_every_example_passes_in_the_sandbox_and_beats_random(user, sandbox, example):
    checked = user.run("check", example)
    assert (checked.returncode, checked.stderr) == (0, ""), checked.stdout
    assert f"{example.name}-example passed." in checked.stdout
    best, _ = user.json("match", example, "random", "--deals", 20, "--seed", 1)["standings"]
    assert (best["bot"], best["forfeits"]) == (f"{example.name}-example", 0)


def test_a_zip_from_windows_with_a_script_a_helper_and_data_runs(user, sandbox):
    files = {
        "bot\\bot.toml": '\ufeffrun = "./start"\r\nbuild = "sh make.sh"\r\n',
        "bot\\start": "#!/bin/sh\r\nexec python -m arena.sdk main.py\r\n",
        "bot\\make.sh": "echo built > made.txt\r\n",
        "bot\\main.py": "\ufeff" + bot_text(on_import="import hélper; open('data/é.txt'); open('made.txt')"),
        "bot\\hélper.py": "",
        "bot\\data\\é.txt": "",
    }
    user.write("Zoë.zip", zipped(files))
    result = user.run("check", "Zoë.zip", "--rules", "duel")
    assert result.stdout == "Zoë passed. It played 6 games without a fault, and enters duel.\n"


@pytest.mark.parametrize(
    ("files", "shown"),
    [
        ({"bot.toml": "run = 'x'\nbuild = 'echo oops; false'"}, ["failed to build", "The build log:\n    oops"]),
        ({"bot.py": "def f(:"}, ["could not start", "SyntaxError"]),
        (
            {"bot.py": bot_text("print('hm'); assert view.rules.players < 4")},
            ["(classic, 4 seats) at move", "AssertionError", "The position:", "legal ", "Its last output:\n    hm"],
        ),
        ({"bot.py": bot_text("if 'free-draw' in view.rules.options: return 'take'")}, ['"take" is illegal']),
        ({"bot.py": bot_text("view.phase == 'draw' and os._exit(7)")}, ["the bot exited with status 7.", "phase draw"]),
        ({"bot.py": "import helper"}, ["No module named 'helper'", "need a folder with a bot.toml"]),
        ({"bot.toml": 'run = "cat hello"', "hello": '{"hello": {}}'}, ['needs protocol = "stdio"']),
    ],
    ids=["build", "start", "error", "option", "crash", "module", "protocol"],
)
def test_a_failure_shows_the_log_or_the_fault_with_its_position(user, files, shown):
    for path, text in files.items():
        user.write(f"bad/{path}", text)
    result = user.run("check", "bad")
    assert result.returncode == 1
    assert [text for text in shown if text not in result.stdout] == [], result.stdout


def test_without_a_sandbox_the_check_still_runs_and_says_so(user):
    result = user.run("check", "mybot.py", "--rules", "duel", ARENA_SANDBOX="bubblewrap", ARENA_BWRAP="no-such-bwrap")
    assert result.returncode == 0
    assert "Testing without a sandbox" in result.stderr


def test_a_tournament_stores_a_folder_with_what_its_build_made(user):
    user.write("folder/bot.toml", "run = 'made.py'\nbuild = 'cp template made.py'")
    user.write("folder/template", BIGGEST)
    standings = user.json("tournament", "folder", "greedy", "--deals", 2)["standings"]
    assert {s["bot"]: s["forfeits"] for s in standings} == {"folder": 0, "greedy": 0}
    assert not (user.folder / "folder/made.py").exists()
