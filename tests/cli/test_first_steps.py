"""What a newcomer tries in an empty folder."""

import re
import subprocess
from dataclasses import replace

from tests.support.bots import DUEL
from tests.support.examples import require
from tests.support.positions import random_record


def test_it_says_its_version(user):
    assert re.fullmatch(r"arena \d+\.\d+\.\d+\n", user.run("--version").stdout)


def test_a_dry_run_leaves_no_arena_behind(user):
    assert user.json("tournament", "greedy", "random", "--dry-run")["games"] == 200
    assert not (user.folder / "arena-data").exists()


def test_git_ignores_a_new_data_folder_of_any_name(user):
    require("git")
    assert user.run("migrate", ARENA_DATA="restored").returncode == 0
    subprocess.run(["git", "init", "--quiet"], cwd=user.folder, check=True)
    assert subprocess.run(["git", "check-ignore", "restored/arena.sqlite"], cwd=user.folder).returncode == 0


def test_a_link_warns_when_its_address_is_a_guess(user):
    assert user.run("migrate").returncode == 0
    guessed, known = user.run("setup"), user.run("setup", ARENA_PUBLIC_URL="https://arena.example/")
    assert guessed.stdout.startswith("http://127.0.0.1:8000/setup/")
    assert "ARENA_PUBLIC_URL" in guessed.stderr
    assert (known.stdout.startswith("https://arena.example/setup/"), known.stderr) == (True, "")


def test_a_seat_goes_by_a_bots_short_name_unless_two_share_it(user):
    for other, shown in (("greedy", "as seat 1 saw it"), ("bob/thrifty", "no seat is")):
        user.write("g", replace(random_record(DUEL, 1), bots=(other, "ada/thrifty")).to_json())
        result = user.run("replay", "g", "--seat", "thrifty")
        assert shown in result.stdout + result.stderr
