"""The package as it is published, in an environment of its own and away from the checkout."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import user as users
from tests.support import web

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


def test_the_installed_wheel_runs_a_tournament_and_serves_pages_with_their_assets(installed, user, sandbox):
    assert user.run("new", "starter").returncode == 0
    assert user.run("check", "starter", "--rules", "duel").stderr == ""
    standings = user.json("tournament", "starter", "greedy", "random", "--deals", 2)["standings"]
    assert [(s["games"], s["forfeits"]) for s in standings] == [(8, 0)] * 3

    waiting, seen = ["/", "/rankings", "/tournaments/1", "/games/1/0/0", "/bots/greedy", "/play", "/watch"], set()
    with web.Client(base_url=user.serve("dashboard").address) as browser:
        while waiting:
            seen.add(path := waiting.pop())
            answer = browser.get(path)
            assert answer.status_code == 200, path
            assets = re.findall(r'(?:src|href)="(/static/[^"]+|/chart\.js)', answer.text)
            modules = [f"/static/{name}" for name in re.findall(r'from "\./([\w.]+)"', answer.text)]
            waiting += {*assets, *modules} - seen
    assert {"/static/arena.css", "/static/table.js", "/static/icon.svg", "/chart.js"} <= seen
