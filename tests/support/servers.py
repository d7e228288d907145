"""Real Redis and PostgreSQL servers, on free loopback ports."""

from contextlib import contextmanager
from itertools import count

import psycopg
import pytest

from benchmarks.support.servers import PostgreSQL, Redis

_database_numbers = count()


def require_servers(*kinds):
    for kind in kinds:
        if not kind.program():
            pytest.skip(f"{kind.__name__} is not installed")


@pytest.fixture
def redis_url():
    require_servers(Redis)
    with Redis() as server:
        yield server.url


@pytest.fixture(scope="session")
def postgresql_server():
    require_servers(PostgreSQL)
    with PostgreSQL() as server:
        yield server


def run_sql(server, statement):
    with psycopg.connect(server.url, autocommit=True) as connection:
        connection.execute(statement)


def database_name(url):
    return url.rpartition("/")[2]


@contextmanager
def empty_database(server, options=""):
    """Yield the URL of a new database. It is dropped afterwards, since each takes several megabytes."""
    name = f"arena{next(_database_numbers)}"
    run_sql(server, f"CREATE DATABASE {name} {options}")
    yield f"{server.url.rpartition('/')[0]}/{name}"
    run_sql(server, f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def postgresql_url(postgresql_server):
    with empty_database(postgresql_server) as url:
        yield url
