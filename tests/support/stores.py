"""Stores on both databases, and tournaments played without Celery."""

from contextlib import closing

import pytest

from arena.competition.pool import Pool
from arena.hosting.bot_source import find_bots
from arena.operations.play_stored_match import Worker, play_stored_match
from arena.operations.start_tournament import start_tournament
from arena.settings import Settings
from arena.store import heartbeats
from arena.store.database import Store
from arena_worker.planning import schedule
from tests.support.bots import DUEL

OFFER = {"packages": ["numpy 2"], "toolchains": ["g++"], "sandbox_problem": "install bubblewrap."}


@pytest.fixture(params=["sqlite", "postgresql"])
def settings(request, tmp_path):
    url = request.getfixturevalue("postgresql_url") if request.param == "postgresql" else None
    return Settings(data=tmp_path / "arena-data", database_url=url)


@pytest.fixture
def store(settings):
    with closing(Store.open(settings)) as store:
        yield store


def new_tournament(store, bots=("greedy", "random"), deals=4, seed=None, rules=DUEL):
    return start_tournament(store, Pool(rules), find_bots(list(map(str, bots))), deals, seed)


def dispatch(store, slots=1, sandboxed=False, **options):
    """One round of the scheduler, with a worker alive. Returns the ids of the matches sent."""
    with store.write() as session:
        heartbeats.beat(session, heartbeats.Service("worker", "worker", slots, sandboxed, OFFER))
    sent = []
    schedule(store, sent.append, **options)
    return sent


def worker_of(store, sandbox=None):
    return Worker(Settings(service_name="worker"), store, sandbox)


def play_everything(store, sandbox=None):
    while sent := dispatch(store, sandboxed=sandbox is not None):
        for match_id in sent:
            play_stored_match(worker_of(store, sandbox), match_id)
