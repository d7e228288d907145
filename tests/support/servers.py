"""Real Redis and PostgreSQL servers, on free loopback ports."""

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


@pytest.fixture
def postgresql_url(postgresql_server):
    name = f"arena{next(_database_numbers)}"
    with psycopg.connect(postgresql_server.url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"{postgresql_server.url.rpartition('/')[0]}/{name}"
