"""An author's versions through the commands, with a running arena."""

import re
import sys
from functools import partial
from pathlib import Path

import pytest

from arena import read_records
from benchmarks.support.waiting import wait_for
from tests.support import web
from tests.support.bots import SIZED, bot_text
from tests.support.site import PASSWORD

pytestmark = pytest.mark.slow

MANUAL = Path(__file__).parents[2] / "docs/submitting.md"


@pytest.fixture
def address(user, sandbox):
    user.skip_first_tournaments()
    address = user.serve().address
    assert user.run("login", address, "--register", input=f"ada\n{PASSWORD}\n").returncode == 0
    return address


def first_note(user, bot, **env):
    user.json("match", bot, "greedy", "--deals", 1, "--out", "games.jsonl", **env)
    note = next(read_records(user.folder / "games.jsonl")).notes[0]
    (user.folder / "games.jsonl").unlink()
    return note


def test_a_version_keeps_its_values_and_message_and_plays_here_by_its_number(user, address):
    user.write("sized.py", SIZED)
    assert user.json("submit", "sized.py:depth=7", "--rules", "duel", "-m", "Look deeper")["bot"] == "ada/sized"
    again = user.run("submit", "sized.py:depth=7", "--if-changed")
    assert (again.returncode, "Nothing has changed since ada/sized version 1." in again.stderr) == (0, True)
    user.write("sized.py", bot_text(f"self.note(str(os.path.exists('{user.folder}/mybot.py')))"))
    assert user.json("submit", "sized.py", "--if-changed")["number"] == 2

    assert first_note(user, "sized@1:hoard=no") == "1.0 7 False bold"
    assert "cannot get version 3 of sized" in user.run("match", "sized@3", "greedy").stderr
    assert len(user.json("challenge", "sized", "sized@1", "--deals", 2)["standings"]) == 2
    user.json("tournament", "ada/sized@1", "ada/sized", "greedy", "--deals", 2, "--bots-per-account", 2)
    listed = r"@2 \(active\)\n +Elo \d+ .* in duel, .*\n +Its lead over @1 is [-+]\d+ Elo .*\n"
    listed += r" +@1 \(passed\): Look deeper\n +Elo \d+ .* in duel"
    wait_for(lambda: re.search(listed, user.run("status").stdout), "both versions' ratings")

    # The operator has no login, and reads the database. Only in the sandbox are the user's files out of sight.
    assert first_note(user, "sized@2") == "True"
    assert first_note(user, "ada/sized@2", XDG_CONFIG_HOME=str(user.folder / "nobody")) == "False"


def test_the_manuals_hook_submits_what_is_pushed_with_a_token_for_uploading(user, address):
    login = {"name": "ada", "password": PASSWORD, "upload_only": True}
    token = web.post(f"{address}/api/v1/login", json=login).json()["token"]
    path = f"{Path(sys.executable).parent}:{user.env['PATH']}"
    git = partial(user.git, PATH=path, ARENA_SERVER=address, ARENA_TOKEN=token, XDG_CONFIG_HOME="/nowhere")
    git("init", "--bare", "remote.git")
    git("init", "--initial-branch", "main")
    user.write(".git/hooks/pre-push", re.search(r"```sh\n(#!/bin/sh.*?)```", MANUAL.read_text(), re.DOTALL)[1]).chmod(
        0o755
    )
    for name, message in ("mybot.py", "Lay $(the) most"), ("notes.txt", "Add notes"):
        user.write("notes.txt", "")
        git("add", name)
        git("commit", "--message", message)
        user.write("mybot.py", "this was never committed")
        git("push", "remote.git", "main")
    (version,) = user.json("status")["bots"][0]["versions"]
    assert (version["state"], version["message"]) == ("passed", "Lay $(the) most")
