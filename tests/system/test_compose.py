"""docker-compose.yml as Compose reads it, and its services as plain processes behind the manual's nginx."""

import json
import os
import re
import secrets
import ssl
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import trustme

from arena.settings import Settings
from benchmarks.support.servers import PostgreSQL, Redis, free_port
from benchmarks.support.waiting import wait_for
from tests.support import web
from tests.support.examples import require
from tests.support.pages import form_with
from tests.support.servers import require_servers
from tests.support.site import PASSWORD

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs/deploying.md").read_text()
PASSWORDS = {"POSTGRES_PASSWORD": secrets.token_hex(8), "REDIS_PASSWORD": secrets.token_hex(8)}


def config(**env):
    require("docker-compose")
    command = ["docker-compose", "--env-file", os.devnull, "config", "--format", "json"]
    return subprocess.run(command, cwd=ROOT, env={"PATH": os.environ["PATH"], **env}, capture_output=True, text=True)


def test_it_has_no_secret_of_its_own():
    for missing in PASSWORDS:
        result = config(**PASSWORDS | {missing: ""})
        assert (result.returncode != 0, missing in result.stderr) == (True, True)


def test_only_the_front_is_published_and_nobody_is_root_or_has_a_relaxed_profile():
    services = json.loads(config(**PASSWORDS).stdout)["services"]

    def those(condition):
        return {name for name, service in services.items() if condition(service)}

    assert those(lambda s: s.get("ports")) == {"dashboard", "gateway"}
    assert those(lambda s: s["user"] in ("root", "0") or s["cap_drop"] != ["ALL"] or s.get("privileged")) == set()
    assert those(lambda s: "unconfined" in str(s["security_opt"])) == set()
    assert those(lambda s: "healthcheck" not in s) == {"migrate"}
    assert those(lambda s: s.get("volumes")) == {"postgres", "redis", "migrate"}
    assert those(lambda s: "container_name" in s or "max-size" not in s["logging"]["options"]) == set()
    assert set(services["worker"]["environment"]) <= {f"ARENA_{name.upper()}" for name in Settings.model_fields}


class Deployment:
    """The file's services, with loopback ports in place of its hosts."""

    def __init__(self, user, services, ports):
        self.user, self.services, self.ports = user, services, ports

    def local(self, text):
        text = re.sub(r"(postgres|redis|gateway)(?=:\d)|0\.0\.0\.0", "127.0.0.1", text)
        return re.sub(r"(?<!\w)\d{3,5}(?!\w)", lambda port: str(self.ports.get(port[0], port[0])), text)

    def start(self, name, command=None, **options):
        (home := self.user.folder / f"{name}-{len(self.user.started)}").mkdir()
        env = {key: self.local(value) for key, value in self.services[name]["environment"].items()}
        env = self.user.env | env | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
        words = list(map(self.local, command or self.services[name]["command"]))
        self.user.started.append(
            subprocess.Popen(words, cwd=home, env=env, stdout=subprocess.PIPE, text=True, **options)
        )
        return self.user.started[-1]

    def healthy(self, name):
        kind, *command = self.services[name]["healthcheck"]["test"]
        return self.start(name, ["sh", "-c", *command] if kind == "CMD-SHELL" else command).wait() == 0


def start_nginx(deployment):
    user, authority = deployment.user, trustme.CA()
    certificate = authority.issue_cert("localhost")
    user.write("ca.pem", authority.cert_pem.bytes())
    user.write("cert.pem", certificate.cert_chain_pems[0].bytes())
    user.write("key.pem", certificate.private_key_pem.bytes())
    site = deployment.local(re.search(r"```nginx\n(.*?)```", MANUAL, re.DOTALL)[1])
    site = site.replace("/etc/arena", str(user.folder)).replace("listen ", "listen 127.0.0.1:")
    temporary = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    top = "daemon off; master_process off; pid nginx.pid; events {}"
    command = ["nginx", "-p", user.folder, "-e", "stderr", "-c"]
    conf = user.write("nginx.conf", f"{top} http {{ access_log off; {temporary} {site} }}")
    user.started.append(subprocess.Popen([*command, conf], env=user.env, stdout=subprocess.PIPE))


@pytest.fixture
def deployment(user):
    require("nginx", "pg_isready")
    require_servers(Redis, PostgreSQL)
    ports = {usual: free_port() for usual in ("443", "8443", "8000", "50051")}
    proxied = dict(re.findall(r"^(ARENA_\w+)=(.*)", MANUAL.replace("arena.example", "localhost"), re.MULTILINE))
    proxied["ARENA_PUBLIC_URL"] += ":443"
    services = json.loads(config(**PASSWORDS, **proxied).stdout)["services"]
    postgres, redis = services["postgres"], services["redis"]
    account = postgres["environment"]["POSTGRES_USER"], postgres["environment"]["POSTGRES_PASSWORD"]
    with (
        PostgreSQL(*postgres["command"][1:], user=account[0], password=account[1]) as database,
        Redis(*redis["command"][1:], password=redis["environment"]["REDISCLI_AUTH"]) as broker,
    ):
        yield Deployment(user, services, ports | {"5432": database.port, "6379": broker.port})
        user.leave()


def test_its_services_run_a_contest_behind_a_proxy(user, deployment, sandbox):
    assert deployment.healthy("postgres")
    assert deployment.healthy("redis")
    assert deployment.start("migrate").wait() == 0
    assert not deployment.healthy("worker")
    with (user.folder / "log").open("w") as log:
        names = ["dashboard", "gateway", "scheduler", "worker", "worker"]
        running = [deployment.start(name, stderr=log) for name in names]
    start_nginx(deployment)
    for name in set(names):
        wait_for(lambda name=name: deployment.healthy(name), f"the {name} to be healthy")

    link = deployment.start("dashboard", ["arena", "setup"]).stdout.read().strip()
    address = f"https://{urlsplit(link).netloc}"
    trust = ssl.create_default_context(cafile=user.folder / "ca.pem")
    with web.Client(base_url=address, verify=trust, trust_env=False) as browser:
        form = dict(form_with("Make the account", browser.get(link).text, link).fields)
        made = browser.post(link, data=form | {"name": "boss", "password": PASSWORD}, headers={"Referer": link})
        assert (made.status_code, "Secure" in made.headers["Set-Cookie"]) == (302, True)
        token = browser.post("/api/v1/login", json={"name": "boss", "password": PASSWORD}).json()["token"]

        assert [pool["ladder_target"] for pool in browser.get("/api/v1/pools").json()["pools"]] == [25, 25]
        for players in (2, 4):
            off = {"players": players, "target": None}
            browser.put("/api/v1/ladders", json=off, headers={"Authorization": f"Bearer {token}"})

        user.env["ARENA_TLS_CA"] = str(user.folder / "ca.pem")
        user.run("login", address, "--register", input=f"ada\n{PASSWORD}\n")
        assert user.json("submit", "mybot.py", "--rules", "duel")["state"] == "passed"
        remote = user.start("connect", "mybot.py", "--name", "far", "--token", token)
        assert "boss/far is online" in remote.stdout.readline(), user.read("stderr.log")
        body = {"bots": ["ada/mybot", "boss/far", "greedy"], "deals": 2}
        browser.post("/api/v1/tournaments", json=body, headers={"Authorization": f"Bearer {token}"})
        wait_for(lambda: browser.get("/api/v1/tournaments/1").json()["finished"], "the tournament")
        standings = browser.get("/api/v1/tournaments/1").json()["standings"]
        assert {s["bot"]: (s["games"], s["forfeits"]) for s in standings} == dict.fromkeys(body["bots"], (8, 0))
        assert browser.get("/metrics").status_code == 404

    def wrong_password(visitor):
        direct = f"http://127.0.0.1:{deployment.ports['8000']}/api/v1/login"
        return web.post(direct, json={"name": "ada", "password": "guess"}, headers={"X-Forwarded-For": visitor})

    assert [wrong_password("192.0.2.1").status_code for _ in range(11)][-2:] == [401, 429]
    assert wrong_password("192.0.2.2").status_code == 401

    checked = deployment.start("worker", ["arena", "doctor", "--json"]).stdout.read()
    assert [f for f in json.loads(checked)["findings"] if f["state"] != "ok" and f["check"] != "disk"] == []
    for process in running:
        process.terminate()
    assert [process.wait(60) for process in running] == [0] * len(running)
    assert {json.loads(line)["service"] for line in user.read("log").splitlines()} == set(names)
    assert [secret for secret in (*PASSWORDS.values(), token, link[-48:]) if secret in user.read("log")] == []
