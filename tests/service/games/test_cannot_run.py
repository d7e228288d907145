"""A version forfeits nothing for what the arena has not tested it with."""

import pytest

from arena.service.games import cannot_run
from arena.store.models import FileRow, GameRow, ValidationRow
from tests.support.bots import BIGGEST, bot_text
from tests.support.course import ok
from tests.support.sandboxes import working
from tests.support.stores import change, on_sqlite_only, play_everything, rows

pytestmark = on_sqlite_only

NEEDS_A_PACKAGE = {"to start": bot_text(on_import="import lost_package"), "to move": bot_text("import lost_package")}


@pytest.fixture
def boss(site):
    return site.member("boss", organiser=True)


def tournament_after_a_package_is_lost(site, boss, sandbox, code):
    """The version's file is changed in place of the machine, and its validation was on another image."""
    site.member("ada").upload(rules="duel")
    site.give_verdict("ada/mybot", 1)
    change(site.store, FileRow, FileRow.path.endswith(".py"), content=code.encode())
    change(site.store, ValidationRow, environment="the old image")
    ok(boss.api("POST", "/tournaments", json={"bots": ["ada/mybot", "greedy", "random"], "deals": 1}))
    play_everything(site.store, sandbox)
    return ok(boss.api("GET", "/tournaments/1"))


@pytest.mark.parametrize("code", NEEDS_A_PACKAGE.values(), ids=NEEDS_A_PACKAGE)
def test_its_games_wait_for_a_lost_package_and_the_operator_is_told(site, boss, sandbox, code):
    report = tournament_after_a_package_is_lost(site, boss, sandbox, code)
    assert (report["state"], rows(site.store, GameRow.forfeited)) == ("running", [(0,), (0,)])
    assert ("lost_package" in report["waiting_for"], "lost_package" in boss.get("/organiser").text) == (True, True)
    assert "lost_package" not in site.visitor().get("/tournaments/1").text

    change(site.store, FileRow, FileRow.path.endswith(".py"), content=BIGGEST.encode())
    cannot_run.try_them_again(site.store)
    play_everything(site.store, sandbox)
    assert (ok(boss.api("GET", "/tournaments/1"))["state"], rows(site.store, GameRow.forfeited)) == (
        "finished",
        [(0,)] * 6,
    )


def test_once_an_organiser_releases_it_it_forfeits_and_the_tournament_ends(site, boss, sandbox):
    tournament_after_a_package_is_lost(site, boss, sandbox, NEEDS_A_PACKAGE["to start"])
    boss.post("/organiser/release", bot="ada/mybot")
    play_everything(site.store, sandbox)
    report = ok(boss.api("GET", "/tournaments/1"))
    assert (report["state"], report["standings"][-1]["forfeits"]) == ("finished", 4)


def test_a_bot_cannot_hold_up_a_tournament_by_faking_a_lost_package(site, boss, sandbox):
    site.member("ada").upload(bot_text("if view.time_left > 6: import lost_package"), rules="duel")
    play_everything(site.store, sandbox)
    ok(boss.api("POST", "/tournaments", json={"bots": ["ada/mybot", "greedy"], "deals": 1, "clock": "10+0.1"}))
    play_everything(site.store, sandbox)
    report = ok(boss.api("GET", "/tournaments/1"))
    assert (report["state"], report["standings"][-1]["forfeits"]) == ("finished", 2)


def test_games_that_a_bot_enters_later_are_validated_first(site, boss, sandbox):
    ada = site.member("ada")
    ada.upload(bot_text("assert view.rules.name == 'duel'"), rules="duel")
    play_everything(site.store, sandbox)
    for _ in range(2):
        ok(ada.api("PATCH", "/bots/ada/mybot", json={"rules": ["duel", "classic"], "players": [3]}))
    play_everything(site.store, sandbox)
    bot = ok(ada.api("GET", "/bots/ada/mybot"))
    assert (bot["rules"], bot["active_version"], rows(site.store, ValidationRow.passed)) == (
        ["duel"],
        1,
        [(False,), (True,)],
    )


@pytest.mark.parametrize("line", ["open('/tmp/cache', 'w')", "open('/bot/mybot.py')"])
def test_a_version_that_passed_under_bubblewrap_forfeits_nothing_under_landlock(site, boss, bubblewrap, line):
    site.member("ada").upload(bot_text(line), rules="duel")
    play_everything(site.store, bubblewrap)
    ok(boss.api("POST", "/tournaments", json={"bots": ["ada/mybot", "greedy"], "deals": 1}))
    play_everything(site.store, working("landlock"))
    assert (ok(boss.api("GET", "/tournaments/1"))["state"], rows(site.store, GameRow.deal)) == ("running", [])
