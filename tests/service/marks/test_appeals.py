"""After a milestone: a team sees why, and staff answer its appeal."""

import re

from tests.support.bots import bot_text
from tests.support.course import Course, ok, refusal
from tests.support.pages import press
from tests.support.stores import everything_stored, on_sqlite_only


def games_in(page):
    return sorted(set(re.findall('href="(/games/[0-9/]+)"', page.text)))


def staff(term, method, path, **body):
    return term.course["tutor"].api(method, f"/tournaments/1/{path}", json=body or None)


def test_a_team_is_told_its_costliest_habits_and_nothing_of_the_deals(term):
    course = term.course
    assert 'href="/tournaments/1/feedback"' in course["cy"].get(f"{course.path}/team").text
    page = course["cy"].get("/tournaments/1/feedback")
    habits = re.findall('<th scope="row">(.*?)</th><td class="number">([0-9.]+)<', page.text)
    assert (len(habits), games_in(page), "from 4 of its games" in page.text) == (3, [], True)
    assert course["cy"].get("/tournaments/1/feedback?team=red").status_code == 403
    assert len(games_in(course["tutor"].get("/tournaments/1/feedback?team=red"))) == 4

    term.extend(0, "cy", course.time(3600))
    assert "Costliest habits" not in course["cy"].get("/tournaments/1/feedback").text
    ok(course.boss.api("PATCH", course.path, json={"review": False}))
    assert "Costliest habits" not in course["ada"].get("/tournaments/1/feedback").text


@on_sqlite_only
def test_a_team_that_forfeits_is_told_its_line_but_nothing_before_a_release(site, sandbox):
    course = Course(site, sandbox)
    course.upload("ada", code=bot_text("assert self.moves < 4, view.hand"))
    course.announce(bots=["greedy"], pass_mark=0.5, audience="staff")
    course.play()
    assert course["ada"].get("/tournaments/1/feedback").status_code == 403
    assert "have not been released" in refusal(course.boss.api("PUT", "/tournaments/1/showings/red"))[1]
    ok(course.release(1, "own"))
    page = course["ada"].get("/tournaments/1/feedback").text
    assert ("4 of 4 games were forfeited" in page, "assert self.moves &lt; 4" in page) == (True, True)


def test_staff_show_one_team_its_games_once_no_extension_is_open(term):
    course, before = term.course, term.course.time()
    reds, blues = (games_in(course.boss.get(f"/tournaments/1/feedback?team={team}")) for team in ("red", "blue"))
    term.extend(0, "dee", course.time(3600))
    assert "its last extension has ended" in refusal(staff(term, "PUT", "showings/blue"))[1]
    ok(staff(term, "DELETE", "extensions/dee"))
    assert course["cy"].get(blues[0]).status_code == 404
    ok(staff(term, "PUT", "showings/blue"))
    once = everything_stored(course.store)
    ok(staff(term, "PUT", "showings/cy"))
    assert everything_stored(course.store) == once

    assert games_in(course["cy"].get("/tournaments/1/feedback")) == blues
    seen = {(who, game): course[who].get(game).status_code for who in ("cy", "ada") for game in (blues[0], reds[0])}
    assert [key for key, status in seen.items() if status == 200] == [("cy", blues[0])]
    assert course.tournament(1, course["cy"])["seed"] is None
    assert (
        "later uploads could know the deals"
        in refusal(staff(term, "POST", "extensions", team="dee", until=course.time(60)))[1]
    )
    ok(staff(term, "POST", "extensions", team="blue", until=before))


def test_an_override_replaces_a_mark_with_its_reason_until_it_is_withdrawn(term):
    course, derived = term.course, term.marks()
    assert ok(staff(term, "PUT", "overrides/red?dry_run=true", points=0, reason="copied"))["changed_marks"]
    assert term.marks() == derived
    changed = ok(staff(term, "PUT", "overrides/red", points=0, reason="copied"))["changed_marks"]
    assert [(each["account"], each["before"], each["after"]) for each in changed] == [
        (name, "passed", "failed") for name in ("ada", "bob")
    ]
    for _ in range(2):
        ok(staff(term, "PUT", "overrides/bob", points=0.5, reason="owned up"))
    assert term.statuses() == {"ada": ["failed"], "bob": ["partial"], "cy": ["failed"], "dee": ["nothing handed in"]}
    own = ok(course["bob"].api("GET", f"{course.path}/team"))["marks"][0]["result"]
    assert (own["points"], own["reason"]) == (0.5, "staff have set the mark: owned up")
    assert [(act["by"], act["act"]) for act in ok(course.boss.api("GET", f"{course.path}/log"))["acts"][:2]] == [
        ("tutor", "set the points of bob in tournament 1 to 0.5: owned up"),
        ("tutor", "set the points of ada, bob in tournament 1 to 0: copied"),
    ]
    assert "Points of bob: 0.5, as staff have set the mark: owned up" in course["tutor"].get("/tournaments/1").text
    ok(course.release(1, "members"))
    assert "owned up" not in course["ada"].get("/tournaments/1").text + course["cy"].api("GET", "/tournaments/1").text
    ok(staff(term, "DELETE", "overrides/red"))
    assert term.marks() == derived


@on_sqlite_only
def test_an_override_needs_a_reason_a_person_and_points_that_the_milestone_has(term):
    assert "give a reason" in refusal(staff(term, "PUT", "overrides/cy", points=1, reason=" "))[1]
    assert "give 0 to 1 points" in refusal(staff(term, "PUT", "overrides/cy", points=2, reason="x"))[1]
    assert "did you mean blue" in refusal(staff(term, "PUT", "overrides/bleu", points=1, reason="x"))[1]
    shown = press(term.course["tutor"], "/tournaments/1", "Override the mark", who="cy", points="0.25", reason="ill")
    assert "partial (0.25 points)" in shown.text
