import io
import re

from arena.service.accounts.logins import new_reset_token
from arena.service.permissions import OPERATOR
from tests.support.course import CLASS_LIST, Course, ok, refusal
from tests.support.pages import form_with
from tests.support.site import PASSWORD
from tests.support.stores import everything_stored, on_sqlite_only

MEMBERS = [
    ("ada", "Student One", "red", "contestant"),
    ("bob", "Student Two", "red", "contestant"),
    ("cy", "Student Three", "blue", "contestant"),
    ("dee", "Student Four", "dee", "contestant"),
    ("tutor", "The Tutor", "tutor", "assistant"),
]


def test_an_import_makes_accounts_teams_and_links_and_a_second_one_changes_nothing(site):
    course = Course(site, class_list=None)
    empty = everything_stored(site.store)
    shown = ok(course.import_list(CLASS_LIST, dry_run=True))
    assert shown["changes"][0] == "ada (Student One): new account, contestant, in the team red."
    assert (shown["links"], everything_stored(site.store)) == ([], empty)
    done = ok(course.import_list(CLASS_LIST))
    assert (done["changes"], course.members()) == (shown["changes"], MEMBERS)

    link = done["links"][0]["link"].removeprefix("http://localhost")
    assert site.visitor().api("POST", "/login", json={"name": "ada", "password": ""}).status_code == 401
    assert site.visitor().post(link, password=PASSWORD).location == "/contests/course"
    assert site.visitor().get(link).status_code == 404
    once = everything_stored(site.store)
    again = ok(course.import_list(CLASS_LIST.replace("red", "RED").replace("ada", "Ada")))
    assert (again["changes"], again["links"], again["unchanged"], everything_stored(site.store)) == ([], [], 5, once)


def test_a_changed_list_moves_renames_and_adds_and_removes_only_when_asked(course):
    course.upload("cy")
    changed = "account,name,team\nada,Student Uno,red\nbob,Student Two,red\ncy,Student Three,red\neve,Student Five,\n"
    report = ok(course.import_list(changed, new_links=True))
    assert report["changes"] == [
        "ada (Student Uno): was called Student One, gets a new link.",
        "bob (Student Two): gets a new link.",
        "cy (Student Three): was in the team blue and is now in the team red.",
        "eve (Student Five): new account, contestant, alone.",
        "The team blue is left empty, so its bots rest: blue/bot.",
    ]
    assert report["not_listed"] == ["dee"]
    assert ok(course.import_list(changed, remove_missing=True))["changes"] == ["dee: removed from the contest."]
    assert [row[0] for row in course.members()] == ["ada", "bob", "cy", "eve", "tutor"]


def test_two_teams_that_swap_their_only_members_keep_their_bots(course):
    bots = [course.upload("cy"), course.upload("ada")]
    ok(course.import_list("account,name,team\nada,,blue\nbob,,blue\ncy,,red"))
    assert [ok(course.boss.api("GET", f"/bots/{bot}{course.query}"))["retired"] for bot in bots] == [False, False]


def test_every_bad_row_is_named_by_its_number_and_nothing_is_imported(course):
    before = everything_stored(course.store)
    rows = "A title\naccount,name,team,role\neve,,,\n\nEve,,,\n,Nobody,,\nx y,,,\nfay,,a/b,\ngus,,,chief\nhal,,dee,\n"
    status, message = refusal(course.import_list(rows))
    assert (status, re.findall(r"row (\d+):", message)) == (400, ["5", "6", "7", "8", "9", "10"])
    assert "the account eve is also in row 3" in message
    assert everything_stored(course.store) == before


def test_an_account_that_exists_is_pointed_out_and_gets_no_link(course):
    course.site.member("eve")
    report = ok(course.import_list("account,name,team\neve,Five,", new_links=True))
    assert (report["changes"], report["links"]) == (
        ["eve (Five): an account that exists already, contestant, alone."],
        [],
    )


def test_an_owner_cannot_take_over_an_account_by_adding_it_to_their_contest(course):
    other = Course(
        course.site, boss=course.boss, slug="other", class_list="account,name,team,role\nowen,,,owner\nown1,,,"
    )
    other.boss = other["owen"]
    report = ok(other.import_list("account,name,team\nada,,\nboss,,", new_links=True))
    assert report["links"] == []
    for name, status in ("ada", 403), ("boss", 403), ("nobody", 403), ("own1", 200):
        assert other["owen"].post(f"/organiser/accounts/{name}/reset").status_code == status
        assert other["owen"].api("POST", f"/accounts/{name}/erase").status_code == status


@on_sqlite_only
def test_the_page_imports_only_what_it_has_shown(course):
    def preview():
        page = course.boss.post(
            f"{course.path}/import", class_list=(io.BytesIO(b"account,name,team\neve,,red"), "a.csv")
        )
        return dict(form_with("Import it", page.text, "").filled("Import it"))

    stale = preview()
    course.site.member("eve")
    assert "have changed since the preview" in course.boss.client.post(f"{course.path}/import", data=stale).text
    assert course.members() == MEMBERS
    course.boss.client.post(f"{course.path}/import", data=preview())
    assert ("eve", "", "red", "contestant") in course.members()


@on_sqlite_only
def test_a_student_who_forgets_the_contest_does_not_upload_in_public(course):
    status, message = refusal(course["ada"].upload())
    assert (status, "add --contest course" in message) == (403, True)
    ok(course["ada"].api("POST", "/contests/default/enter"))
    assert ok(course["ada"].upload())["bot"] == "ada/mybot"


def test_a_link_from_one_contest_makes_nobody_staff_of_another(course):
    other = Course(course.site, boss=course.boss, slug="other", class_list=None)
    appointment = "account,name,team,role\ndee,,,assistant\n"
    assert "dee has not set a password yet" in refusal(other.import_list(appointment))[1]
    assert course["dee"].account.name == "dee"
    link = new_reset_token(course.store, OPERATOR, "dee")
    ok(other.import_list(appointment))
    assert course.site.visitor().get(f"/reset/{link}").status_code == 404


def test_a_list_from_before_a_renaming_is_refused(course):
    ok(course.boss.api("POST", f"{course.path}/teams/blue/rename", json={"name": "navy"}))
    ok(course.boss.api("POST", "/accounts/dee/rename", json={"name": "dora"}))
    complaint = refusal(course.import_list(CLASS_LIST))[1]
    assert re.search("row 4: blue has been renamed to navy.*row 5: dee has been renamed to dora", complaint)
    assert ok(course.import_list(CLASS_LIST.replace("blue", "navy").replace("dee", "dora")))["changes"] == []
