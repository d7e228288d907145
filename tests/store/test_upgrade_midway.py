"""An arena of schema 0002 that is upgraded in the middle of its work.

The sample was stored by that release. It has a failed, a running and an unplanned match, uploads at every stage of
validation, matches of each table size, and a sentence in each column that held one. Never change it.
"""

import gzip
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import text
from sqlalchemy.exc import IntegrityError

from arena.errors import ArenaError
from arena.reasons import Code, Reason
from arena.service.admin.backup import restore_from
from arena.service.ladders.switching import switch_on_first_ladders
from arena.service.permissions import OPERATOR
from arena.service.tournaments.standings import refit_pools_and_tournaments
from arena.settings import Settings
from arena.store.database import Store
from arena.store.models import JobRow, PoolRow, TableRow, TournamentRow
from tests.support.sample_arena import PLACES, as_far_as
from tests.support.site import PASSWORD, Person, Site
from tests.support.stores import change, play_everything, rows

SAMPLE = Path(__file__).parents[1] / "data" / "upgrades" / "0002-midway"
THEN = json.loads((SAMPLE / "answers.json").read_text())


def unpack(folder, then=""):
    with closing(sqlite3.connect(folder / "arena.sqlite")) as database:
        database.executescript(gzip.decompress((SAMPLE / "sqlite.sql.gz").read_bytes()).decode() + then)
    return Settings(data=folder)


@pytest.fixture(params=["in place", "restored", pytest.param("restored to postgresql", marks=pytest.mark.slow)])
def upgraded(request, tmp_path):
    if request.param == "in place":
        store = Store.open(settings := unpack(tmp_path))
    else:
        url = request.getfixturevalue("postgresql_url") if "postgresql" in request.param else None
        store = Store(settings := Settings(data=tmp_path, database_url=url))
        assert restore_from(store, OPERATOR, SAMPLE / "backup.gz")[1] == [7]
        change(store, TournamentRow, TournamentRow.id == 7, state="running")
    with closing(store):
        site = Site(settings, store)
        site.boss = Person(site.app, THEN["token"])
        yield site


def answers(site):
    return as_far_as(THEN["answers"], {path: site.boss.api("GET", path).json for path in THEN["answers"]})


def test_every_answer_and_stored_sentence_is_as_it_was_also_after_a_refit(upgraded):
    retried = "the upload counts, and is tested again in ten minutes."
    then = json.loads(json.dumps(THEN["answers"]).replace("upload it again.", retried))
    assert answers(upgraded) == then
    for model in (PoolRow, TournamentRow):
        change(upgraded.store, model, changes=model.changes + 1)
    refit_pools_and_tournaments(upgraded.store, at_once=True)
    refitted = answers(upgraded)
    for answer in refitted.values():
        for standing in answer.get("standings", ()):
            # A trend depends on today's date. Intervals are now from greedy, and a ranking's places need more games.
            for key in {"trend", "low", "high", "provisional"} | (PLACES if "state" not in answer else set()):
                standing.pop(key, None)
    assert refitted == as_far_as(refitted, then)

    upgraded.boss.post("/login", name="boss", password=PASSWORD)
    page = upgraded.boss.get("/organiser").text
    assert all(text in page for text in ("its worker stopped answering", "boss/unlucky", "OSError: cannot fork"))


def test_its_ladders_stay_as_they_were(upgraded):
    before = rows(upgraded.store, PoolRow.id, PoolRow.ladder_target)
    switch_on_first_ladders(upgraded.store, OPERATOR)
    assert rows(upgraded.store, PoolRow.id, PoolRow.ladder_target) == before


def test_a_validation_has_a_job_and_no_table_and_a_lost_worker_has_its_code(upgraded):
    assert {kind for (kind,) in rows(upgraded.store, TableRow.kind)} == {"ladder", "tournament"}
    failed = [error for _, state, error in rows_of_jobs(upgraded.store) if state == "failed"]
    assert failed == [Reason(Code.WORKER_LOST), Reason(Code.TEXT, text="OSError: cannot fork")]


def rows_of_jobs(store):
    with store.read() as session:
        return [(job.kind, job.state, job.error) for job in session.query(JobRow).order_by(JobRow.id)]


@pytest.mark.slow
def test_all_that_was_under_way_is_finished_afterwards(upgraded):
    boss = upgraded.boss
    change(upgraded.store, JobRow, JobRow.state.in_(("running", "queued")), lease_until=0, queued_at=0)
    boss.api("POST", "/tournaments/6/retry")
    boss.upload(name="afterwards", rules="duel")
    play_everything(upgraded.store)
    names = ("queued", "unseen", "afterwards")
    assert [boss.api("GET", f"/bots/boss/{name}/versions/1").json["state"] for name in names] == ["passed"] * 3
    ended = [boss.api("GET", f"/tournaments/{number}").json for number in (6, 7)]
    assert [(report["state"], report["games"]) for report in ended] == [("finished", 2), ("finished", 40)]


def test_foreign_keys_are_enforced_again_afterwards(upgraded):
    with pytest.raises(IntegrityError), upgraded.store.write() as session:
        session.execute(text("DELETE FROM jobs"))


def test_a_database_with_a_dangling_reference_is_left_as_it_was(tmp_path):
    settings = unpack(tmp_path, then="DELETE FROM chunks WHERE id = 1;")
    with pytest.raises(ArenaError, match="rows that are missing"):
        Store.open(settings)
    with closing(sqlite3.connect(tmp_path / "arena.sqlite")) as database:
        assert database.execute("SELECT version_num FROM alembic_version").fetchall() == [("0002",)]
