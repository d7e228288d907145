"""Stores on both databases, and tournaments played without Celery."""

from contextlib import closing

import pytest
from sqlalchemy import select, update

from arena.competition.pool import Pool
from arena.competition.terms import Terms
from arena.hosting.bot_source import find_bots
from arena.reasons import Code, Reason
from arena.service.games import matches
from arena.service.job_handlers import run_job
from arena.service.jobs import heartbeats
from arena.service.jobs.held_lease import Worker
from arena.service.permissions import OPERATOR
from arena.service.scheduler.round import run_round
from arena.service.tournaments.announce import TournamentRequest, announce
from arena.settings import Settings
from arena.store.database import Store
from arena.store.models import ValidationRow
from tests.support.bots import DUEL

OFFER = {"packages": ["numpy 2"], "toolchains": ["g++"], "sandbox_problem": Reason(Code.BUBBLEWRAP_MISSING).as_json()}


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.slow)])
def settings(request, tmp_path):
    url = request.getfixturevalue("postgresql_url") if request.param == "postgresql" else None
    return Settings(data=tmp_path / "arena-data", database_url=url)


@pytest.fixture
def store(settings):
    with closing(Store.open(settings)) as store:
        yield store


def new_tournament(store, bots=("greedy", "random"), deals=4, seed=None, rules=DUEL, **terms):
    return announce(
        store,
        OPERATOR,
        TournamentRequest(Pool(rules), Terms(deals, **terms), find_bots(list(map(str, bots))), seed=seed),
    )


def rows(store, *columns):
    with store.read() as session:
        return [tuple(row) for row in session.execute(select(*columns).order_by(*columns))]


def change(store, model, *conditions, **values):
    with store.write() as session:
        session.execute(update(model).where(*conditions).values(**values))


def dispatch(store, slots=1, sandboxed=False, **options):
    """One round of the scheduler, with a worker alive. Returns the ids of the jobs sent."""
    with store.write() as session:
        heartbeats.beat(session, heartbeats.Service("worker", "worker", slots, sandboxed, OFFER))
    sent = []
    run_round(store, sent.append, **options)
    return sent


def worker_of(store, sandbox=None):
    return Worker(Settings(service_name="worker"), store, sandbox)


def play_everything(store, sandbox=None):
    while sent := dispatch(store, sandboxed=sandbox is not None):
        for job_id in sent:
            run_job(worker_of(store, sandbox), job_id)


def first_bot(session, job_id):
    """Return the name of the bot that a job validates, or of the first at its match's table."""
    validation = session.scalar(select(ValidationRow).where(ValidationRow.job_id == job_id))
    return validation.version.bot.name if validation else matches.of_job(session, job_id).table.participants[0].name
