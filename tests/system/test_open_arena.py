"""From a stranger's file to the rankings, through the commands and a real `arena up`."""

import json
import signal
import stat

import pytest

from benchmarks.support.waiting import wait_for
from tests.support import web
from tests.support.bots import bot_text
from tests.support.examples import EXAMPLES, require
from tests.support.pages import form_with
from tests.support.site import PASSWORD

pytestmark = pytest.mark.slow


def become_organiser(arena):
    link = arena.stdout.readline().split()[-1]
    with web.Client(base_url=arena.address) as browser:
        form = form_with("Make the account", browser.get(link).text, link)
        fields = dict(form.filled("Make the account", name="boss", password=PASSWORD))
        assert browser.post(link, data=fields).status_code == 302
        return browser.post("/api/v1/login", json={"name": "boss", "password": PASSWORD}).json()["token"]


def register(user, arena, name):
    home = {"XDG_CONFIG_HOME": str(user.folder / name)}
    result = user.run("login", f"{arena.address}/submit", "--register", input=f"{name}\n{PASSWORD}\n", **home)
    assert f"as {name}" in result.stdout, result.stderr
    return home


def test_register_upload_build_validate_play_with_a_remote_bot_and_be_ranked(user, sandbox):
    require("g++")
    user.skip_first_tournaments()
    arena = user.serve()
    boss = {"Authorization": f"Bearer {become_organiser(arena)}"}
    ada, bob, eve = (register(user, arena, name) for name in ("ada", "bob", "eve"))
    assert stat.S_IMODE((user.folder / "ada/arena/logins.json").stat().st_mode) == 0o600

    passed = user.run("submit", EXAMPLES / "cpp", "--name", "fast", "--rules", "duel", **ada)
    assert (passed.returncode, passed.stdout.split(" It ")[0]) == (0, "ada/fast version 1 passed.")
    user.write("fast.py", bot_text("print('thinking'); 1 / 0"))
    failed = user.run("submit", "fast.py", **ada)
    assert failed.returncode == 1
    assert all(text in failed.stdout for text in ("ZeroDivision", "The position", "thinking", "Version 1 stays active"))
    assert "ada/fast: version 1 is active; version 2: failed" in user.run("status", **ada).stdout
    assert "ZeroDivision" in user.run("status", "fast", **ada).stdout
    user.write("weights.py", "")
    user.write("fast.py", "import weights")
    assert '"weights.py" lies beside the bot' in user.run("submit", "fast.py", **ada).stdout
    assert "only for the bot's owner" in user.run("status", "ada/fast", **eve).stderr

    # It behaves in validation, where the clock is another, and then goes for the database.
    database = str(user.folder / "arena-data/arena.sqlite")
    user.write("spy.py", bot_text(f"view.time_left > 5 and open({database!r})"))
    assert user.json("submit", "spy.py", "--rules", "duel", **eve)["state"] == "passed"

    remote = user.start("connect", "mybot.py", **bob)
    assert "bob/mybot is online" in remote.stdout.readline()
    wait_for(lambda: "remote, online" in web.get(f"{arena.address}/bots").text, "the page to show it")
    bots = ["ada/fast", "bob/mybot", "eve/spy", "greedy"]
    started = web.post(
        f"{arena.address}/api/v1/tournaments", headers=boss, json={"bots": bots, "deals": 3, "clock": "9+1"}
    )
    wait_for(lambda: arena.get(f"/api/v1/tournaments/{started.json()['id']}")["finished"], "the tournament")

    standings = {s["bot"]: s for s in arena.get("/api/v1/rankings?rules=duel&players=2&clock=9%2B1")["standings"]}
    assert {bot: (s["games"], s["forfeits"]) for bot, s in standings.items()} == dict.fromkeys(bots, (18, 0)) | {
        "eve/spy": (18, 18)
    }
    assert (standings["ada/fast"]["version"], standings["bob/mybot"]["online"]) == (1, True)

    again = user.run("tournament", "ada/fast", "bob/mybot", "mybot.py", "--deals", 1, "--json")
    assert {s["bot"] for s in json.loads(again.stdout)["standings"]} == {"ada/fast", "bob/mybot", "mybot"}
    duel = user.json("challenge", "fast", "bob/mybot", "--deals", 2, **ada)
    assert {s["bot"]: s["games"] for s in duel["standings"]} == {"ada/fast": 4, "bob/mybot": 4}
    remote.send_signal(signal.SIGINT)
    assert remote.wait() == 0
    wait_for(lambda: "remote, offline" in user.run("status", **bob).stdout, "the bot to be offline")
    assert user.read("stderr.log") == ""


def test_without_a_sandbox_the_organiser_is_told_what_to_install_and_an_author_is_not(user):
    user.skip_first_tournaments()
    arena = user.serve(ARENA_SANDBOX="bubblewrap", ARENA_BWRAP="no-such-bwrap")
    ada = register(user, arena, "ada")
    result = user.run("submit", "mybot.py", **ada)
    assert result.returncode == 1
    assert ("Tell the organiser" in result.stdout, "install" in result.stdout) == (True, False)
    assert "install bubblewrap" in user.read("stderr.log")
    wrong = user.run("login", arena.address, "--name", "ada", input="wrong password\n")
    assert (wrong.returncode, wrong.stderr) == (1, "error: the name or the password is wrong\n")
    assert "not logged in" in user.run("status", "--server", arena.address).stderr


def test_without_bubblewrap_an_upload_is_validated_under_landlock(user):
    user.skip_first_tournaments()
    arena = user.serve(ARENA_BWRAP="no-such-bwrap")
    result = user.run("submit", "mybot.py", "--rules", "duel", **register(user, arena, "ada"))
    assert (result.returncode, "passed" in result.stdout) == (0, True), result.stdout
    assert "a bot runs in landlock" in user.run("doctor", ARENA_BWRAP="no-such-bwrap").stdout
