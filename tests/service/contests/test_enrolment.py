import io
import re

import pytest

from arena.service.accounts.logins import new_reset_token
from arena.service.permissions import OPERATOR
from tests.support.course import CLASS_LIST, Course, ok, refusal
from tests.support.pages import form_with
from tests.support.site import PASSWORD
from tests.support.stores import everything_as_text, everything_stored, on_sqlite_only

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
    assert done["changes"] == shown["changes"]
    assert course.members() == [*MEMBERS[:3], ("dee", "Student Four", course.team_of("dee"), "contestant"), MEMBERS[4]]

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
        "ada (Student Uno): was called Student One, gets a new link, in place of any earlier one.",
        "bob (Student Two): gets a new link, in place of any earlier one.",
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
    rows = (
        "A title\naccount,name,team,role\neve,,,\n\nEve,,,\n,Nobody,,\nx y,,,\nfay,,a\u202eb,\ngus,,,chief\nhal,,dee,\n"
    )
    status, message = refusal(course.import_list(rows))
    assert (status, re.findall(r"row (\d+):", message)) == (400, ["5", "6", "7", "8", "9", "10"])
    assert "the account eve is also in row 3" in message
    assert everything_stored(course.store) == before


def test_an_account_that_registered_itself_joins_by_a_list_only_when_staff_confirm_it(course):
    squatter, listed = course.site.member("helper"), "account,name,team,role\nhelper,The Helper,,assistant"
    assert ok(course.import_list(listed, dry_run=True))["unconfirmed"] == ["helper"]
    assert "anyone could have: helper" in refusal(course.import_list(listed))[1]
    assert squatter.api("GET", f"{course.path}/members").status_code == 404
    report = ok(course.import_list(listed, existing=True, new_links=True))
    assert (report["changes"], report["links"]) == (
        ["helper (The Helper): an account that exists already, assistant, alone."],
        [],
    )
    assert ok(course.import_list(listed))["unchanged"] == 1


@on_sqlite_only
def test_the_page_asks_for_that_confirmation(course):
    course.site.member("eve")
    page = course.boss.post(f"{course.path}/import", class_list=(io.BytesIO(b"account,name,team\neve,,"), "a.csv"))
    form = dict(form_with("Import it", page.text, "").filled("Import it"))
    form.pop("existing", None)
    assert "anyone could have: eve" in course.boss.client.post(f"{course.path}/import", data=form).text
    assert course.members() == MEMBERS


def test_an_old_list_does_not_bring_an_erased_student_back(course):
    ok(course.boss.api("POST", "/accounts/dee/erase"))
    report = ok(course.import_list(CLASS_LIST))
    assert (report["changes"], report["links"]) == (["Row 5 is left out, since its account has been erased."], [])
    assert "student four" not in everything_as_text(course.store)
    assert ok(course.boss.api("PUT", f"{course.path}/members/dee", json={}))["links"]


def test_an_owner_cannot_take_over_an_account_by_adding_it_to_their_contest(course):
    other = Course(
        course.site, boss=course.boss, slug="other", class_list="account,name,team,role\nowen,,,owner\nown1,,,"
    )
    other.boss = other["owen"]
    assert "ada is from another contest" in refusal(other.import_list("account,name,team\nada,,", new_links=True))[1]
    assert course["ada"].account.name == "ada"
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
    course.boss.client.post(f"{course.path}/import", data=preview() | {"existing": "on"})
    assert ("eve", "", "red", "contestant") in course.members()


@pytest.mark.parametrize("role", ["assistant", "contestant"])
def test_a_link_from_one_contest_lets_nobody_into_another(course, role):
    other = Course(course.site, boss=course.boss, slug="other", class_list=None)
    for name in ("dee", course["ada"].account.name):
        link = new_reset_token(course.store, OPERATOR, name)
        ok(other.import_list(f"account,name,team,role\n{name},,,{role}\n"))
        assert course.site.visitor().get(f"/reset/{link}").status_code == 404


@on_sqlite_only
def test_a_returning_student_without_a_password_gets_a_link(course):
    ok(course.boss.api("PATCH", course.path, json={"archived": True}))
    next_term = Course(course.site, boss=course.boss, slug="next", class_list=None)
    assert [link["account"] for link in ok(next_term.import_list("account,name,team\ndee,,"))["links"]] == ["dee"]
    ok(next_term["dee"].api("GET", next_term.path))


def test_a_list_from_before_a_renaming_is_refused(course):
    ok(course.boss.api("POST", f"{course.path}/teams/blue/rename", json={"name": "navy"}))
    ok(course.boss.api("POST", "/accounts/dee/rename", json={"name": "dora"}))
    complaint = refusal(course.import_list(CLASS_LIST))[1]
    assert re.search("row 4: blue has been renamed to navy.*row 5: dee has been renamed to dora", complaint)
    assert ok(course.import_list(CLASS_LIST.replace("blue", "navy").replace("dee", "dora")))["changes"] == []
