"""The image, built and run by Podman with the default profiles of a container. This needs root."""

import json
import re
import shutil
import ssl
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest

from benchmarks.support.servers import PostgreSQL, Redis, free_port
from benchmarks.support.waiting import wait_for
from tests.support import web
from tests.support.examples import require
from tests.support.pages import form_with
from tests.support.site import PASSWORD
from tests.system.test_compose import PASSWORDS, ROOT, Deployment, config

pytestmark = [pytest.mark.release, pytest.mark.timeout(1800)]

ENGINE = """
[containers]
default_ulimits = ["nofile=4096:4096", "nproc=4096:4096"]
[engine]
runtime = "runc"
cgroup_manager = "cgroupfs"
events_logger = "file"
"""


@pytest.fixture(scope="module")
def podman():
    """Run a command of Podman's. It has storage of its own, in which the image `arena` is built."""
    require("podman", "runc", "debootstrap")
    folder = Path(tempfile.mkdtemp(dir="/var/tmp"))
    (folder / "containers.conf").write_text(ENGINE)

    def run(*words):
        own = ["env", f"CONTAINERS_CONF={folder}/containers.conf", "podman", f"--root={folder}/storage"]
        done = subprocess.run([*own, f"--runroot={folder}/run", *map(str, words)], capture_output=True, text=True)
        assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
        return done.stdout

    try:
        base = re.search(r"^FROM (\S+)", (ROOT / "Dockerfile").read_text(), re.MULTILINE)[1]
        run("import", debian_with_python(folder), f"docker.io/library/{base}")
        run("build", "--network=host", "--pull=never", "--build-arg=TOOLCHAINS=g++", "--tag=arena", ROOT)
        yield run
    finally:
        run("rm", "--all", "--force", "--volumes")
        run("rmi", "--all", "--force")
        subprocess.run(["umount", folder / "storage/overlay"], capture_output=True)
        shutil.rmtree(folder)


def debian_with_python(folder):
    """It stands in for the base image, so that no registry is needed. It trusts what this machine does."""
    packages = "--include=python3-venv,python-is-python3,ca-certificates"
    subprocess.run(["debootstrap", "--variant=minbase", packages, "bookworm", folder / "base"], check=True)
    shutil.copy(ssl.get_default_verify_paths().cafile, folder / "base/etc/trusted.pem")
    (folder / "base/etc/pip.conf").write_text("[global]\ncert = /etc/trusted.pem\n")
    subprocess.run(["tar", "-C", folder / "base", "-cf", folder / "base.tar", "."], check=True)
    return folder / "base.tar"


def is_up(address):
    with suppress(web.TransportError):
        return web.get(f"{address}/healthz").is_success


def play_a_tournament(user, podman, address, container):
    """A stranger uploads a bot in Python and one in C++."""
    link = address + re.search(r"/setup/\S+", podman("exec", container, "arena", "setup"))[0]
    with web.Client(base_url=address, trust_env=False) as browser:
        form = dict(form_with("Make the account", browser.get(link).text, link).fields)
        browser.post(link, data=form | {"name": "boss", "password": PASSWORD})
        token = browser.post("/api/v1/login", json={"name": "boss", "password": PASSWORD}).json()["token"]
        user.run("login", address, "--register", input=f"ada\n{PASSWORD}\n")
        user.run("new", "compiled", "--language", "cpp")
        for bot in ("mybot.py", "compiled"):
            assert user.json("submit", bot, "--rules", "duel")["state"] == "passed"
        body = {"bots": ["ada/mybot", "ada/compiled", "greedy"], "deals": 2, "bots_per_account": 2}
        made = browser.post("/api/v1/tournaments", json=body, headers={"Authorization": f"Bearer {token}"}).json()
        wait_for(lambda: browser.get(f"/api/v1/tournaments/{made['id']}").json()["finished"], "the tournament", 300)
        standings = browser.get(f"/api/v1/tournaments/{made['id']}").json()["standings"]
    assert sorted((each["games"], each["forfeits"]) for each in standings) == [(4, 0), (4, 0), (8, 0)]


def test_one_container_with_a_port_and_a_volume_is_a_whole_arena(user, podman):
    address, options = f"http://127.0.0.1:{(port := free_port())}", ["--detach", "--volume=arena:/data"]
    podman("run", "--name=whole", f"--publish=127.0.0.1:{port}:8000", *options, "arena")
    wait_for(lambda: is_up(address), "the dashboard")
    play_a_tournament(user, podman, address, "whole")
    assert "a bot runs in landlock" in podman("exec", "whole", "arena", "doctor")
    podman("stop", "--time=120", "whole")
    assert podman("inspect", "--format={{.State.ExitCode}}", "whole").strip() == "0"
    assert "ada/mybot" in podman("run", "--rm", *options[1:], "arena", "arena", "organise", "export", "5")


def test_composes_services_play_a_tournament_in_containers_of_their_own(user, podman):
    services = json.loads(config(**PASSWORDS).stdout)["services"]
    with (
        PostgreSQL(user="arena", password=PASSWORDS["POSTGRES_PASSWORD"]) as database,
        Redis(password=PASSWORDS["REDIS_PASSWORD"]) as broker,
    ):
        ports = {"8000": free_port(), "50051": free_port(), "5432": database.port, "6379": broker.port}
        local = Deployment(user, services, ports).local

        def start(name, *options):
            service = services[name]
            options += (f"--user={service['user']}", *(f"--cap-drop={each}" for each in service["cap_drop"]))
            options += tuple(f"--security-opt={each.removesuffix(':true')}" for each in service["security_opt"])
            options += tuple(f"--env={key}={local(value)}" for key, value in service["environment"].items())
            return podman("run", "--network=host", *options, "arena", *map(local, service["command"])).strip()

        start("migrate")
        names = ("dashboard", "gateway", "scheduler", "worker", "worker")
        running = [start(name, "--detach", "--uts=private", f"--hostname=host{n}") for n, name in enumerate(names)]
        address = f"http://127.0.0.1:{ports['8000']}"
        wait_for(lambda: is_up(address), "the dashboard")
        play_a_tournament(user, podman, address, running[0])
        assert web.get(f"{address}/api/v1/arena").json()["workers"] == 2
        podman("stop", "--time=120", *running)


def test_systemd_accepts_the_unit_for_an_ordinary_user(tmp_path):
    require("systemd-analyze")
    (tmp_path / "arena").mkdir()
    (tmp_path / "arena/.venv").symlink_to(ROOT / ".venv")
    verify = [shutil.which("systemd-analyze"), "--user", "verify", ROOT / "docs/arena.service"]
    # The machine's other units make their sockets' paths from this folder, and a test's own is too long for that.
    with tempfile.TemporaryDirectory(dir="/tmp") as short:
        env = {"HOME": str(tmp_path), "XDG_RUNTIME_DIR": short}
        checked = subprocess.run(verify, env=env, capture_output=True, text=True)
    assert (checked.returncode, checked.stderr) == (0, "")
