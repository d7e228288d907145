"""Stores on both databases, and tournaments played without Celery."""

import bz2
import zlib
from contextlib import closing
from functools import cache
from math import inf
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from argon2 import PasswordHasher
from sqlalchemy import select, update

from arena.competition.pool import Pool
from arena.competition.terms import Terms
from arena.hosting.bot_source import find_bot, with_unique_names
from arena.hosting.hosted_bot import HostedBot
from arena.hosting.in_process import InProcessBot
from arena.reasons import Code, Reason
from arena.service.bots import versions
from arena.service.bots.lookup import bot_named
from arena.service.games import matches
from arena.service.job_handlers import run_job
from arena.service.jobs import heartbeats
from arena.service.jobs.held_lease import Worker
from arena.service.permissions import OPERATOR
from arena.service.rankings import staleness
from arena.service.scheduler.round import run_round
from arena.service.tournaments.announce import TournamentRequest, announce
from arena.settings import Settings
from arena.store.database import Store
from arena.store.engines import SQLITE_FILE
from arena.store.models import Base, TableParticipantRow, ValidationRow
from tests.support.bots import DUEL
from tests.support.servers import database_name, empty_database

OFFER = {"packages": ["numpy 2"], "toolchains": ["g++"], "sandbox_problem": Reason(Code.BUBBLEWRAP_MISSING).as_json()}
_QUICK_HASHER = PasswordHasher(time_cost=1, memory_cost=8, parallelism=1)
# On SQLite, these tests start a process for each house bot. All others are about what is stored, and can save that.
_ABOUT_PLAYING = tuple(f"tests/service/{feature}/" for feature in ("games", "scheduler", "submissions", "admin"))


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.slow)])
def settings(request, tmp_path):
    if request.param == "sqlite":
        yield Settings(data=tmp_path / "arena-data")
        return
    # A test that asks for a store gets a copy of a migrated database, and any other an empty one.
    template = request.getfixturevalue("postgresql_template") if "store" in request.fixturenames else "template1"
    with empty_database(request.getfixturevalue("postgresql_server"), f"TEMPLATE {template}") as url:
        yield Settings(data=tmp_path / "arena-data", database_url=url)


on_sqlite_only = pytest.mark.parametrize("settings", ["sqlite"], indirect=True)


@cache
def _migrated_sqlite():
    with TemporaryDirectory() as folder:
        Store.open(Settings(data=Path(folder))).close()
        return (Path(folder) / SQLITE_FILE).read_bytes()


def open_sqlite_store(settings):
    """Open a store. A new one begins as a copy of a migrated database, which is much quicker than migrating."""
    if not (file := settings.data_file(SQLITE_FILE)).exists():
        file.write_bytes(_migrated_sqlite())
    return Store.open(settings)


@pytest.fixture(scope="session")
def postgresql_template(postgresql_server):
    """The name of a migrated database, for others to be copied from."""
    with empty_database(postgresql_server) as url:
        Store.open(Settings(database_url=url)).close()
        yield database_name(url)


@pytest.fixture
def store(request, settings, monkeypatch):
    # What one round of the scheduler does must not depend on how busy the machine is.
    monkeypatch.setattr(staleness, "_SLOW_FIT_SECONDS", inf)
    monkeypatch.setattr("arena.service.scheduler.round._PLANNING_SECONDS", inf)
    monkeypatch.setattr("arena.service.accounts.passwords._hasher", _QUICK_HASHER)
    if settings.database_url or not request.node.nodeid.startswith(_ABOUT_PLAYING):
        monkeypatch.setattr(HostedBot, "house", InProcessBot.house)
    with closing(Store.open(settings) if settings.database_url else open_sqlite_store(settings)) as store:
        yield store


def new_tournament(store, bots=("greedy", "random"), deals=4, seed=None, rules=DUEL, **terms):
    return announce(
        store,
        OPERATOR,
        TournamentRequest(
            Pool(rules), Terms(deals, **terms), with_unique_names([find_bot(str(bot)) for bot in bots]), seed=seed
        ),
    )


def rows(store, *columns, by=None):
    """In the order of all the columns, or `by` that many of them."""
    with store.read() as session:
        return [tuple(row) for row in session.execute(select(*columns).order_by(*columns[:by]))]


def everything_stored(store):
    with store.read() as session:
        return {table.name: session.execute(select(table)).all() for table in Base.metadata.sorted_tables}


def everything_as_text(store):
    """All the database, with what is packed unpacked."""

    def unpacked(value):
        if isinstance(value, bytes):
            return (
                bz2.decompress(value)
                if value.startswith(b"BZh")
                else zlib.decompress(value)
                if value[:2] == b"x\x01"
                else value
            )
        return value

    return str(
        {table: [list(map(unpacked, row)) for row in found] for table, found in everything_stored(store).items()}
    ).lower()


def change(store, model, *conditions, **values):
    with store.write() as session:
        session.execute(update(model).where(*conditions).values(**values))


def credit_games(store, table_id, name):
    """Pretend that a bot's first version played the first position of a table, which saves needing a sandbox."""
    with store.read() as session:
        version_id = versions.find(session, bot_named(session, name).id, 1).id
    first = TableParticipantRow.table_id == table_id, TableParticipantRow.position == 0
    change(store, TableParticipantRow, *first, version_id=version_id)


def dispatch(store, slots=1, sandboxed=False, **options):
    """One round of the scheduler, with a worker alive. Returns the ids of the jobs sent."""
    # Tests call this from several threads at once, and each would insert the one worker's first heartbeat.
    with store.write(exclusive=True) as session:
        heartbeats.beat(session, heartbeats.Service("worker", "worker", slots, sandboxed, OFFER))
    sent = []
    run_round(store, sent.append, **options)
    return sent


def worker_of(store, sandbox=None):
    return Worker(Settings(service_name="worker"), store, sandbox)


def play_everything(store, sandbox=None):
    # A round that adds tables to settle a podium sends nothing, and the next one does.
    while sent := dispatch(store, sandboxed=sandbox is not None) or dispatch(store, sandboxed=sandbox is not None):
        for job_id in sent:
            run_job(worker_of(store, sandbox), job_id)


def first_bot(session, job_id):
    """Return the name of the bot that a job validates, or of the first at its first match's table."""
    validation = session.scalar(select(ValidationRow).where(ValidationRow.job_id == job_id))
    return validation.version.bot.name if validation else matches.of_job(session, job_id)[0].table.participants[0].name


def seated_names(store):
    """Return the name at each seat of every table."""
    with store.read() as session:
        return [seat.name for seat in session.scalars(select(TableParticipantRow))]
