"""The standing ladder, challenges, and whose turn it is."""

import pytest

from arena.bots import QUICK
from arena.service.games import matches
from arena.service.jobs import kinds, leases
from arena.service.ladders import field
from arena.service.tournaments.challenge import MAX_OPEN_CHALLENGES
from arena.store.models import HistoryRow, JobRow, LadderTimeRow, MatchRow
from arena.store.now import Now
from tests.support.bots import bot_text
from tests.support.stores import change, dispatch, first_bot, new_tournament, play_everything, rows

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def without_the_slow_house_bot(monkeypatch):
    monkeypatch.setattr(field, "REVISIONS", QUICK)


def entered(site, author, content=bot_text("pass"), **fields):  # noqa: B008
    """A version that has passed without a match."""
    version = author.upload(content, **fields).json
    site.give_verdict(version["bot"], version["number"])


def ranked(site):
    return {s["bot"]: s for s in site.visitor().api("GET", "/rankings").json["standings"]}


def queued(site, slots=1):
    """The kind and first bot of each job that one round sends. They then count as done."""
    sent = dispatch(site.store, slots, sandboxed=True)
    with site.store.read() as session:
        found = [(session.get_one(JobRow, job_id).kind, first_bot(session, job_id)) for job_id in sent]
    change(site.store, JobRow, JobRow.id.in_(sent), state="done")
    return found


def challenge(author, opponent="greedy", **body):
    body = {"bot": f"{author.account.name}/mybot", "opponent": opponent, "deals": 1, **body}
    return author.api("POST", "/challenges", json=body).json


def test_it_plays_until_every_interval_is_on_target_rests_and_places_a_new_version_at_once(site):
    boss = site.member("boss", organiser=True)
    assert boss.api("PUT", "/ladders", json={"target": 150}).json["target"] == 150
    play_everything(site.store)
    assert set(ranked(site)) == set(QUICK)
    at_rest = rows(site.store, MatchRow.id), rows(site.store, HistoryRow.id)
    assert [dispatch(site.store, slots=4) for _ in range(3)] == [[]] * 3
    assert (rows(site.store, MatchRow.id), rows(site.store, HistoryRow.id)) == at_rest

    for number in (1, 2):
        entered(site, boss, "from arena.bots.rusher import Rusher")
        play_everything(site.store)
        mine = ranked(site)["boss/mybot"]
        assert (mine["version"], mine["comparable"], mine["high"] - mine["low"] <= 300) == (number, True, True)
    assert [s["above_next"] is None for s in ranked(site).values()] == [False] * len(QUICK) + [True]
    history = boss.api("GET", "/rankings/history?bot=boss/mybot").json["history"]
    assert (history[0]["version"], history[-1]["version"], history[-1]["games"]) == (2, 1, 16)
    met = boss.api("GET", "/rankings/head-to-head?bot=boss/mybot").json["head_to_head"]
    assert sum(row["games"] for row in met) == mine["games"]

    boss.api("PATCH", "/bots/boss/mybot", json={"players": [3]})
    assert set(ranked(site)) == set(QUICK)
    boss.post("/organiser/ladders", off="")
    entered(site, boss, players=[2])
    assert dispatch(site.store) == []


def test_a_bot_that_keeps_faulting_is_benched_and_only_its_owner_is_told_why(site, sandbox, monkeypatch):
    # With `random`, the ladder might give up on the bot before its third match.
    monkeypatch.setattr(field, "REVISIONS", ("greedy", "baiter"))
    ada, bob, boss = site.member("ada"), site.member("bob"), site.member("boss", organiser=True)
    entered(site, ada, bot_text("print('<i>oops'); 1 / 0"))
    boss.api("PUT", "/ladders", json={"target": 200})
    play_everything(site.store, sandbox)
    assert bob.api("GET", "/bots/ada/mybot").json["benched"]
    (why,) = ada.api("GET", "/bots/ada/mybot/benchings").json["benchings"]
    assert ("3 matches in a row" in why["reason"], "ZeroDivisionError" in why["reason"]) == (True, True)
    assert "&lt;i&gt;oops" in ada.get("/bots/ada/mybot").text
    assert "oops" not in bob.get("/bots/ada/mybot").text
    ada.post("/bots/ada/mybot", unbench="")
    assert queued(site) == [("ladder", "ada/mybot")]


def test_validation_comes_first_then_challenges_tournaments_and_the_ladder(site):
    ada, boss = site.member("ada"), site.member("boss", organiser=True)
    entered(site, ada)
    boss.api("PUT", "/ladders", json={"target": 25})
    new_tournament(site.store)
    challenge(ada)
    ada.upload()
    assert [kind for kind, _ in queued(site, slots=4)] == ["validation", "challenge", "tournament", "ladder"]


def test_no_account_can_starve_the_others(site):
    ada, bob = site.member("ada"), site.member("bob")
    for author in (ada, bob):
        entered(site, author)
    for _ in range(MAX_OPEN_CHALLENGES):
        challenge(ada)
    assert "wait for one to end" in challenge(ada)["error"]
    assert queued(site, slots=9) == [("challenge", "ada/mybot")]
    change(site.store, JobRow, JobRow.kind == "challenge", seconds=1, worked_at=Now())
    first_challenge = next(job for job, kind in rows(site.store, JobRow.id, JobRow.kind) if kind == "challenge")
    challenge(bob)
    assert queued(site) == [("challenge", "bob/mybot"), ("challenge", "ada/mybot")]
    change(site.store, JobRow, JobRow.id == first_challenge, seconds=kinds.SHARE_SECONDS + 1)
    new_tournament(site.store)
    assert queued(site) == [("tournament", "greedy"), ("challenge", "ada/mybot")]


def test_a_challenge_that_is_cancelled_still_counts_against_its_account(site):
    ada = site.member("ada")
    entered(site, ada)
    challenge(ada)
    (job_id,) = dispatch(site.store, sandboxed=True)
    with site.store.write() as session:
        lease = leases.claim(session, job_id, "worker", 60, sandboxed=True)
    change(site.store, JobRow, claimed_at=Now() - 200)
    with site.store.write() as session:
        leases.renew(session, lease, 60, 0)
    ada.api("POST", "/tournaments/1/cancel")
    with site.store.read() as session:
        assert kinds.seconds_used(session, ("challenge",))[ada.account.id] >= 200


def test_the_ladder_serves_the_account_that_has_had_least(site):
    ada, bob, boss = site.member("ada"), site.member("bob"), site.member("boss", organiser=True)
    for author, name in (ada, "a"), (ada, "b"), (bob, "c"):
        entered(site, author, name=name)
    boss.api("PUT", "/ladders", json={"target": 25})
    with site.store.write() as session:
        session.add(LadderTimeRow(version_id=1, pool_id=1, seconds=5, played_at=Now()))
    (job_id,) = dispatch(site.store, sandboxed=True)
    with site.store.read() as session:
        order = [match.table.participants[0].name for match in matches.of_job(session, job_id)]
    assert order == ["bob/c", "ada/a", "ada/b"]


def test_a_challenge_is_unrated_fills_its_table_with_copies_and_shows_on_both_bots_pages(site, sandbox):
    ada, bob = site.member("ada"), site.member("bob")
    for author in (ada, bob):
        entered(site, author)
    bob.api("POST", "/remote-bots", json={"name": "far"})
    assert "it is offline" in challenge(ada, "bob/far")["error"]
    assert "deals must be a whole number from 1 to 500" in challenge(ada, deals=501)["error"]
    made, cancelled = challenge(ada, "bob/mybot", players=3), challenge(ada)
    assert bob.api("POST", f"/tournaments/{cancelled['id']}/cancel").status_code == 403
    assert ada.api("POST", f"/tournaments/{cancelled['id']}/cancel").json["state"] == "cancelled"
    play_everything(site.store, sandbox)
    report = bob.api("GET", f"/tournaments/{made['id']}").json
    assert (report["rated"], report["games"]) == (False, 3)
    assert sorted(report["bots"]) == ["ada/mybot", "bob/mybot", "bob/mybot#2"]
    assert bob.api("GET", "/pools").json["pools"] == bob.api("GET", "/tournaments").json["tournaments"] == []
    assert "ada/mybot challenges bob/mybot" in site.visitor().get("/bots/bob/mybot").text
    assert "%232" not in site.visitor().get(f"/tournaments/{made['id']}").text
