"""The package as it is published, in an environment of its own and away from the checkout."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from urllib.parse import urljoin

import pytest

from arena.lab.starters import STARTERS, first_text
from benchmarks.support.waiting import wait_for
from tests.support import user as users
from tests.support import web
from tests.support.examples import require

ROOT = Path(__file__).parents[2]

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]


@pytest.fixture
def installed(user, monkeypatch):
    """Only with the dependencies that the wheel itself names."""
    uv = [sys.executable, "-m", "uv", "--quiet", "--system-certs"]
    subprocess.run([*uv, "build", "--wheel", "--python", sys.executable, "--out-dir", user.folder, ROOT], check=True)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", user.folder / "venv"], check=True)
    wheel, pins = *user.folder.glob("*.whl"), ROOT / "requirements/run.txt"
    subprocess.run([*uv, "pip", "install", "--python", user.folder / "venv/bin/python", wheel, "-c", pins], check=True)
    user.env.pop("PYTHONDONTWRITEBYTECODE", None)  # uv compiles nothing, so the first import of each module must.
    monkeypatch.setattr(users, "ARENA", str(user.folder / "venv/bin/arena"))


def assert_that_the_workshop_plays_a_trial(arena):
    account = {"name": "ada", "password": "correct horse"}
    arena.post("/api/v1/accounts", json=account).raise_for_status()
    login = arena.post("/api/v1/login", json=account)
    arena.headers["Authorization"] = f"Bearer {login.json()['token']}"
    asked = arena.post("/api/v1/trials", json={"source": first_text("python"), "opponent": "greedy", "deals": 2})
    path = f"/api/v1/trials/{asked.json()['id']}"
    trial = wait_for(lambda: (found := arena.get(path).json())["finished"] and found, "the trial")
    assert (trial["games"], trial["fault"]) == (4, None)


def test_pip_installs_from_git_on_a_machine_without_a_compiler(user, sandbox, monkeypatch):
    require("git")
    repository = user.folder / "repository"
    listed = subprocess.check_output(["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"], cwd=ROOT)
    for name in filter(lambda name: (ROOT / name).is_file(), os.fsdecode(listed).split("\0")):
        user.write(f"repository/{name}", (ROOT / name).read_bytes())
    for arguments in (["init"], ["add", "."], ["commit", "--message", "All"]):
        user.git("-C", repository, *arguments)
    (programs := user.folder / "programs").mkdir()
    for name in ("git", "git-upload-pack"):
        (programs / name).symlink_to(shutil.which(name))

    subprocess.run([sys.executable, "-m", "venv", user.folder / "venv"], check=True)
    env = {name: value for name, value in user.env.items() if name != "CXX"} | {"PATH": str(programs)}
    install = [user.folder / "venv/bin/pip", "install", "--quiet", "--no-deps", f"git+{repository.as_uri()}"]
    subprocess.run(install, env=env, check=True)
    # The dependencies are lent from this environment. The test below checks that the package names them all.
    (packages,) = user.folder.glob("venv/lib/python*/site-packages")
    (packages / "lent.pth").write_text(sysconfig.get_path("purelib"))
    (library,) = packages.glob("arena/native/*.so")
    assert b"libstdc++" not in library.read_bytes()

    arguments = ["match", "counter", "rusher", "--deals", 20, "--seed", 1, "--out"]
    user.json(*arguments, "usual.jsonl")
    monkeypatch.setattr(users, "ARENA", str(user.folder / "venv/bin/arena"))
    user.json(*arguments, "installed.jsonl")
    assert user.read("installed.jsonl") == user.read("usual.jsonl")
    user.skip_first_tournaments()
    with web.Client(base_url=user.serve().address) as arena:
        assert_that_the_workshop_plays_a_trial(arena)


def test_the_installed_wheel_runs_a_tournament_and_serves_pages_with_their_assets(installed, user, sandbox):
    assert user.run("new", "starter").returncode == 0
    assert all(user.run("new", language, "--language", language).returncode == 0 for language in STARTERS)
    assert user.run("check", "starter", "--rules", "duel").stderr == ""
    standings = user.json("tournament", "starter", "greedy", "random", "--deals", 2)["standings"]
    assert [(s["games"], s["forfeits"]) for s in standings] == [(8, 0)] * 3

    user.keep_the_ladders_off()
    waiting, seen = ["/", "/rankings", "/tournaments/1", "/games/1/0/0", "/bots/greedy", "/play", "/watch"], set()
    waiting += ["/workshop", "/manual/bots", "/workshop/starters/cpp.zip"]
    with web.Client(base_url=user.serve().address) as browser:
        while waiting:
            seen.add(path := waiting.pop())
            answer = browser.get(path)
            assert answer.status_code == 200, path
            assets = re.findall(r'(?:src|href)="(/static/[^"]+|/chart\.js|/editor/[^"]+)', answer.text)
            modules = [urljoin(path, name) for name in re.findall(r'from "(\.\.?/[\w.]+)"', answer.text)]
            waiting += {*assets, *modules} - seen
        assert "アブルクセンの遊び方" in browser.get("/rules?lang=ja").text
        assert_that_the_workshop_plays_a_trial(browser)
    assert {"/static/arena.css", "/static/table.js", "/static/icon.svg", "/chart.js", "/editor/ace.js"} <= seen
