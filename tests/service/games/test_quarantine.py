"""Matches that kill their workers."""

import json

import pytest

from arena.errors import InputError
from arena.service.games import matches
from arena.service.games.quarantine import quarantined_versions, release_from_quarantine
from arena.service.job_handlers import run_job
from arena.service.jobs import leases
from arena.service.permissions import OPERATOR
from arena.service.tournaments.control import control
from arena.service.tournaments.reports import report
from arena.store.models import MatchRow, TableRow
from tests.support.bots import BIGGEST, bot_text
from tests.support.stores import change, dispatch, new_tournament, play_everything, rows, worker_of

pytestmark = pytest.mark.slow

# A file given to `arena tournament` runs unconfined, so it can do what a kernel's out-of-memory killer would.
KILLS_ITS_REFEREE = """
import psutil
referee = psutil.Process().parent().parent()
if "--billiard-fork" in referee.cmdline():
    referee.kill()
"""


def test_a_match_that_always_kills_its_worker_fails_blocks_nothing_and_gets_its_bot_quarantined(user):
    user.write("poison.py", bot_text(on_import=KILLS_ITS_REFEREE))
    bots = ["poison.py", "mybot.py", "greedy"]
    result = user.run("tournament", *bots, "--deals", 40, "--json", ARENA_LEASE_SECONDS="2", ARENA_WORKERS="3")
    outcome = json.loads(result.stdout)
    assert (result.returncode, outcome["state"]) == (1, "stalled")
    assert {s["bot"]: (s["games"], s["forfeits"]) for s in outcome["standings"]} == dict.fromkeys(
        ["mybot", "greedy"], (80, 0)
    )
    assert "through no fault of a bot" in result.stderr
    assert "Quarantined: poison, version 1" in user.run("organise", "list").stdout
    assert "poison cannot play: it is quarantined" in user.run("tournament", *bots).stderr
    assert user.run("organise", "release", "poison").returncode == 0
    assert "Quarantined" not in user.run("organise", "list").stdout


def play(store, deadly):
    """The worker dies in every heat that `deadly` is true of, given the names of its bots."""
    while sent := dispatch(store):
        for job_id in sent:
            with store.write() as session:
                if deadly({bot.name for match in matches.of_job(session, job_id) for bot in match.table.participants}):
                    leases.claim(session, job_id, "worker", -1, sandboxed=False)
            run_job(worker_of(store), job_id)


@pytest.fixture
def files(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.py").write_text(BIGGEST)
    return [tmp_path / "a.py", tmp_path / "b.py"]


def test_only_the_version_in_common_is_quarantined_and_after_its_release_it_plays_all_it_missed(store, files):
    number = new_tournament(store, [*files, "greedy"], deals=20)
    play(store, lambda names: "b" in names)
    assert [(held.bot, held.version) for held in quarantined_versions(store, OPERATOR)] == [("b", 1)]
    assert (report(store, OPERATOR, number).state, str(report(store, OPERATOR, number).last_failure)) == (
        "stalled",
        "b version 1 is quarantined",
    )

    with pytest.raises(InputError, match="a is not quarantined"):
        release_from_quarantine(store, OPERATOR, "a")
    release_from_quarantine(store, OPERATOR, "b")
    control(store, OPERATOR, number, "retry")
    play_everything(store)
    assert (report(store, OPERATOR, number).state, report(store, OPERATOR, number).games) == ("finished", 120)


def test_workers_that_die_in_every_match_get_nobody_quarantined(store, files):
    number = new_tournament(store, [*files, "greedy"], deals=16)
    play(store, lambda names: True)
    assert (report(store, OPERATOR, number).failed_matches, quarantined_versions(store, OPERATOR)) == (6, [])


def test_the_pages_show_a_quarantine(site):
    boss = site.member("boss", organiser=True)
    boss.upload(rules="duel")
    play_everything(site.store)
    boss.api("POST", "/tournaments", json={"bots": ["boss/mybot", "greedy", "random"], "deals": 16})
    play(site.store, lambda names: "boss/mybot" in names)
    assert boss.api("GET", "/bots/boss/mybot").json["quarantined"]
    assert "Workers kept dying" in site.visitor().get("/bots/boss/mybot").text
    assert "boss/mybot</a>, version 1" in boss.get("/organiser").text
    boss.post("/organiser/release", bot="boss/mybot")
    assert not boss.api("GET", "/bots/boss/mybot").json["quarantined"]


def test_an_author_cannot_frame_a_rival_with_one_deadly_version_after_another(site):
    boss, eve, ada = site.member("boss", organiser=True), site.member("eve"), site.member("ada")
    ada.upload()
    site.give_verdict("ada/mybot", 1)
    for number in (1, 2):
        eve.upload()
        site.give_verdict("eve/mybot", number)
        eve.api("POST", "/challenges", json={"bot": "eve/mybot", "opponent": "ada/mybot", "deals": 1})
        boss.api("POST", "/tournaments", json={"bots": ["eve/mybot", "ada/mybot"], "deals": 1})
    change(site.store, TableRow, needs_sandbox=False)
    new_tournament(site.store)
    new_tournament(site.store)
    play(site.store, lambda names: "eve/mybot" in names)
    assert len(rows(site.store, MatchRow.id)) == 6
    assert "ada/mybot" not in [held.bot for held in quarantined_versions(site.store, OPERATOR)]
