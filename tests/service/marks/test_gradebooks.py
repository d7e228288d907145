"""Points, and the files for Moodle and Canvas."""

import csv
import io

import pytest

from tests.support import class_lists
from tests.support.course import Course, copy_of, ok, refusal
from tests.support.gradebooks import as_canvas_reads, as_moodle_reads
from tests.support.stores import on_sqlite_only


def marked(site, sandbox, class_list, student, names=("M1", "M2")):
    """The student has passed the first milestone, which has 7.5 points. The second is still to come."""
    course = Course(site, sandbox, class_list=class_list, neutral_names=True)
    course.upload(student, code=copy_of("counter"))
    course.announce(bots=["random"], pass_mark=0, name=names[0], points=7.5)
    course.play()
    course.announce(bots=["random"], pass_mark=0, name=names[1], points=100, at=course.time(86400))
    return course


def download(course, gradebook):
    return course.boss.api("GET", f"{course.path}/marks.csv?gradebook={gradebook}")


def test_moodle_gets_points_under_the_ids_that_it_exported(site, sandbox, copies_in_process):
    course = marked(site, sandbox, class_lists.MOODLE, "0012345")
    ok(course.import_list("account\nguest"))
    marks = [{"M1": 7.5, "M2": None}, {"M1": 0, "M2": None}, {"M1": 7.5, "M2": None}]
    for column, users in {
        "ID number": ["0012345", "21e101", "B21T3001A"],
        "Email address": ["one@example.edu", "three@example.edu", "Two@example.edu"],
    }.items():
        assert as_moodle_reads(download(course, "moodle").data, column, users) == dict(zip(users, marks, strict=True))
    assert "who have no ID or address: guest" in course.boss.get(f"{course.path}/marks").text

    ok(course.import_list("email\nfour@example.edu"))
    assert download(course, "moodle").text.startswith("Email address,Full name,M1,M2\r\n")
    ok(course.import_list("id number\n555"))
    assert refusal(download(course, "moodle")) == (
        400,
        "Moodle needs one kind of ID that everyone has: give an address to 555",
    )


@on_sqlite_only
def test_a_list_of_accounts_alone_goes_back_by_those(site, sandbox, copies_in_process):
    course = marked(site, sandbox, "username\nada\nbob", "ada")
    assert as_moodle_reads(download(course, "moodle").data, "Username", ["ada", "bob"])["ada"]["M1"] == 7.5


@on_sqlite_only
@pytest.mark.parametrize(
    ("names", "assignments"),
    [
        (("課題 1, “A”", "Section"), ["課題 1, “A”", "Section (No. 2)"]),
        (("Milestone (101)", "Final Score"), ["Milestone [101]", "Final-Score"]),
        (("=1+1", "M2"), ["'=1+1", "M2"]),
    ],
)
def test_canvas_gets_each_milestone_as_an_assignment_of_its_own(site, sandbox, copies_in_process, names, assignments):
    course = marked(site, sandbox, class_lists.CANVAS_GRADEBOOK, "9001", names)
    possible, grades = as_canvas_reads(download(course, "canvas").data)
    assert possible == dict(zip(assignments, [7.5, 100], strict=True))
    assert grades == {("16", "9001", "one@example.edu"): [7.5, None], ("14", "9002", "two@example.edu"): [0, None]}


@on_sqlite_only
def test_the_sheet_has_points_and_a_total_in_which_only_passes_follow_a_change_of_the_points(
    site, sandbox, copies_in_process
):
    course = marked(site, sandbox, class_lists.MOODLE, "0012345")
    ok(course.boss.api("PUT", "/tournaments/1/overrides/21e101", json={"points": 3, "reason": "ill"}))
    ok(course.boss.api("PUT", "/tournaments/1/overrides/0012345", json={"points": 7.5, "reason": "all"}))
    ok(course.boss.api("PATCH", "/tournaments/1", json={"points": 15}))
    sheet = csv.DictReader(io.StringIO(course.boss.api("GET", f"{course.path}/marks.csv").data.decode("utf-8-sig")))
    assert [(row["external_id"], row["M1"], row["M1: points"], row["M2: points"], row["total"]) for row in sheet] == [
        ("0012345", "passed", "15.0", "", "15.0"),
        ("21e101", "partial", "3.0", "", "3.0"),
        ("B21T3001A", "passed", "15.0", "", "15.0"),
    ]
    assert (
        "points must be a number from 0.01 to 100"
        in refusal(course.boss.api("PATCH", "/tournaments/1", json={"points": 101}))[1]
    )
    assert "only a milestone has points" in refusal(course.boss.api("POST", "/tournaments", json={"points": 2}))[1]


@on_sqlite_only
def test_after_lists_from_both_systems_each_gets_its_own_ids_back(site, sandbox, copies_in_process):
    course = marked(site, sandbox, class_lists.MOODLE, "0012345")
    for again in class_lists.CANVAS_GRADEBOOK, class_lists.MOODLE, class_lists.CANVAS_GROUPS:
        ok(course.import_list(again))
        users = ["0012345", "21e101", "B21T3001A"]
        assert list(as_moodle_reads(download(course, "moodle").data, "ID number", users)) == users
        assert as_canvas_reads(download(course, "canvas").data)[1]["16", "9001", "one@example.edu"] == [7.5, None]


@on_sqlite_only
def test_every_page_of_the_marks_names_all_whom_moodles_file_leaves_out(site, sandbox):
    with_ids = "".join(f"s{number:03},{number + 1}\n" for number in range(100))
    course = Course(site, sandbox, class_list=None)
    ok(course.import_list(f"account,external_id\n{with_ids}zz-guest,\n"))
    pages = [course.boss.get(f"{course.path}/marks?page={page}").text for page in (1, 2)]
    assert [">s000<" in page for page in pages] == [True, False]
    assert ["no ID or address: zz-guest." in page for page in pages] == [True, True]
