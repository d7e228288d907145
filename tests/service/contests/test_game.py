"""A contest can name the one game that it plays."""

from arena.service.ladders.switching import all_ladders
from arena.service.permissions import OPERATOR
from tests.support.course import Course, ok, refusal
from tests.support.pages import press
from tests.support.stores import on_sqlite_only


def entered(course, bot):
    found = ok(course.boss.api("GET", f"/bots/{bot}{course.query}"))
    return found["rules"], found["players"]


def ladders(course):
    return [
        (each.pool.rules.name, each.pool.rules.players) for each in all_ladders(course.store, OPERATOR, course.slug)
    ]


def test_uploads_enter_it_alone_and_its_ladder_is_on(site):
    course = Course(site, rules="classic", players=4)
    assert (entered(course, course.upload("ada")), ladders(course)) == ((["classic"], [4]), [("classic", 4)])
    far = ok(course["cy"].api("POST", f"/remote-bots{course.query}", json={"name": "far"}))["name"]
    assert entered(course, far) == (["classic"], [4])
    assert "Table sizes" not in course["ada"].get(f"/submit{course.query}").text


@on_sqlite_only
def test_a_request_that_names_no_game_is_for_the_contests_own(site):
    course = Course(site, rules="classic", players=2)
    challenge = {"bot": course.upload("ada"), "opponent": "greedy"}
    answers = [
        course["ada"].api("GET", f"/rankings{course.query}"),
        course["ada"].api("POST", f"/challenges{course.query}", json=challenge),
        course.boss.api("POST", f"/tournaments{course.query}", json={}),
    ]
    assert [ok(answer)["rules"] for answer in answers] == ["classic"] * 3
    assert ok(course["ada"].api("GET", f"/rankings{course.query}&players=2"))["rules"] == "duel"


@on_sqlite_only
def test_another_game_is_refused_with_the_flags_for_its_own(site):
    course = Course(site, players=4)
    course.upload("ada")
    refused = [
        course["ada"].upload(rules="duel"),
        course["ada"].api("PATCH", f"/bots/red/bot{course.query}", json={"players": [2]}),
        course.boss.api(
            "POST", f"/tournaments{course.query}", json={"bots": ["greedy"], "pass_mark": 0.5, "players": 2}
        ),
    ]
    assert ["--rules classic --players 4" in refusal(answer)[1] for answer in refused] == [True] * 3
    assert "Create it" in press(course.boss, f"/tournaments/new{course.query}", "Preview").text


@on_sqlite_only
def test_the_form_makes_a_duel_contest_and_the_choice_can_be_undone(site):
    boss = site.member("boss", organiser=True)
    press(boss, "/contests", "Make the contest", slug="lab", title="Lab")
    assert [ok(boss.api("GET", "/contests/lab"))[key] for key in ("rules", "players")] == ["duel", 2]
    press(boss, "/contests/lab/staff", "Save", game="any")
    assert [ok(boss.api("GET", "/contests/lab"))[key] for key in ("rules", "players")] == [None, None]
    assert "duel" in refusal(boss.api("PATCH", "/contests/lab", json={"rules": "duel", "players": 3}))[1]
