"""An upload gets a rating, or its author is told why not. Its measured pace makes the estimates honest."""

import pytest

from arena.competition.ladder import MAX_SECONDS
from arena.service.jobs import heartbeats
from arena.service.ladders.switching import all_ladders, switch_on_first_ladders
from arena.service.permissions import OPERATOR
from arena.store.models import LadderTimeRow
from tests.support.bots import bot_text
from tests.support.stores import dispatch, first_bot, new_tournament, on_sqlite_only, play_everything


@pytest.fixture
def boss(site):
    return site.member("boss", organiser=True)


@pytest.fixture
def ada(site):
    author = site.member("ada")
    author.upload(rules="duel")
    site.give_verdict("ada/mybot", 1)
    with site.store.write() as session:
        for role in ("scheduler", "worker"):
            heartbeats.beat(session, heartbeats.Service(role, role, sandboxed=True))
    return author


def plans(author):
    return " ".join(author.api("GET", "/bots/ada/mybot/versions/1").json["outlook"]["plans"])


def test_a_new_arena_gets_two_ladders_once(site, boss):
    switch_on_first_ladders(site.store, OPERATOR)
    assert [str(ladder.pool) for ladder in all_ladders(site.store, OPERATOR)] == ["duel", "classic, 4 seats"]
    boss.api("PUT", "/ladders", json={"target": None})
    switch_on_first_ladders(site.store, OPERATOR)
    assert len(all_ladders(site.store, OPERATOR)) == 1


def test_a_bot_that_nothing_will_play_says_so_and_its_owner_is_told_whom_to_ask(site, boss, ada):
    assert "Nothing is due to play it" in plans(ada)
    assert "Ask an organiser (boss) to" in ada.get("/bots/ada/mybot").text
    assert "Ask an organiser to" in site.visitor().get("/bots/ada/mybot").text


def test_a_bot_is_told_what_will_play_it_and_when(site, boss, ada):
    boss.api("POST", "/tournaments", json={"name": "Cup", "cron": "0 3 1 1 *"})
    assert "Tournament 1 (Cup) admits it, and starts at 2" in plans(ada)
    boss.api("PUT", "/ladders", json={"target": 25})
    assert "(duel) will play it as soon as a worker is free" in plans(ada)
    running = new_tournament(site.store)
    assert f"once tournament {running} leaves a worker free" in plans(ada)
    boss.api("POST", f"/tournaments/{running}/cancel")
    dispatch(site.store, sandboxed=True)
    assert "(duel) is playing it now" in plans(ada)


def test_an_unrated_bot_goes_before_the_house_bots(site, boss, ada):
    boss.api("PUT", "/ladders", json={"target": 25})
    with_house_bots = dispatch(site.store, slots=2, sandboxed=True)
    with site.store.read() as session:
        assert ["/" in first_bot(session, job_id) for job_id in with_house_bots] == [True, False]


def test_the_ladder_stops_when_it_has_spent_its_time_on_a_version(site, boss, ada):
    boss.api("PUT", "/ladders", json={"target": 25})
    with site.store.write() as session:
        session.add(LadderTimeRow(version_id=1, pool_id=1, seconds=3 * MAX_SECONDS, played_at=0))
    (job_id,) = dispatch(site.store, sandboxed=True)
    with site.store.read() as session:
        assert first_bot(session, job_id) != "ada/mybot"
    assert "has spent all the time" in plans(ada)


@pytest.mark.slow
@on_sqlite_only
def test_the_preview_goes_by_the_pace_that_validation_measured_and_gives_the_worst_case(site, boss):
    boss.upload(bot_text("burn(0.005)"), rules="duel")
    play_everything(site.store)
    body = {"bots": ["boss/mybot", "greedy"], "deals": 1000}
    forecast = boss.api("POST", "/tournaments/preview", json=body).json["forecast"]
    assert forecast["unmeasured"] == []
    assert 2000 * 30 * 0.004 < forecast["seconds"] < 2000 * 2 * 30 * 0.1 < forecast["seconds_at_worst"]
