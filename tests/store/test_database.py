from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psycopg
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from arena.errors import ArenaError
from arena.settings import Settings
from arena.store.database import Store
from arena.store.models import Base


def test_the_migrations_build_the_schema_that_the_models_describe(store):
    with store.read() as session:
        assert compare_metadata(MigrationContext.configure(session.connection()), Base.metadata) == []


@pytest.mark.slow
def test_services_that_start_together_migrate_once(user, settings):
    env = {"ARENA_DATABASE_URL": settings.database_url or ""}
    with ThreadPoolExecutor(3) as pool:
        dashboards = list(pool.map(lambda _: user.serve("dashboard", **env), range(3)))
    assert [dashboard.get("/healthz") for dashboard in dashboards] == [{"status": "ok"}] * 3


def test_a_newer_schema_is_refused(store, settings):
    with store.write() as session:
        session.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(ArenaError, match="from a newer version"):
        Store.open(settings)


@pytest.mark.slow
def test_postgresql_compiles_no_query(postgresql_url):
    with closing(Store(Settings(database_url=postgresql_url))) as store, store.read() as session:
        assert session.scalar(text("SHOW jit")) == "off"


@pytest.mark.slow
def test_an_interrupt_while_a_connection_is_checked_stays_an_interrupt(postgresql_url, monkeypatch):
    def interrupted_after_sending(cursor, query):
        cursor.connection.pgconn.send_query(query.encode())
        raise KeyboardInterrupt

    with closing(Store(Settings(database_url=postgresql_url))) as store:
        with store.read():
            pass
        with monkeypatch.context() as patch:
            patch.setattr(psycopg.Cursor, "execute", interrupted_after_sending)
            with pytest.raises(KeyboardInterrupt), store.read():
                pass
        with store.read() as session:
            assert session.scalar(text("SELECT 1")) == 1
