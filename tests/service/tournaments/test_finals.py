import csv
import html
import json
import re

import pytest

from tests.support.course import SMALLEST, STRONG, Course, ok, refusal
from tests.support.site import embedded_game
from tests.support.stores import dispatch, on_sqlite_only


@pytest.fixture
def qualified(site):
    """A public contest whose tournament 1, of the five quick house bots, has finished."""
    course = Course(site, public=True)
    course.announce(deals=2)
    course.play()
    return course


def knockout(course, finalists, **terms):
    return course.announce(final_of=1, finalists=finalists, format="knockout", **{"audience": "staff", **terms})


def pairings(report):
    return [[[side["bot"] for side in pairing["bots"]] for pairing in each["pairings"]] for each in report["bracket"]]


def test_a_hidden_knockout_is_seeded_has_byes_and_new_deals_and_is_released_round_by_round(qualified):
    course, visitor = qualified, qualified.site.visitor()
    first, second, third, fourth, fifth = course.tournament(1)["bots"]
    number = knockout(course, 5)
    assert "only a knockout that has finished" in refusal(course.release(number, rounds=1))[1]
    course.play()
    report = course.tournament(number)
    assert pairings(report)[0] == [[first], [fourth, fifth], [second], [third]]
    assert [each["title"] for each in report["bracket"]] == ["Quarter-finals", "Semi-finals", "Final"]
    records = [json.loads(line) for line in course.boss.api("GET", f"/tournaments/{number}/records").text.splitlines()]
    assert (len(records), len({record["deck"] for record in records})) == (16, 8)
    played = [pairing for each in report["bracket"] for pairing in each["pairings"] if pairing["table"]]
    for pairing, start in zip(played, range(0, 16, 4), strict=True):
        for side in pairing["bots"]:
            places = [
                (record["places"][record["bots"].index(side["bot"])], record["places"])
                for record in records[start : start + 4]
            ]
            assert side["wins"] == sum((place == 1) / both.count(1) for place, both in places)
        assert next(side["wins"] for side in pairing["bots"] if side["won"]) >= 2
    assert report["winner"] == next(side["bot"] for side in played[-1]["bots"] if side["won"])
    assert [row["rank"] for row in report["standings"]] == [1, 2, 3, 3, 5]

    for rounds, games in (0, 0), (1, 4), (2, 12):
        if rounds:
            ok(course.release(number, rounds=rounds))
        seen = course.tournament(number, visitor)
        assert (seen["bracket"], seen["winner"], seen["seed"], seen["standings"]) == (
            report["bracket"][:rounds],
            None,
            None,
            [],
        )
        assert visitor.api("GET", f"/tournaments/{number}/records").text.count('"deck"') == games
        assert visitor.api("GET", f"/games/{played[-1]['table']}/0/0").status_code == 404
        assert ok(visitor.api("GET", f"/rankings{course.query}"))["games"] == 40
    assert ok(course.release(number, rounds=3))["audience"] == "everyone"
    assert course.tournament(number, visitor)["winner"] == report["winner"]
    assert ok(visitor.api("GET", f"/rankings{course.query}"))["games"] == 56


@pytest.mark.parametrize("chosen", ["knockout", "round-robin"])
@on_sqlite_only
def test_the_presenters_page_shows_a_game_of_each_pairing_and_nothing_ahead_of_its_step(qualified, chosen):
    course = qualified
    number = course.announce(final_of=1, finalists=3, format=chosen, audience="staff")
    path = f"/tournaments/{number}/present"
    assert course["tutor"].get(path).status_code == 400
    course.play()
    assert course["ada"].get(path).status_code == 403
    pages = [course["tutor"].get(path)]
    while link := re.search('rel="next" class="button" href="([^"]+)"', pages[-1].text):
        pages.append(course["tutor"].get(html.unescape(link[1])))
    games = [frozenset(bot["bot"] for bot in embedded_game(page)["bots"]) for page in pages if 'id="game"' in page.text]
    assert len(games) == len(set(games)) == (2 if chosen == "knockout" else 3)
    assert "side won" not in pages[0].text
    assert course.tournament(number)["winners"][0] in re.search('class="headline.*', pages[-1].text)[0]
    assert course.tournament(number, course["ada"])["bracket"] == []


@pytest.mark.slow
def test_a_final_waits_for_its_qualifier_and_takes_the_teams_bots_in_the_versions_that_qualified(playing_course):
    course = playing_course
    for name in ("ada", "cy", "dee"):
        course.upload(name, code=SMALLEST)
    course.announce(bots=["greedy"], open=True, deals=1)
    number = course.announce(final_of=1, finalists=2, deals=1)
    course.upload("ada", code=STRONG)
    ok(course.boss.api("POST", f"/bots/dee/bot/bar{course.query}", json={"reason": "x"}))
    dispatch(course.store, slots=0, sandboxed=True)
    assert course.tournament(number)["state"] == "scheduled"
    course.play()
    report = course.tournament(number)
    assert (report["state"], sorted((bot["bot"], bot["version"]) for bot in report["participants"])) == (
        "finished",
        [("blue/bot", 1), ("red/bot", 1)],
    )


@on_sqlite_only
def test_a_bot_that_is_disqualified_during_a_knockout_loses_its_pairing_and_the_rest_goes_on(qualified):
    course = qualified
    first, _, _, fourth, _ = course.tournament(1)["bots"]
    number = knockout(course, 4)
    ok(course.boss.api("POST", f"/tournaments/{number}/disqualify", json={"bot": first, "reason": "x"}))
    course.play()
    report = course.tournament(number)
    assert (report["state"], report["bracket"][0]["pairings"][0]["decided_by"]) == ("finished", "disqualification")
    assert fourth in pairings(report)[1][0]
    runner_up = next(bot for bot in pairings(report)[1][0] if bot != report["winner"])
    assert (
        ok(course.boss.api("POST", f"/tournaments/{number}/disqualify", json={"bot": report["winner"], "reason": "x"}))[
            "winner"
        ]
        == runner_up
    )


@pytest.mark.parametrize(
    ("terms", "complaint"),
    [
        ({"final_of": 9}, "no such tournament"),
        ({"finalists": 1}, "from 2 to 64"),
        ({"players": 3, "finalists": 3}, "played at two seats"),
        ({"bots": ["greedy"]}, "lists none"),
        ({"audience": "members"}, "would give away the results"),
        ({"final_of": None}, "give that one's number"),
    ],
)
@on_sqlite_only
def test_a_final_that_cannot_be_is_refused(course, terms, complaint):
    course.announce(audience="staff")
    body = {"final_of": 1, "finalists": 2, "format": "knockout", "audience": "staff", **terms}
    assert complaint in refusal(course.boss.api("POST", f"/tournaments{course.query}", json=body))[1]


@on_sqlite_only
def test_a_final_is_cancelled_with_its_qualifier(course):
    course.announce()
    number = knockout(course, 2)
    ok(course.boss.api("POST", "/tournaments/1/cancel"))
    course.play()
    assert course.tournament(number)["notes"] == [
        "it could not start: tournament 1, from which it takes its finalists, is cancelled"
    ]


@pytest.mark.slow
def test_a_final_waits_for_the_extensions_in_its_qualifier(playing_course):
    course = playing_course
    course.upload("ada")
    course.upload("cy")
    course.announce(bots=["random"], pass_mark=0)
    ok(course.boss.api("POST", "/tournaments/1/extensions", json={"team": "dee", "until": course.time(3600)}))
    course.play()
    number = knockout(course, 3)
    course.upload("dee")
    course.play()
    assert course.tournament(number)["state"] == "scheduled"
    ok(course.boss.api("POST", "/tournaments/1/extensions", json={"team": "dee", "until": course.time()}))
    course.play()
    assert sorted(course.tournament(number)["bots"]) == ["blue/bot", "dee/bot", "red/bot"]


def test_a_qualifier_cannot_be_hidden_from_the_audience_of_its_final(course):
    course.announce(at=course.time(3600))
    number = knockout(course, 3, audience="everyone")
    assert "would give away" in refusal(course.boss.api("PATCH", "/tournaments/1", json={"audience": "staff"}))[1]
    for each in number, 1:
        ok(course.boss.api("PATCH", f"/tournaments/{each}", json={"audience": "staff"}))


@on_sqlite_only
@pytest.mark.parametrize("finalists", [2, 5])
def test_after_its_winner_is_disqualified_a_knockout_has_one_winner_and_all_its_other_finalists(qualified, finalists):
    course, number = qualified, knockout(qualified, finalists)
    course.play()
    before = course.tournament(number)
    (runner_up,) = set(pairings(before)[-1][0]) - {before["winner"]}
    ok(course.boss.api("POST", f"/tournaments/{number}/disqualify", json={"bot": before["winner"], "reason": "x"}))

    after = course.tournament(number)
    (final,) = after["bracket"][-1]["pairings"]
    assert [side["bot"] for side in final["bots"] if side["won"]] == after["winners"] == [runner_up]
    assert final["decided_by"] == "disqualification"
    sheet = list(csv.DictReader(course.boss.api("GET", f"/tournaments/{number}/standings.csv").text[1:].splitlines()))
    assert sorted(row["bot"] for row in sheet) == sorted(set(before["bots"]) - {before["winner"]})
    assert (sheet[0]["place"], sheet[0]["bot"]) == ("1", runner_up)


@on_sqlite_only
def test_the_page_that_leads_to_the_presentation_keeps_the_winner_folded_away(qualified):
    number = knockout(qualified, 2)
    qualified.play()
    page, winner = qualified.boss.get(f"/tournaments/{number}").text, qualified.tournament(number)["winner"]
    above, _, folded = page.partition("Show the results, which are not released")
    assert ("Present it round by round" in above, winner in above, winner in folded) == (True, False, True)


@on_sqlite_only
def test_a_final_that_waits_for_its_qualifier_says_so(course):
    course.announce(at=course.time(3600))
    page = course.boss.get(f"/tournaments/{knockout(course, 4)}").text
    assert ("It gets its finalists once tournament 1" in page, "too few bots" in page) == (True, False)
