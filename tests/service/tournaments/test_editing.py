from datetime import datetime, timedelta

import pytest
from werkzeug.datastructures import MultiDict

from arena.competition.timetable import Timetable
from arena.errors import InputError
from arena.store.models import TournamentRow
from tests.support.course import ok, refusal
from tests.support.pages import form_with
from tests.support.stores import change, dispatch, new_tournament, on_sqlite_only

NEXT_MONTH = (datetime.now() + timedelta(days=30)).strftime("%Y-%m-%d")


def test_a_scheduled_tournament_is_corrected_and_keeps_its_number_its_seed_and_its_other_terms(course):
    number = course.announce(
        name="Cpu", at=f"{NEXT_MONTH} 18:00", timezone="Asia/Tokyo", players=3, deals=7, remote=False
    )
    before = course.tournament(number)
    after = ok(
        course["tutor"].api("PATCH", f"/tournaments/{number}", json={"name": "Cup", "at": f"{NEXT_MONTH} 19:30"})
    )
    changed = {key for key in before if before[key] != after[key]}
    assert (changed, after["starts_at"] - before["starts_at"]) == ({"name", "starts_at", "deadline"}, 5400)
    act = ok(course.boss.api("GET", f"{course.path}/log"))["acts"][0]["act"]
    assert act == f"changed tournament 1: name Cpu → Cup, at {NEXT_MONTH} 18:00 → {NEXT_MONTH} 19:30"

    assert (
        "too few bots"
        in refusal(course.boss.api("PATCH", f"/tournaments/{number}", json={"bots": [], "open": False}))[1]
    )
    assert course.tournament(number) == after
    assert ok(course.boss.api("PATCH", f"/tournaments/{number}", json={"at": None}))["state"] == "running"
    assert "only a scheduled one" in refusal(course.boss.api("PATCH", f"/tournaments/{number}", json={"deals": 3}))[1]
    assert ok(course.boss.api("PATCH", f"/tournaments/{number}", json={"name": "Mug"}))["name"] == "Mug"


def test_an_assistant_cannot_release_a_tournament_by_editing_it(course):
    number = course.announce(audience="staff", at=course.time(3600))
    assert course["tutor"].api("PATCH", f"/tournaments/{number}", json={"audience": "everyone"}).status_code == 403


def test_a_bot_is_excluded_from_an_open_tournament_and_the_page_says_so(course):
    course.upload("ada")
    course.upload("cy")
    number = course.announce(bots=["greedy"], open=True, at=course.time(3600))
    forecast = ok(course.boss.api("PATCH", f"/tournaments/{number}", json={"excluded": ["red/bot"]}))["forecast"]
    assert forecast["bots"] == ["greedy", "blue/bot"]
    assert forecast["notes"] == ["red/bot is left out: staff have excluded it from this tournament"]


@on_sqlite_only
def test_a_copy_has_the_same_terms_and_the_operators_files_but_a_seed_of_its_own(site, user):
    boss = site.member("boss", organiser=True)
    new_tournament(site.store, [user.folder / "mybot.py", "greedy", "greedy"], deals=3, seed="first")
    first, copy = (
        ok(boss.api("GET", "/tournaments/1")),
        ok(boss.api("POST", "/tournaments/1/copy", json={"name": "Again"})),
    )
    assert (copy["id"], copy["name"], copy["bots"], copy["deals"]) == (2, "Again", ["greedy", "greedy#2", "mybot"], 3)
    assert copy["seed_hash"] != first["seed_hash"]


@pytest.mark.parametrize(
    "terms",
    [
        {
            "players": 3,
            "options": ["free-draw"],
            "remote": False,
            "wait_minutes": 0,
            "forfeit_limit": 0.125,
            "settle": 2,
        },
        {"challengers": ["counter"], "bots": ["greedy"], "repeat": "weekly", "audience": "members"},
        {"bots": ["tutor/hidden"], "pass_mark": 0.555, "deadline": f"{NEXT_MONTH} 12:00", "excluded": ["red/bot"]},
        {"final_of": 1, "finalists": 3, "format": "knockout", "audience": "staff"},
    ],
)
@on_sqlite_only
def test_the_edit_form_as_it_is_shown_changes_nothing(course, terms):
    course.upload("tutor", "hidden")
    course.upload("ada")
    course.announce()
    number = course.announce(at=f"{NEXT_MONTH} 18:00", timezone="Europe/Berlin", **terms)
    before, page = course.tournament(number), course.boss.get(path := f"/tournaments/{number}/edit")
    for button in ("Preview", "Save it"):
        form = form_with(button, page.text, path)
        page = course.boss.client.post(path, data=MultiDict(form.filled(button)))
    assert (page.location, course.tournament(number)) == (f"/tournaments/{number}", before)


@pytest.mark.parametrize(("repeat", "days"), [("daily", 1), ("weekly", 7)])
def test_daily_and_weekly_begin_at_the_given_time_and_keep_their_hour(repeat, days):
    timetable = Timetable("2031-03-29 18:00", timezone="Europe/Berlin", repeat=repeat)
    first = timetable.first_start(datetime.fromisoformat("2031-01-01T00:00Z").timestamp())
    assert first == datetime.fromisoformat("2031-03-29T17:00Z").timestamp()
    assert next(timetable.slots(first)) - first == days * 86400 - 3600  # Summer time begins on the 30th.
    with pytest.raises(InputError, match="needs the time of its first start"):
        Timetable(repeat=repeat)


def test_a_weekly_series_goes_on_with_its_audience_and_its_next_tournament_can_be_edited(course):
    course.announce(at=f"{NEXT_MONTH} 18:00", repeat="weekly", audience="own")
    change(course.store, TournamentRow, starts_at=1)
    dispatch(course.store)
    following = ok(course.boss.api("PATCH", "/tournaments/2", json={"name": "Weekly"}))
    assert (following["state"], following["repeat"], following["audience"]) == ("scheduled", "weekly", "own")
    assert course.tournament(1)["next_id"] == 2
