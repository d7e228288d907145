"""Uploads when the arena is in trouble, or in a rush."""

import os
import re
import signal
import subprocess
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from arena.settings import Settings
from arena.store.database import Store
from benchmarks.support.cluster import SETUPS, Cluster
from benchmarks.support.servers import PostgreSQL, Redis
from benchmarks.upload_rush import ACCOUNTS, rush
from tests.support import web
from tests.support.archives import zipped
from tests.support.bots import BIGGEST
from tests.support.servers import require_servers
from tests.support.site import PASSWORD, Site
from tests.support.user import ARENA

pytestmark = pytest.mark.slow


def dashboard_with_a_small(disk, bubblewrap):
    mounts = "--dev-bind", "/", "/", "--size", str(3 << 20), "--tmpfs", disk
    return [bubblewrap.bwrap, *mounts, "--die-with-parent", ARENA, "dashboard", "--port", "0"]


@pytest.mark.parametrize(
    ("full", "complaint"),
    [
        ("ARENA_DATA", "disk is full, so nothing was stored"),
        # waitress buffers a large body in TMPDIR, and drops the connection if it cannot.
        ("TMPDIR", "cannot reach the arena"),
    ],
    ids=["ARENA_DATA", "TMPDIR"],
)
def test_a_full_disk_gives_a_clear_error_and_stores_nothing(user, bubblewrap, full, complaint):
    (disk := user.folder / "disk").mkdir()
    command = dashboard_with_a_small(disk, bubblewrap)
    dashboard = subprocess.Popen(command, cwd=user.folder, env=user.env | {full: str(disk)}, stdout=subprocess.PIPE)
    user.started.append(dashboard)
    address = dashboard.stdout.readline().split()[-1].decode()
    user.run("login", address, "--register", input=f"ada\n{PASSWORD}\n")
    user.write("big.zip", zipped({"bot.py": BIGGEST, "weights": os.urandom(4 << 20)}))

    refused = user.run("submit", "big.zip")
    assert refused.returncode == 1
    assert re.fullmatch(f"error: .*{complaint}.*\n", refused.stderr), refused.stderr
    assert user.json("status")["bots"] == []

    token = web.post(f"{address}api/v1/login", json={"name": "ada", "password": PASSWORD}).json()["token"]
    small = {"files": {"file": ("big.py", BIGGEST)}, "headers": {"Authorization": f"Bearer {token}"}}
    assert web.post(f"{address}api/v1/bots", **small).json()["number"] == 1


def test_with_a_full_disk_the_health_check_fails_and_what_waits_says_why(user, bubblewrap):
    (disk := user.folder / "disk").mkdir()
    command, env = dashboard_with_a_small(disk, bubblewrap), user.env | {"ARENA_DATA": str(disk)}
    user.started.append(dashboard := subprocess.Popen(command, env=env, stdout=subprocess.PIPE))
    address, login = dashboard.stdout.readline().split()[-1].decode(), {"name": "ada", "password": PASSWORD}
    web.post(f"{address}api/v1/accounts", json=login)
    headers = {"Authorization": f"Bearer {web.post(f'{address}api/v1/login', json=login).json()['token']}"}
    web.post(f"{address}api/v1/bots", files={"file": ("mybot.py", BIGGEST)}, headers=headers)

    filler = Path(f"/proc/{psutil.Process(dashboard.pid).children()[0].pid}/root{disk}/filler")
    with pytest.raises(OSError, match="No space"):
        filler.write_bytes(bytes(3 << 20))
    health = web.get(f"{address}healthz")
    assert (health.status_code, health.json()) == (503, {"error": "the database's disk is full"})
    assert "disk is full" in web.get(f"{address}api/v1/bots/ada/mybot/versions/1", headers=headers).json()["summary"]
    filler.unlink()
    assert web.get(f"{address}healthz").status_code == 200


def test_a_database_that_dies_halfway_through_an_upload_gives_a_clear_error_and_stores_nothing(monkeypatch):
    require_servers(PostgreSQL)
    with PostgreSQL() as server, closing(Store.open(settings := Settings(database_url=server.url))) as store:
        ada = Site(settings, store).member("ada")
        with monkeypatch.context() as patch:
            # It is called when the version and its files are written, and their validation is not.
            patch.setattr(
                "arena.service.submissions.validation.new_secret", lambda: server.stop(signal.SIGQUIT) or "secret"
            )
            refusals = [ada.upload(), ada.upload()]
        assert [(r.status_code, r.json["error"]) for r in refusals] == [
            (503, "the database cannot be reached: try again shortly")
        ] * 2
        server.start()
        assert ada.api("GET", "/bots").json["bots"] == []
        assert ada.upload().json["number"] == 1


@pytest.mark.parametrize("setup", SETUPS)
def test_a_hundred_accounts_upload_at_once_during_a_tournament(setup):
    if setup == "servers":
        require_servers(Redis, PostgreSQL)
    with Cluster(setup) as cluster:
        result = rush(cluster)
    assert (result.statuses, result.stored, result.locked) == ({201: 2 * ACCOUNTS, 202: ACCOUNTS}, ACCOUNTS, 0)
