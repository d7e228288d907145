import pytest
from sqlalchemy import select

from arena.store.models import FileRow
from tests.support.bots import BIGGEST
from tests.support.course import SMALLEST, ok, refusal
from tests.support.site import PASSWORD
from tests.support.stores import new_tournament, on_sqlite_only, play_everything


def log_in(site, name):
    return site.visitor().api("POST", "/login", json={"name": name, "password": PASSWORD})


def test_there_can_be_several_organisers_and_the_last_one_stays(site):
    boss, ada = site.member("boss", organiser=True), site.member("ada")
    assert "only organiser" in refusal(boss.api("POST", "/accounts/boss/dismiss"))[1]
    ok(boss.api("POST", "/accounts/ada/appoint"))
    assert "dismiss them first" in refusal(ada.api("POST", "/accounts/boss/suspend", json={"reason": "x"}))[1]
    ok(ada.api("POST", "/accounts/boss/dismiss"))
    assert [person.get("/organiser").status_code for person in (ada, boss)] == [200, 403]


def test_a_suspended_account_is_locked_out_and_told_why_until_staff_lift_that(course):
    for name in ("ada", "dee"):
        course.upload(name)
        ok(course["tutor"].api("POST", f"/accounts/{name}/suspend", json={"reason": "rude names"}))

    def barred():
        return [ok(course.boss.api("GET", f"/bots/{bot}{course.query}"))["barred"] for bot in ("red/bot", "dee/bot")]

    assert (course["dee"].api("GET", "/account").status_code, course["dee"].get("/account").status_code) == (401, 302)
    assert refusal(log_in(course.site, "dee")) == (
        403,
        "this account is suspended, until staff lift that. Their reason: rude names",
    )
    assert barred() == [False, True]  # Ada's teammate plays on.
    ok(course["tutor"].api("POST", "/accounts/dee/reinstate"))
    assert (log_in(course.site, "dee").status_code, barred()) == (201, [False, False])


@on_sqlite_only
def test_an_assistant_cannot_act_on_other_staff_or_erase_anyone(course):
    ok(course.boss.api("PUT", f"{course.path}/members/owen", json={"role": "owner"}))
    assert course["tutor"].api("POST", "/accounts/owen/suspend", json={"reason": "x"}).status_code == 403
    assert course["tutor"].api("POST", "/accounts/ada/erase").status_code == 403
    assert course["tutor"].api("PUT", f"{course.path}/members/tutor", json={"role": "owner"}).status_code == 403


def test_a_barred_bot_leaves_the_ranking_and_its_owner_cannot_bring_it_back(site, sandbox):
    boss, ada = site.member("boss", organiser=True), site.member("ada")
    ada.upload()
    site.give_verdict("ada/mybot", 1)
    boss.api("POST", "/tournaments", json={"bots": ["ada/mybot", "random"], "deals": 1})
    play_everything(site.store, sandbox)

    def listed():
        return "ada/mybot" in [row["bot"] for row in ok(ada.api("GET", "/rankings"))["standings"]]

    ok(boss.api("POST", "/bots/ada/mybot/bar", json={"reason": "it cheats"}))
    assert not listed()
    for response in (ada.api("PATCH", "/bots/ada/mybot", json={"retired": False}), ada.upload(SMALLEST)):
        assert refusal(response) == (403, "ada/mybot is barred, until staff lift that. Their reason: it cheats")
    assert "this is the code of ada/mybot" in refusal(ada.upload(f"\n{BIGGEST}  \n", "innocent.py"))[1]
    ok(site.member("bob").upload())
    assert "barred" in refusal(ada.api("POST", "/challenges", json={"bot": "ada/mybot", "opponent": "greedy"}))[1]
    assert "ada/mybot" not in ok(boss.api("POST", "/tournaments/preview", json={}))["forecast"]["bots"]
    assert "it cheats" not in site.visitor().get("/bots/ada/mybot").text
    assert ada.api("POST", "/bots/ada/mybot/unbar").status_code == 403
    ok(boss.api("POST", "/bots/ada/mybot/unbar"))
    assert listed()


def test_a_version_can_be_deleted_unless_something_needs_it(course):
    def delete(number):
        response = course["bob"].api("DELETE", f"/bots/red/bot/versions/{number}{course.query}")
        return response.json["error"] if response.status_code != 204 else "deleted"

    course.upload("ada")
    course.announce(bots=["red/bot", "greedy"])
    course.upload("ada", code=SMALLEST)
    course.announce(deadline=course.time(), at=course.time(3600))
    course.upload("ada")
    course.upload("ada", passed=False)
    course.upload("ada")
    course.upload("ada", passed=None)
    needs = [
        "played in a tournament",
        "active at the deadline",
        "deleted",
        "deleted",
        "it is active",
        "being validated",
    ]
    assert [need in delete(number) for number, need in enumerate(needs, 1)] == [True] * 6
    assert delete(3) == "deleted"
    with course.store.read() as session:
        assert session.scalar(select(FileRow).filter_by(version_id=course.version_id("red/bot", 3))) is None
    assert (
        "has been deleted"
        in refusal(course["ada"].api("PATCH", f"/bots/red/bot{course.query}", json={"active_version": 3}))[1]
    )
    assert "has been deleted" in refusal(course["ada"].api("GET", f"/bots/red/bot/versions/3/source{course.query}"))[1]


def test_what_staff_do_is_logged_with_who_did_it_and_what_is_refused_is_not(course):
    course.upload("ada")
    number = course.announce(audience="staff", name="Trial", bots=["greedy", "random"])
    ok(course["tutor"].api("POST", f"/tournaments/{number}/pause"))
    assert course["tutor"].api("POST", f"/tournaments/{number}/release", json={"audience": "own"}).status_code == 403
    ok(course.release(number))
    ok(course["tutor"].api("POST", f"/bots/red/bot/bar{course.query}", json={"reason": "copied"}))
    ok(course["tutor"].api("POST", "/accounts/cy/rename", json={"name": "cyril"}))
    acts = ok(course["tutor"].api("GET", f"{course.path}/log"))["acts"]
    assert [(act["by"], act["act"]) for act in acts[:6]] == [
        ("tutor", "renamed cy to cyril"),
        ("tutor", "barred red/bot: copied"),
        ("boss", "released tournament 1 to the audience everyone"),
        ("tutor", 'chose "pause" for tournament 1'),
        ("boss", "announced tournament 1 (Trial)"),
        ("boss", "entered tutor as assistant, in the team tutor"),
    ]
    new_tournament(course.store)
    assert ok(course.boss.api("GET", "/contests/default/log"))["acts"][0]["by"] is None


@pytest.mark.parametrize("method", ["POST", "PUT", "PATCH", "DELETE"])
@on_sqlite_only
def test_no_route_changes_the_log(course, method):
    assert course.boss.api(method, f"{course.path}/log").status_code == 405
