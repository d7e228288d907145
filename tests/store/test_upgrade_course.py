"""A course that 0.2.0 has stored, with names in every place that then held them, and with staff's slips."""

import json
import re
from contextlib import closing
from pathlib import Path

import pytest

from arena.service.admin.backup import restore_from
from arena.service.permissions import OPERATOR
from arena.store.database import Store
from arena.store.models import TableRow
from tests.support.course import ok
from tests.support.sample_arena import PLACES, as_far_as
from tests.support.site import Person, Site
from tests.support.stores import dispatch, everything_as_text, play_everything, rows

SAMPLE = Path(__file__).parents[1] / "data" / "upgrades" / "0008-course"
THEN = json.loads((SAMPLE / "answers.json").read_text())
WITHOUT_ITS_OPPONENT = 4


@pytest.fixture
def store(settings):
    with closing(Store(settings)) as store:
        restore_from(store, OPERATOR, SAMPLE / "backup.gz")
        yield store


@pytest.fixture
def boss(settings, store):
    return Person(Site(settings, store).app, THEN["token"])


def without_forfeits(text):
    """The reason for a mark is worded when it is read, and now begins with the games that were forfeited."""
    return re.sub("[0-9]+ of [0-9]+ games were forfeited, and ", "", text)


def without_places(keys):
    return {key: value for key, value in keys.items() if key not in PLACES and (key, "rank" in keys) != ("bots", True)}


def without_what_is_derived_anew(path, answer):
    """What will play is foreseen from the workers that are alive, and a ranking's places now need more games."""
    if "?contest=" in path:
        answer = json.loads(json.dumps(answer), object_hook=without_places)
    if answer.get("state") == "scheduled":  # A restore gives it a new seed.
        answer = answer | {"seed_hash": None}
    answer = json.loads(without_forfeits(json.dumps(answer)))
    if "head_to_head" in answer:
        answer["head_to_head"].sort(key=lambda meeting: (meeting["bot"], meeting["opponent"]))
    if path.endswith("/marks"):
        return {member["account"]: member["results"][0] for member in answer["members"]}
    return {
        key: value for key, value in answer.items() if key not in ("outlook", "forecast", "waiting_for", "win_rule")
    }


def test_its_standings_marks_and_records_are_the_same_and_nothing_is_played_again(boss, store):
    tables = rows(store, TableRow.id, TableRow.void)
    assert dispatch(store, sandboxed=True) == []
    for path, then in THEN["answers"].items():
        now = as_far_as(
            without_what_is_derived_anew(path, then), without_what_is_derived_anew(path, ok(boss.api("GET", path)))
        )
        assert json.loads(json.dumps(now)) == json.loads(json.dumps(without_what_is_derived_anew(path, then))), path
    assert {path: without_forfeits(boss.api("GET", path).text) for path in THEN["downloads"]} == THEN["downloads"]
    assert rows(store, TableRow.id, TableRow.void) == tables


def test_a_milestone_whose_opponent_was_disqualified_is_struck_until_that_is_taken_back(boss):
    assert [each["id"] for each in THEN["answers"]["/contests/course/marks"]["milestones"]] == [1, WITHOUT_ITS_OPPONENT]
    assert [each["id"] for each in ok(boss.api("GET", "/contests/course/marks"))["milestones"]] == [1]
    ok(boss.api("DELETE", f"/tournaments/{WITHOUT_ITS_OPPONENT}/disqualify?bot=random"))
    ok(boss.api("DELETE", f"/tournaments/{WITHOUT_ITS_OPPONENT}/strike"))
    members = ok(boss.api("GET", "/contests/course/marks"))["members"]
    assert {member["results"][1]["games"] for member in members if member["account"] != "fay"} == {2}


def test_withdrawing_its_extension_brings_back_the_earlier_versions_result(boss, store):
    ok(boss.api("DELETE", "/tournaments/1/extensions/blue"))
    (blue,) = (team for team in ok(boss.api("GET", "/tournaments/1"))["teams"] if team["team"] == "blue")
    assert (blue["version"], blue["games"], dispatch(store, sandboxed=True)) == (1, 4, [])


def test_an_erasure_now_leaves_no_name_behind(boss, store):
    assert "yamada was here" in everything_as_text(store)
    ok(boss.api("POST", "/accounts/bill/erase"))
    assert [name for name in ("yamada", "will/", "'will'", "bill") if name in everything_as_text(store)] == []


@pytest.mark.slow
def test_its_parked_match_goes_on(boss, store, sandbox):
    ok(boss.api("POST", "/tournaments/6/resume"))
    play_everything(store, sandbox)
    records = map(json.loads, boss.api("GET", "/tournaments/6/records").text.splitlines())
    assert [sorted(record["bots"]) for record in records] == [["blue/bot", "greedy"]] * 2
