"""Real Redis, PostgreSQL and PgBouncer servers on free loopback ports, which can be killed and started again."""

import os
import pwd
import shutil
import signal
import socket
import subprocess
import tempfile
from pathlib import Path
from typing import Any, Self

import psycopg
import redis

from arena.service.admin.preflight import reserve
from benchmarks.support.waiting import wait_for


def free_port() -> int:
    return reserve(socket.create_server(("127.0.0.1", 0)))


class Server:
    """Use it in a `with` block."""

    url: str
    parent_folder = "/tmp"
    """Where servers and clusters keep their files. Its path must be short, and open to every user."""

    def __init__(self, arguments: tuple[str, ...]) -> None:
        self._arguments = arguments
        self.port, self.folder = free_port(), Path(tempfile.mkdtemp(dir=self.parent_folder))
        self._options: dict[str, Any] = {"cwd": self.folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            nobody = pwd.getpwnam("nobody")
            os.chown(self.folder, nobody.pw_uid, nobody.pw_gid)
            self._options |= {"user": nobody.pw_uid, "group": nobody.pw_gid}

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        shutil.rmtree(self.folder)

    def start(self) -> None:
        def ready() -> bool:
            assert self._process.poll() is None, f"{type(self).__name__} exited with status {self._process.returncode}"
            return self._answers()

        self._process = subprocess.Popen(self._command(), **self._options)
        wait_for(ready, f"{type(self).__name__} to answer")

    def stop(self, number: int = signal.SIGINT) -> None:
        self._process.send_signal(number)
        self._process.wait()

    def _command(self) -> list[str]:
        raise NotImplementedError

    def _answers(self) -> bool:
        raise NotImplementedError


class Redis(Server):
    """Without `arguments` it saves nothing, so a restart also flushes it."""

    def __init__(self, *arguments: str, password: str = "") -> None:
        super().__init__(arguments)
        self.url = f"redis://:{password}@127.0.0.1:{self.port}/0"

    @staticmethod
    def program() -> str | None:
        return shutil.which("redis-server")

    def _command(self) -> list[str]:
        return ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", "", *self._arguments]

    def _answers(self) -> bool:
        try:
            with redis.Redis.from_url(self.url) as client:
                return bool(client.ping())
        except redis.RedisError:
            return False


class PostgreSQL(Server):
    def __init__(self, *arguments: str, user: str = "arena", password: str = "") -> None:
        super().__init__(arguments)
        self.url = f"postgresql://{user}:{password}@127.0.0.1:{self.port}/{user}"
        (self.folder / "password").write_text(password)
        access = ["-A", "scram-sha-256", "--pwfile", "password"] if password else ["-A", "trust"]
        create = [str(self.program()), "-D", "data", "-U", user, *access, "-E", "UTF8", "--no-locale", "--no-sync"]
        subprocess.run(create, check=True, **self._options)
        self._postgres = str(Path(create[0]).with_name("postgres"))
        alone = [self._postgres, "--single", "-F", "-D", "data", "postgres"]
        subprocess.run(alone, input=f"CREATE DATABASE {user}".encode(), check=True, **self._options)

    @staticmethod
    def program() -> str | None:
        return max(map(str, Path("/usr/lib/postgresql").glob("*/bin/initdb")), default=None) or shutil.which("initdb")

    def _command(self) -> list[str]:
        return [self._postgres, "-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "-k", "", "-F", *self._arguments]

    def _answers(self) -> bool:
        return _postgresql_answers(self.url)


class PgBouncer(Server):
    """A pooler in front of a PostgreSQL server, which gives each transaction any of its connections."""

    def __init__(self, database_url: str) -> None:
        super().__init__(())
        target = psycopg.conninfo.conninfo_to_dict(database_url)
        self.url = f"postgresql://{target['user']}@127.0.0.1:{self.port}/{target['dbname']}"
        (self.folder / "pgbouncer.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={target['port']} user={target['user']}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {self.port}\nunix_socket_dir =\n"
            "auth_type = any\npool_mode = transaction\nserver_round_robin = 1\n"
        )

    @staticmethod
    def program() -> str | None:
        return shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")

    def _command(self) -> list[str]:
        return [str(self.program()), "pgbouncer.ini"]

    def _answers(self) -> bool:
        return _postgresql_answers(self.url)


def _postgresql_answers(url: str) -> bool:
    try:
        psycopg.connect(url).close()
    except psycopg.Error:
        return False
    return True
