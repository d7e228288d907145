"""An arena as separate services on loopback, each in a folder of its own."""

import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, Self

import httpx
import psutil
from sqlalchemy import text

from arena.game.rules import Rules
from arena.service.accounts import api_tokens, registration
from arena.service.submissions.submit import Upload, submit_bot
from arena.settings import Settings
from arena.store import config
from arena.store.database import Store
from benchmarks.support.servers import PostgreSQL, Redis, Server, free_port
from benchmarks.support.waiting import wait_for

ARENA = str(Path(sys.executable).with_name("arena"))
PASSWORD = "correct horse"
SETUPS = ("embedded", "servers")
WORKERS = ("worker-1", "worker-2")

BOT = """\
from arena import Bot

class Biggest(Bot):
    def choose(self, view):
        return max(view.legal, key=lambda move: len(move.cards))
"""


class Cluster:
    """On the embedded default, or with "servers" on Redis and PostgreSQL, where the services share no folder."""

    def __init__(self, setup: str, workers: Sequence[str] = WORKERS, **settings: str) -> None:
        self.setup, self.workers = setup, workers
        self._env = {name: value for name, value in os.environ.items() if not name.startswith("ARENA_")}
        self._env |= {"ARENA_WORKERS": "1", "ARENA_LOG_FORMAT": "json", **settings}
        self._commands: dict[str, Sequence[str]] = {}
        self.processes: dict[str, subprocess.Popen[bytes]] = {}

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=Server.parent_folder)))
            if self.setup == "servers":
                self.redis, self.postgresql = stack.enter_context(Redis()), stack.enter_context(PostgreSQL("-N", "300"))
                self._env |= {"ARENA_REDIS_URL": self.redis.url, "ARENA_DATABASE_URL": self.postgresql.url}
            else:
                self._env["ARENA_DATA"] = str(self.folder / "data")
            self.settings = Settings(data=self.folder / "data", database_url=self._env.get("ARENA_DATABASE_URL"))
            self.store = Store.open(self.settings)
            stack.callback(self.store.close)
            stack.callback(self._stop_everything)
            self._start_services()
            self._stack = stack.pop_all()
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        for name in self.processes if failure else ():
            print(f"The end of the log of {name}:\n{self.log(name)[-3000:]}", file=sys.stderr)
        self._stack.close()

    def start(self, name: str, *command: str) -> None:
        """Without a command, the one that it had before."""
        self._commands[name] = command or self._commands[name]
        home = self.folder / name
        (home / "tmp").mkdir(parents=True, exist_ok=True)
        with (home / "log").open("a") as log:
            env = self._env | {"TMPDIR": str(home / "tmp"), "XDG_CONFIG_HOME": str(home)}
            self.processes[name] = subprocess.Popen(
                self._commands[name], cwd=home, env=env, stdout=subprocess.DEVNULL, stderr=log, process_group=0
            )

    def tree(self, name: str) -> list[psutil.Process]:
        with suppress(psutil.Error):
            root = psutil.Process(self.processes[name].pid)
            return [root, *root.children(recursive=True)] if self.processes[name].poll() is None else []
        return []

    def kill(self, name: str) -> None:
        """With all that it started, as when its machine fails."""
        tree = self.tree(name)
        for number in (signal.SIGSTOP, signal.SIGKILL):
            send(number, tree)
        self.processes[name].wait()

    def restart_the_failed(self) -> None:
        """As Docker or systemd would, since a service that starts during an outage gives up."""
        for name in [name for name, process in self.processes.items() if process.poll() == 1]:
            self.start(name)

    def log(self, name: str) -> str:
        return (self.folder / name / "log").read_text()

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        with self.store.read() as session:
            return [tuple(row) for row in session.execute(text(sql))]

    def connect_remote_bot(self, account: str, name: str) -> str:
        token = api_tokens.new_api_token(self.store, registration.register(self.store, account, PASSWORD), "remote")
        (self.folder / f"{name}.py").write_text(BOT)
        self.start(name, ARENA, "connect", str(self.folder / f"{name}.py"), "--server", self.address, "--token", token)
        wait_for(lambda: self.rows("SELECT id FROM bots WHERE online_until > 0"), "the remote bot")
        return f"{account}/{name}"

    def upload_bots(self, count: int, source: str, rules: Rules, prefix: str = "author") -> list[str]:
        """Upload a bot for each of this many new accounts, and return their names once all have passed."""
        upload = Upload("bot.py", source.encode(), rules=[rules.name], players=[rules.players])
        accounts = [registration.register(self.store, f"{prefix}{number}", PASSWORD) for number in range(count)]
        bots = [submit_bot(self.store, account, self.settings, upload)[0] for account in accounts]
        wait_for(lambda: not self.rows("SELECT 1 FROM validations WHERE passed IS NULL"), "the verdicts", seconds=900)
        assert not self.rows("SELECT summary FROM validations WHERE NOT passed")
        return bots

    def _start_services(self) -> None:
        with self.store.write() as session:
            config.put(session, "first_ladders", "chosen")  # The ladders stay off, and leave the workers idle.
        port, self.gateway_port = free_port(), free_port()
        self.address = f"http://127.0.0.1:{port}"
        self.start("dashboard", ARENA, "dashboard", "--port", str(port))
        self.start("gateway", ARENA, "gateway", "--grpc-port", str(self.gateway_port))
        self.start("scheduler", ARENA, "scheduler")
        for name in self.workers:
            self.start(name, ARENA, "worker")
        wait_for(lambda: len(self.rows("SELECT name FROM heartbeats")) == 2 + len(self.workers), "the services")
        wait_for(self._serving, "the dashboard")

    def _serving(self) -> bool:
        with suppress(httpx.TransportError):
            return httpx.get(f"{self.address}/healthz", timeout=60).is_success
        return False

    def _stop_everything(self) -> None:
        for name in self.processes:
            self.kill(name)


def send(number: int, processes: Sequence[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.Error):
            process.send_signal(number)
