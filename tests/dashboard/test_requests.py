"""What a request may hold is the same on a form and in the API, and an answer shows only what is named for it."""

from dataclasses import dataclass

import pytest

from arena.reasons import Reason, typed_text
from arena.service.tournaments.choices import TournamentChoices
from arena_dashboard.api.publishing import publish
from tests.support.stores import on_sqlite_only

BOTS = "greedy\nrandom"


@on_sqlite_only
@pytest.mark.parametrize(
    ("field", "least", "most"), [("deals", 1, 1_000_000), ("settle", 0, 100), ("wait_minutes", 0, 10_080)]
)
def test_a_number_states_and_enforces_its_own_range(site, field, least, most):
    boss = site.member("boss", organiser=True)
    box = boss.get("/tournaments/new").text.partition(f'<input name="{field}"')[2].partition(">")[0]
    assert f'min="{least}" max="{most}"' in box
    complaint = f"{field} must be a whole number from {least} to {most:,}, not "
    for wrong in (least - 1, most + 1, 1.5, "many", True):
        assert complaint in boss.post("/tournaments/new", bots=BOTS, **{field: wrong}).text
        assert boss.api("POST", "/tournaments", json={field: wrong}).json == {"error": f'{complaint}"{wrong}"'}


@on_sqlite_only
def test_a_japanese_keyboard_can_fill_in_the_form_and_a_mistake_is_explained_in_japanese(site):
    boss = site.member("boss", organiser=True)
    typed = {"deals": "\uff11\uff12", "players": "\uff12", "forfeit_percent": "\uff12\uff0e\uff15", "clock": "\uff19+1"}
    boss.post_previewed("/tournaments/new", bots=BOTS, **typed)
    made = boss.api("GET", "/tournaments/1").json
    assert (made["deals"], made["forfeit_limit"], made["clock"]) == (12, 0.025, "9+1")
    assert "from 0 to 100, not" in boss.post("/tournaments/new", bots=BOTS, forfeit_percent="101").text
    assert "1以上1,000,000以下の整数" in boss.post("/tournaments/new?lang=ja", bots=BOTS, deals="0").text


@on_sqlite_only
def test_what_is_typed_into_the_form_counts_and_not_the_link_that_led_to_it(site):
    boss = site.member("boss", organiser=True)
    boss.post_previewed("/tournaments/new?players=3&option=free-draw", bots=BOTS, players=2)
    made = boss.api("GET", "/tournaments/1").json
    assert (made["players"], made["options"]) == (2, [])


@on_sqlite_only
@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        ({"deal": 3}, 'unknown field "deal"'),
        ({"bots": "greedy"}, "bots must be a list"),
        ({"bots": [1]}, "bots must be text"),
        ({"open": "perhaps"}, 'open must be true or false, not "perhaps"'),
        ({"repeat": "hourly"}, 'repeat is one of daily, weekly, not "hourly"'),
        ({"pass_mark": 60}, 'pass_mark must be a share from 0 to 1, such as 0.6 for 60%, not "60"'),
    ],
)
def test_a_wrong_field_is_named_with_what_it_takes(site, body, complaint):
    refused = site.member("boss", organiser=True).api("POST", "/tournaments", json=body)
    assert (refused.status_code, refused.json) == (400, {"error": complaint})


@on_sqlite_only
def test_the_terms_that_a_tournament_reports_announce_it_again_and_a_copy_needs_no_body(site):
    boss = site.member("boss", organiser=True)

    def terms(answer):
        return {
            key: value
            for key, value in answer.json.items()
            if key in TournamentChoices.model_fields.keys() - {"deadline"}
        }

    first = terms(boss.api("POST", "/tournaments", json={"bots": BOTS.split(), "deals": 3, "settle": 1}))
    assert terms(boss.api("POST", "/tournaments", json=first)) == first
    assert terms(boss.api("POST", "/tournaments/1/copy")) == first


@on_sqlite_only
def test_an_upload_may_repeat_a_field(site):
    ada = site.member("ada")
    ada.upload(rules=["classic"], players=[3, 4])
    assert ada.api("GET", "/bots/ada/mybot").json["players"] == [3, 4]


@dataclass
class _Inner:
    why: Reason | None
    secret: str


@dataclass
class _Outer:
    parts: list[_Inner]

    @property
    def size(self) -> int:
        return len(self.parts)


def test_an_answer_has_only_the_attributes_that_are_named_also_in_the_reports_inside_it():
    with pytest.raises(TypeError, match=r"publish .*_Inner.* first"):
        publish("Outer", _Outer, "parts")
    publish("Inner", _Inner, "why")
    answer = publish("Outer", _Outer, "parts size")
    report = _Outer([_Inner(typed_text("late"), "seed"), _Inner(None, "seed")])
    assert answer.of(report).model_dump() == {"parts": [{"why": "late"}, {"why": None}], "size": 2}
