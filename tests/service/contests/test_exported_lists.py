"""Class lists as Moodle, Canvas, GitHub Classroom and a Japanese registry export them."""

import base64
import io
import re

import pytest
from openpyxl import load_workbook
from werkzeug.datastructures import MultiDict

from tests.support import class_lists as lists
from tests.support.course import Course, ok, refusal
from tests.support.pages import form_with
from tests.support.stores import everything_stored, on_sqlite_only


@pytest.fixture
def empty(site):
    return Course(site, class_list=None, team_size=3)


def listed(course, *keys):
    found = ok(course.boss.api("GET", f"{course.path}/members"))["members"]
    for member in found:
        member["team_title"] = None if member["team"].startswith("team-") else member["team_title"]
    return [tuple(member[key] for key in keys or ("name", "external_id", "email", "team_title")) for member in found]


def test_moodles_participants_keep_their_ids_and_addresses_as_typed(empty):
    ok(empty.import_list(lists.MOODLE))
    assert listed(empty) == [
        ("One Student", "0012345", "one@example.edu", "Group 1 (Mon)"),
        ("Three Student", "21e101", "three@example.edu", None),
        ("Two Student", "B21T3001A", "Two@example.edu", "Group 1 (Mon)"),
    ]
    assert '<h1 class="name">Group 1 (Mon)</h1>' in empty["0012345"].get(f"{empty.path}/team").text
    once = everything_stored(empty.store)
    assert (ok(empty.import_list(lists.MOODLE))["unchanged"], everything_stored(empty.store)) == (3, once)


def test_canvass_two_exports_are_about_the_same_people_and_only_one_has_teams(empty):
    both = [
        ("Student, One", "9001", "one@example.edu", "Section 002: Lynx & Fox"),
        ("Student, Two", "9002", "two@example.edu", None),
    ]
    report = ok(empty.import_list(lists.CANVAS_GRADEBOOK))
    assert listed(empty) == [(*person[:3], None) for person in both]
    columns = report["columns"] + ok(empty.import_list(lists.CANVAS_GROUPS))["columns"]
    assert (listed(empty), [column for column in columns if column["in_doubt"]]) == (both, [])
    assert ok(empty.import_list(lists.CANVAS_GRADEBOOK))["changes"] == []
    assert ok(empty.boss.api("POST", f"{empty.path}/teams/Section 002: Lynx & Fox/rename", json={"name": "Lynx & Co"}))
    assert listed(empty, "team", "team_title")[0] == ("lynx-co", "Lynx & Co")
    assert "has been renamed to lynx-co" in refusal(empty.import_list(lists.CANVAS_GROUPS))[1]


def test_github_classrooms_roster_goes_by_its_identifiers(empty):
    ok(empty.import_list(lists.GITHUB_CLASSROOM))
    assert listed(empty, "account", "email", "team_title") == [
        ("one", "one@example.edu", "Red"),
        ("two", "two@example.edu", None),
    ]


@pytest.mark.parametrize("encoding", ["cp932", "shift_jis", "Shift-JIS"])
def test_a_list_from_excel_in_japan_is_refused_with_its_encoding_named_and_then_read(empty, encoding):
    assert "cp932" in refusal(empty.import_list(lists.JAPANESE))[1]
    ok(empty.import_list(lists.JAPANESE, encoding=encoding))
    assert listed(empty) == [
        ("学生 髙", "20260001", None, "ハート・チーム"),
        ("学生 ①", "20260002", None, "ハート・チーム"),
    ]


def test_ids_may_look_alike_though_nobody_can_register_a_name_that_does(empty):
    ok(empty.import_list(lists.LOOKALIKES))
    assert listed(empty, "account") == [("ab123",), ("abl23",), ("am45",), ("arn45",)]
    ok(empty.import_list("account\nm1"))
    stranger = empty.site.visitor().api("POST", "/accounts", json={"name": "rn1", "password": "x" * 8})
    assert "looks like one that is taken" in refusal(stranger)[1]


def test_a_latecomers_list_leaves_alone_the_teams_that_students_have_formed(empty):
    ok(empty.import_list("account,name,team\nada,Student One,\nbob,Student Two,\n"))
    code = ok(empty["ada"].api("POST", f"{empty.path}/team", json={"name": "Red Foxes"}))["code"]
    ok(empty["bob"].api("POST", f"{empty.path}/team/join", json={"code": code}))
    report = ok(empty.import_list("account,name,team\nada,,\nbob,Student Two,\ncy,Student Three,\n"))
    assert report["changes"] == ["cy (Student Three): new account, contestant, alone."]
    assert listed(empty, "name", "team_title")[:2] == [("Student One", "Red Foxes"), ("Student Two", "Red Foxes")]


def test_titles_that_would_make_the_same_name_are_different_teams(empty):
    titles = [
        "A+",
        "A!",
        "a",
        "Project group for the winter term, 1",
        "Project group for the winter term, 2",
        "🦊",
        "l",
        "1",
    ]
    rows = "id number;team\n" + "".join(f"s{number};{title}\n" for number, title in enumerate(titles))
    ok(empty.import_list(rows))
    assert listed(empty, "team_title") == [(title,) for title in titles]
    assert (len(set(listed(empty, "team"))), ok(empty.import_list(rows))["changes"]) == (len(titles), [])


def test_the_usual_words_for_roles_are_known(empty):
    words = ["Student", "学生", "Non-editing teacher", "TaEnrollment", "Teacher", "教員"]
    ok(empty.import_list("username,roles\n" + "".join(f"u{number},{word}\n" for number, word in enumerate(words))))
    assert [role for (role,) in listed(empty, "role")] == 2 * ["contestant"] + 2 * ["assistant"] + 2 * ["owner"]


def test_an_address_never_joins_a_stranger_who_has_its_name_but_finds_a_returning_student(empty):
    empty.site.member("one")
    ok(empty.import_list("email\none@example.edu\none@other.example\n"))
    assert listed(empty, "account", "email") == [("one-2", "one@example.edu"), ("one-3", "one@other.example")]
    later = Course(empty.site, boss=empty.boss, slug="later", class_list="id number,email\n77,ONE@example.edu")
    assert listed(later, "account", "external_id") == [("one-2", "77")]


def test_another_institutions_student_with_the_same_number_gets_an_account_of_their_own(empty):
    ok(empty.import_list("id number,email\n77,one@example.edu"))
    other = Course(empty.site, boss=empty.boss, slug="other", class_list="id number,email\n77,two@other.example")
    assert listed(other, "account") == [("77-2",)]


@pytest.mark.parametrize(
    ("rows", "complaint"),
    [
        ("id number,email\n11,new@example.edu\n22,NEW@example.edu", "row 3: 11 has"),
        ("id number,email\nB21T3001A,one@example.edu", 'row 2: 0012345 has "one@example.edu" too'),
        ("id number,email\n12345,one@example.edu", "has dropped the zeros of 0012345"),
        ("id number,email\n5,one at example.edu", "is no mail address"),
        ('id number,email\n5,"a@example.edu, b@example.edu"', "is no mail address"),
        ("id number,email\n5,=?utf-8?q?a=0Ab?=@example.edu", "is no mail address"),
        ("id number,name\n,Somebody", "row 2: it has no account, ID or address"),
        ('id number,groups\n5,"Lab A, Team 1"\n6,"Lab A, Team 2"', 'row 2: it has several groups, "Lab A, Team 1"'),
        ("id number\n2.1E+102", "a spreadsheet has rounded a number"),
    ],
)
def test_a_list_that_would_mix_people_up_is_refused(empty, rows, complaint):
    ok(empty.import_list(lists.MOODLE))
    before = everything_stored(empty.store)
    assert complaint in refusal(empty.import_list(rows))[1]
    assert everything_stored(empty.store) == before


def test_swapped_ids_of_accounts_in_use_are_corrected_only_by_naming_the_accounts(empty):
    ok(empty.import_list("id number,name,email\n1002,Ada,ada@example.edu\n1001,Bob,bob@example.edu"))
    assert empty["1002"].account.name == "1002"
    corrected = "id number,name,email,account\n1001,Ada,ada@example.edu,{}\n1002,Bob,bob@example.edu,{}"
    assert "belong to different members, 1001, 1002" in refusal(empty.import_list(corrected.format("", "")))[1]
    assert "who has another name and address" in refusal(empty.import_list("id,name,email\n1002,Cy,cy@example.edu"))[1]
    assert "ID 1001 in place of 1002" in ok(empty.import_list(corrected.format(1002, 1001)))["changes"][0]
    assert ok(empty.import_list(corrected.format("", "")))["changes"] == []
    assert listed(empty, "account", "name", "external_id") == [("1001", "Bob", "1002"), ("1002", "Ada", "1001")]


def test_a_namesake_gets_an_account_of_their_own_and_keeps_it(empty):
    ok(empty.import_list("account,email\nada,ada@example.edu\n,john@cs.example.edu"))
    other = Course(empty.site, boss=empty.boss, slug="other", class_list=None)
    for rows in "username,email\nada,other@example.edu\njohn,", "username\nada\njohn":
        ok(other.import_list(rows))
        assert listed(other, "account", "email") == [("ada-2", "other@example.edu"), ("john-2", None)]
    ok(empty.import_list("username,email\njohn,doe@example.edu"))
    assert listed(empty, "account", "email")[1:] == [("john", "john@cs.example.edu"), ("john-3", "doe@example.edu")]


def test_a_wrong_list_is_undone_and_a_removal_too(empty):
    links = ok(empty.import_list("account,role\nstray,\nteach,Teacher"))["links"]
    report = ok(empty.import_list(lists.MOODLE, remove_missing=True))
    assert (report["not_listed"], empty.site.visitor().get(links[0]["link"]).status_code) == (["teach"], 404)
    ok(empty.boss.api("DELETE", f"{empty.path}/members/0012345"))
    ok(empty.boss.api("PUT", f"{empty.path}/members/0012345", json={}))
    assert listed(empty)[0][1:] == ("0012345", "one@example.edu", "Group 1 (Mon)")


@on_sqlite_only
def test_the_preview_shows_its_guess_and_remembers_what_staff_choose(empty):
    def preview(rows):
        return empty.boss.post(f"{empty.path}/import", class_list=(io.BytesIO(rows.encode()), "a.csv"))

    def press(page, button, *choices):
        fields = [
            pair for pair in form_with(button, page.text, "").filled(button) if pair[0] != "columns" or not choices
        ]
        fields += [("columns", choice) for choice in choices]
        return empty.boss.client.post(f"{empty.path}/import", data=MultiDict(fields))

    refused = preview("Kennung,Wer\nk1,Student One")
    assert (refused.status_code, "account, ID or address" in refused.text) == (400, True)
    shown = press(refused, "Read it so", "kennung=external_id", "wer=name")
    assert "k1 (Student One): new account, contestant, alone, ID k1." in shown.text
    press(shown, "Import it")
    guessed = preview("Wer,Post,Kennung\nStudent Two,two@example.edu,k2")
    assert guessed.text.count(">a guess<") == 1
    press(guessed, "Import it")
    assert listed(empty) == [("Student One", "k1", None, None), ("Student Two", "k2", "two@example.edu", None)]


@on_sqlite_only
def test_the_links_can_be_downloaded_with_their_addresses(empty):
    page = empty.boss.post(
        f"{empty.path}/import", class_list=(io.BytesIO(b"email,name\none@example.edu,=1+1"), "a.csv")
    )
    done = empty.boss.client.post(
        f"{empty.path}/import", data=dict(form_with("Import it", page.text, "").filled("Import it"))
    )
    text, workbook = map(base64.b64decode, re.findall('base64,([^"]+)"', done.text))
    (link,) = re.findall("<code>(.*?)</code>", done.text)
    assert text.decode("utf-8-sig").splitlines()[1] == f'"one","\'=1+1","{link}","one@example.edu"'
    cells = load_workbook(io.BytesIO(workbook)).active[2]
    assert [(cell.value, cell.data_type) for cell in cells] == [
        (each, "s") for each in ("one", "=1+1", link, "one@example.edu")
    ]
