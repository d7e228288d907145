"""While heats fill the workers, what somebody is waiting for gets a slot of its own."""

from dataclasses import replace

import pytest

from arena.service.job_handlers import run_job
from arena.service.jobs import leases, quick_lane
from arena.service.ladders.switching import switch_on_first_ladders
from arena.service.permissions import OPERATOR
from arena.store.models import JobRow
from tests.support import stores
from tests.support.course import copy_of, ok
from tests.support.stores import dispatch, new_tournament, rows, worker_of


@pytest.fixture
def busy_site(site, monkeypatch):
    """Its only slot has a heat that never ends."""
    monkeypatch.setitem(stores.OFFER, "quick_lanes", 1)
    switch_on_first_ladders(site.store, OPERATOR)
    new_tournament(site.store, deals=100_000)
    heat, _ = dispatch(site.store, sandboxed=True)
    with site.store.write() as session:
        leases.claim(session, heat, "worker", 3600, sandboxed=True)
    return site


def run_the_lane(site, sandbox):
    """Return the kind of the job that it has run, if any."""
    dispatch(site.store, sandboxed=True)
    dispatch(site.store, sandboxed=True)
    with site.store.read() as session:
        assert quick_lane.count_free(session) >= 0
        job_id = quick_lane.waiting_job(session, sandboxed=True)
    if job_id:
        run_job(replace(worker_of(site.store, sandbox), in_the_quick_lane=True), job_id)
    return dict(rows(site.store, JobRow.id, JobRow.kind)).get(job_id)


def test_each_upload_goes_on_to_its_rating_and_a_review_follows(busy_site, sandbox):
    site = busy_site
    authors = [site.member(name) for name in ("ada", "bob")]
    for author in authors:
        author.upload(copy_of("rusher"), rules="duel")
    assert [run_the_lane(site, sandbox) for _ in range(4)] == ["validation", "ladder", "validation", "ladder"]
    ok(authors[0].api("POST", "/bots/ada/mybot/review"))
    assert run_the_lane(site, sandbox) == "review"
    assert set(iter(lambda: run_the_lane(site, sandbox), None)) == {"ladder"}
    ranks = {row["bot"]: row["rank"] for row in ok(authors[0].api("GET", "/rankings"))["standings"]}
    assert (bool(ranks["ada/mybot"]), bool(ranks["bob/mybot"])) == (True, True)


def test_it_takes_no_heat_of_a_tournament_and_no_game_among_house_bots(busy_site, sandbox):
    assert run_the_lane(busy_site, sandbox) is None


def test_the_ladders_of_an_arena_that_nobody_uses_play_nothing(store):
    switch_on_first_ladders(store, OPERATOR)
    assert dispatch(store, sandboxed=True) == []
