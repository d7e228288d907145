"""Real Redis and PostgreSQL servers, on free loopback ports."""

import os
import pwd
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import psycopg
import pytest
import redis

from tests.support.waiting import wait_for

_database_numbers = count()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def _server(command, connect, error, **options):
    def answers():
        assert process.poll() is None, f"{command[0]} exited with status {process.returncode}"
        try:
            connect()
        except error:
            return False
        return True

    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options) as process:
        try:
            wait_for(answers, f"{command[0]} to answer")
            yield
        finally:
            process.send_signal(signal.SIGINT)


@pytest.fixture
def redis_url(tmp_path):
    if not shutil.which("redis-server"):
        pytest.skip("redis-server is not installed")
    port = free_port()
    url = f"redis://127.0.0.1:{port}/0"
    command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", "", "--dir", tmp_path]
    with _server(command, lambda: redis.Redis.from_url(url).ping(), redis.RedisError):
        yield url


@pytest.fixture(scope="session")
def postgresql_server():
    initdb = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None) or shutil.which("initdb")
    if not initdb:
        pytest.skip("PostgreSQL is not installed: found no initdb")
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        options = {"cwd": folder}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            nobody = pwd.getpwnam("nobody")
            os.chown(folder, nobody.pw_uid, nobody.pw_gid)
            options |= {"user": nobody.pw_uid, "group": nobody.pw_gid}
        create = [initdb, "-D", "data", "-U", "arena", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"]
        subprocess.run(create, check=True, stdout=subprocess.DEVNULL, **options)
        port = free_port()
        url = f"postgresql://arena@127.0.0.1:{port}"
        command = [Path(initdb).with_name("postgres"), "-D", "data", "-h", "127.0.0.1", "-p", str(port), "-k", "", "-F"]
        with _server(command, lambda: psycopg.connect(f"{url}/postgres").close(), psycopg.Error, **options):
            yield url


@pytest.fixture
def postgresql_url(postgresql_server):
    name = f"arena{next(_database_numbers)}"
    with psycopg.connect(f"{postgresql_server}/postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"{postgresql_server}/{name}"
