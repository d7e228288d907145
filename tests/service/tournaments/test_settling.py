"""Tournaments that play on until their podium is sure, and pages that say when it is not."""

import json

import pytest

from arena.rating.standing import format_chance
from arena.store.models import TableParticipantRow
from tests.support.pages import form_with
from tests.support.stores import new_tournament, on_sqlite_only, play_everything, rows


@pytest.fixture
def boss(site):
    return site.member("boss", organiser=True)


@pytest.mark.slow
@on_sqlite_only
def test_it_plays_on_until_the_first_place_is_sure_and_its_records_rebuild_the_result(site, boss, user):
    number = new_tournament(site.store, ["greedy", "random", "counter"], deals=1, seed="settle", settle=1)
    assert "play on among themselves" in boss.api("GET", f"/tournaments/{number}").json["win_rule"]
    play_everything(site.store)
    ended = boss.api("GET", f"/tournaments/{number}").json
    assert (ended["settled"], ended["too_close_to_call"], ended["winner"]) == (True, False, "counter")
    assert ended["settling_rounds"] > 0
    assert ended["games"] == ended["games_scheduled"] > 6
    assert "First place is at least 99.5% sure" in site.visitor().get(f"/tournaments/{number}").text

    user.write("games.jsonl", boss.api("GET", f"/tournaments/{number}/records").data)
    rebuilt = user.json("rate", "games.jsonl", "--settle", 1)
    assert rebuilt["settled"]
    assert [{key: s[key] for key in rebuilt["standings"][0]} for s in ended["standings"]] == rebuilt["standings"]
    assert user.run("verify", "games.jsonl", "--seed", "settle").returncode == 0
    assert len({json.loads(line)["deal"] for line in user.read("games.jsonl").splitlines()}) == ended["games"] / 2


def test_twins_spend_the_budget_alone_and_stay_too_close_to_call(site, boss):
    new_tournament(site.store, ["greedy", "greedy", "random"], deals=30, seed="twins", settle=1, max_games=200)
    play_everything(site.store)
    ended = boss.api("GET", "/tournaments/1").json
    assert (ended["state"], ended["games"], ended["settled"]) == ("finished", 200, False)
    assert [sorted(group) for group in ended["in_doubt"]] == [["greedy", "greedy#2"]]
    assert rows(site.store, TableParticipantRow.key).count(("random",)) == 2
    assert "First place is not 99.5% sure, so it is too close to call" in site.visitor().get("/tournaments/1").text


def test_a_narrow_lead_is_not_called_a_win(site, boss):
    new_tournament(site.store, ["greedy", "rusher", "baiter"], deals=1, seed="narrow")
    play_everything(site.store)
    ended = boss.api("GET", "/tournaments/1").json
    assert (ended["too_close_to_call"], ended["settled"]) == (True, None)
    assert sum(s["chance_best"] for s in ended["standings"]) == pytest.approx(1, abs=0.01)
    assert "too close to call" in site.visitor().get("/tournaments/1").text
    assert all("being measured" in site.visitor().get(path).text for path in ("/rankings", "/"))
    assert " wins." not in site.visitor().get("/tournaments/1").text.partition("Standings")[0]


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        ({"settle": 1, "challengers": ["search"]}, "only a round-robin"),
        ({"max_games": 5000}, "also say how many places"),
        ({"settle": 1, "max_games": 100}, "the round-robin alone has 2,000 games"),
        ({"settle": -1}, "from 0 to 100"),
    ],
)
def test_terms_that_cannot_be_settled_are_refused(boss, body, complaint):
    assert complaint in boss.api("POST", "/tournaments", json=body).json["error"]


def test_the_form_previews_the_rule_and_the_budget(boss):
    form = form_with("Preview", boss.get("/tournaments/new").text, "/tournaments/new")
    page = boss.client.post(form.action, data=dict(form.filled("Preview", settle="3", max_games="9000"))).text
    assert ("the first 3 places in doubt" in page, "With settling, up to 9,000 games" in page) == (True, True)


def test_the_terms_the_verdict_and_the_table_name_one_bar(site, boss):
    new_tournament(site.store, ["greedy", "greedy"], deals=5, seed="twins", settle=1, max_games=20)
    play_everything(site.store)
    page = site.visitor().get("/tournaments/1").text
    assert ("until that is 99.5% sure" in page, "is not 99.5% sure" in page, "95% sure" in page) == (True, True, False)
    assert [format_chance(chance) for chance in (0.98, 0.993, 0.996)] == ["98%", "99%", ">99%"]


def test_the_previews_time_includes_settling(boss):
    forecast = boss.api("POST", "/tournaments/preview", json={"settle": 1, "max_games": 200_000}).json["forecast"]
    assert forecast["seconds_with_settling"] > 5 * forecast["seconds"]
