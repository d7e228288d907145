"""A tournament on the lowest versions that pyproject.toml admits. `make test-lowest` installs those, and runs this."""

import os

import pytest

from benchmarks.support.waiting import wait_for
from tests.support import user as user_module
from tests.support import web
from tests.support.pages import form_with
from tests.support.site import PASSWORD


@pytest.fixture(autouse=True)
def lowest_arena(monkeypatch):
    monkeypatch.setattr(user_module, "ARENA", os.environ["LOWEST_ARENA"])


def test_a_tournament_is_played_on_the_embedded_database_and_broker(user):
    assert user.json("tournament", "mybot.py", "greedy", "--deals", 2, ARENA_WORKERS="1")["games"] == 4


def test_an_uploaded_and_a_remote_bot_play_a_tournament_on_redis_and_postgresql(
    user, sandbox, redis_url, postgresql_url
):
    user.env |= {"ARENA_REDIS_URL": redis_url, "ARENA_DATABASE_URL": postgresql_url, "ARENA_WORKERS": "1"}
    dashboard = user.serve("dashboard")
    for service in (["worker"], ["scheduler"], ["gateway", "--grpc-port", 0]):
        user.start(*service)
    with web.Client(base_url=dashboard.address, follow_redirects=True) as browser:
        form = form_with("Register", browser.get("/register").text, "/register")
        landed = browser.post(form.action, data=dict(form.filled("Register", name="ada", password=PASSWORD)))
        assert (landed.status_code, landed.url.path) == (200, "/workshop")
        assert browser.get("/api/v1/openapi.json").status_code == browser.get("/metrics").status_code == 200
    assert user.run("login", dashboard.address, input=f"bob\n{PASSWORD}\n").returncode == 1
    user.run("login", dashboard.address, input=f"ada\n{PASSWORD}\n")
    assert user.json("submit", "mybot.py", "--rules", "duel")["state"] == "passed"
    wait_for(lambda: dashboard.get("/api/v1/arena")["gateway"], "the gateway")
    user.start("connect", "mybot.py", "--name", "far")
    wait_for(lambda: [bot for bot in dashboard.get("/api/v1/bots")["bots"] if bot["online"]], "the remote bot")
    played = user.json("tournament", "ada/mybot", "ada/far", "greedy", "--bots-per-account", 2, "--deals", 2)
    assert (played["games"], [standing["forfeits"] for standing in played["standings"]]) == (8, [0, 0, 0])
    assert dashboard.get("/api/v1/rankings")["games"] >= 8  # The ladder adds games of its own.
