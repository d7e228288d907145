"""What the pages say will play is what then plays."""

import io
import re
from random import Random

import pytest

from arena.service.contests.own_team import own_team
from arena.store.models import TournamentRow
from arena.store.now import Now
from tests.support.course import SMALLEST, ok, refusal
from tests.support.stores import change, dispatch, on_sqlite_only

TEAM_OF = {"ada": "red", "cy": "blue", "dee": "dee"}
TOURNAMENTS = (
    {"bots": ["greedy", "random"], "open": True},
    {"bots": ["greedy", "random"], "open": True, "bots_per_account": 2},
    {"bots": ["greedy", "random"], "open": True, "excluded": ["red/a"], "rules": "classic"},
    {"bots": ["greedy", "random", "red/a", "blue/a@1"]},
    {"bots": ["greedy", "random", "red/a"], "open": True},
    {"bots": ["greedy"], "pass_mark": 0.5},
)


def do_anything(course, rng):
    """Do what an author or the staff might. It may be refused."""
    student, name = rng.choice(list(TEAM_OF)), rng.choice("abc")
    person, path = course[student], f"/bots/{TEAM_OF[student]}/{name}"
    match rng.choice(["upload"] * 4 + ["change"] * 4 + ["delete", "bar"]):
        case "upload":
            file = io.BytesIO(SMALLEST.encode()), f"{name}.py"
            if (answer := person.api("POST", f"/bots{course.query}", data={"file": file})).status_code == 202:
                course.site.give_verdict(answer.json["bot"], answer.json["number"], rng.random() < 0.7, course.slug)
        case "change":
            changes = [
                {"entry": True},
                {"retired": True},
                {"retired": False},
                {"active_version": 1},
                {"rules": ["duel"]},
            ]
            person.api("PATCH", path + course.query, json=rng.choice(changes))
        case "delete":
            person.api("DELETE", f"{path}/versions/{rng.randint(1, 2)}{course.query}")
        case "bar":
            course.boss.api("POST", f"{path}/bar{course.query}", json={"reason": "x"})


def promises(course):
    """Return what the pages of the versions, the bots and the teams say: each as tournament, bot and version."""
    of_versions, of_bots, of_teams = set(), set(), set()
    for name in (bot["name"] for bot in ok(course.boss.api("GET", f"/bots{course.query}"))["bots"]):
        bot = ok(course.boss.api("GET", f"/bots/{name}{course.query}"))
        for plan in bot["outlook"]["plans"]:
            if found := re.match(r"Tournament (\d+) .* (?:admits it|takes its version (\d+))", plan):
                of_bots.add((int(found[1]), name, int(found[2] or bot["active_version"])))
        for number in (version["number"] for version in bot["versions"]):
            plans = ok(course.boss.api("GET", f"/bots/{name}/versions/{number}{course.query}"))["outlook"]["plans"]
            of_versions |= {
                (int(n), name, number) for plan in plans for n in re.findall(r"Tournament (\d+) .* admits", plan)
            }
    for student in TEAM_OF:
        for plan in own_team(course.store, course[student].account, course.slug).plans:
            if found := re.search(r"version (\d+) of (\S+) plays in tournament (\d+)", str(plan)):
                of_teams.add((int(found[3]), found[2], int(found[1])))
    return of_versions, of_bots, of_teams


@on_sqlite_only
@pytest.mark.parametrize("seed", range(6))
def test_what_the_pages_say_will_play_is_what_then_plays(course, seed):
    rng = Random(seed)
    for student in TEAM_OF:
        course.upload(student, "a")
    numbers = []
    for terms in rng.sample(TOURNAMENTS, 3):  # A page names no more than three.
        for _ in range(8):
            do_anything(course, rng)
        deadline = rng.choice([None, course.time()])
        numbers.append(course.announce(**terms, at=course.time(3600), deadline=deadline))
    for _ in range(8):
        do_anything(course, rng)
    dispatch(course.store, slots=0, sandboxed=True)
    said = promises(course)

    change(course.store, TournamentRow, starts_at=Now())
    dispatch(course.store, slots=0, sandboxed=True)
    playing = {
        (number, bot["bot"].partition("@")[0], bot["version"])
        for number in numbers
        for bot in course.tournament(number)["participants"]
        if "/" in bot["bot"]
    }
    assert playing
    assert said == (playing, playing, playing)


def plans(course, bot):
    return ok(course.boss.api("GET", f"/bots/{bot}{course.query}"))["outlook"]["plans"]


@on_sqlite_only
def test_of_two_bots_the_one_that_is_left_out_is_told_why(course):
    first, second = course.upload("dee", "first"), course.upload("dee", "second")
    course.announce(name="Cup", at=course.time(3600))
    assert plans(course, second)[0].startswith("Tournament 1 (Cup) admits it")
    assert plans(course, first) == [
        "As things stand, tournament 1 (Cup) leaves it out: an account may enter 1, and its newest go first."
    ]


def test_the_bots_of_an_empty_team_rest_until_someone_is_in_it_again(course):
    bot = course.upload("cy")
    ok(course.boss.api("PUT", f"{course.path}/members/cy", json={"team": "red"}))
    assert plans(course, bot) == ["It rests, since its team has no members."]
    assert bot not in ok(course.boss.api("POST", f"/tournaments/preview{course.query}", json={}))["forecast"]["bots"]
    ok(course.boss.api("PUT", f"{course.path}/members/cy", json={"team": "blue"}))
    assert bot in ok(course.boss.api("POST", f"/tournaments/preview{course.query}", json={}))["forecast"]["bots"]


@on_sqlite_only
def test_a_bot_comes_back_only_with_code(course):
    def patch(**changes):
        return course["dee"].api("PATCH", f"/bots/dee/bot{course.query}", json=changes)

    course.upload("dee")
    course.upload("dee", code=SMALLEST)
    ok(patch(retired=True))
    ok(course["dee"].api("DELETE", f"/bots/dee/bot/versions/2{course.query}"))
    assert "the files of version 2 of dee/bot are deleted" in refusal(patch(retired=False))[1]
    assert not ok(patch(retired=False, active_version=1))["retired"]
