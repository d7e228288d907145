"""Before a milestone's deadline: who is ready, and practice."""

import pytest

from arena.store.models import TournamentRow
from tests.support.bots import bot_text
from tests.support.course import copy_of, ok, refusal
from tests.support.stores import everything_stored, on_sqlite_only, rows

PATH = "/tournaments/1/practice"


@pytest.fixture
def ahead(playing_course):
    """Red has a strong entry and a later upload that failed, and blue a weak entry. The opponent is secret."""
    course = playing_course
    ok(course.import_list("account,team\neve,green\nfay,grey"))
    secret = course.upload("tutor", "mystery", copy_of("greedy"))
    course.upload("ada", code=copy_of("counter"))
    course.upload("ada", passed=False)
    course.upload("cy", code=copy_of("random"))
    course.upload("eve", passed=False)
    course.announce(bots=[secret], pass_mark=0.35, deals=100, at=course.time(3600))
    return course


def prospects(person, method="GET"):
    return {team["team"]: team["prospect"] for team in ok(person.api(method, PATH))["teams"]}


def test_staff_see_who_has_nothing_whose_upload_failed_and_who_would_probably_pass(ahead):
    tutor, without = ahead["tutor"], {"dee": "nothing uploaded", "grey": "nothing uploaded", "green": "nothing valid"}
    assert prospects(tutor) == without | {"blue": "not tried", "red": "not tried"}
    assert [team["team"] for team in ok(tutor.api("GET", PATH))["teams"] if team["latest_failed"]] == ["green", "red"]
    assert prospects(tutor, "POST") == without | {"blue": "being tried", "red": "being tried"}
    ahead.play()
    played = everything_stored(ahead.store)
    assert prospects(tutor, "POST") == without | {"blue": "likely to fail", "red": "likely to pass"}
    assert everything_stored(ahead.store) == played

    ahead.upload("cy", code=copy_of("rusher"))
    ahead.upload("fay", passed=None)
    assert prospects(tutor).items() >= {"blue": "not tried", "red": "likely to pass", "grey": "being tested"}.items()
    ok(tutor.api("PATCH", "/tournaments/1", json={"bots": ["baiter"]}))
    assert prospects(tutor)["red"] == "not tried"


def test_a_team_practises_only_if_staff_allow_it_and_learns_only_its_share(ahead):
    ada = ahead["ada"]
    assert (
        refusal(ada.api("POST", PATH))
        == refusal(ada.api("GET", PATH))
        == (403, "its staff have not opened it for practice")
    )
    ok(ahead.boss.api("PATCH", "/tournaments/1", json={"practice": True}))
    assert prospects(ada, "POST") == {"red": "being tried"}
    assert "there is no entry to try" in refusal(ahead["eve"].api("POST", PATH))[1]
    ahead.play()
    (own,) = ok(ahead["bob"].api("GET", PATH))["teams"]
    assert (own["games"], own["low"] < own["share"] < own["high"], prospects(ahead.boss)["blue"]) == (
        200,
        True,
        "not tried",
    )

    milestone, practice = rows(ahead.store, TournamentRow.id, TournamentRow.secret, TournamentRow.rated, by=1)
    assert (milestone[1] != practice[1], practice[2]) == (True, False)
    assert [ada.get(path).status_code for path in ("/tournaments/2", "/games/1/0/0", "/matches/1")] == [404, 404, 404]
    pages = (PATH, "/tournaments/1", f"/bots/red/bot{ahead.query}", f"/tournaments{ahead.query}")
    assert [path for path in pages if "mystery" in ada.get(path).text] == []


@on_sqlite_only
def test_after_the_deadline_only_a_team_with_an_extension_practises(term):
    course = term.course
    ok(course.boss.api("PATCH", "/tournaments/1", json={"practice": True}))
    term.extend(0, "cy", course.time(3600))
    assert "a deadline that is ahead" in refusal(course["ada"].api("POST", PATH))[1]
    assert prospects(course["cy"], "POST") == prospects(course.boss) == {"blue": "being tried"}


@on_sqlite_only
def test_a_team_is_told_what_keeps_its_bot_out_and_why_it_forfeits_in_practice(playing_course):
    course = playing_course
    course.upload("ada", code=bot_text("1 / 0"))
    ok(course.boss.api("POST", f"/bots/{course.upload('cy')}/bar{course.query}", json={"reason": "x"}))
    course.announce(bots=["greedy"], pass_mark=0.5, practice=True, at=course.time(3600))
    ok(course["ada"].api("POST", PATH))
    course.play()
    assert "ZeroDivisionError" in course["ada"].get(PATH).text
    assert "blue/bot is left out: staff have barred it" in course["cy"].get(PATH).text
