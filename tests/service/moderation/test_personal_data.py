"""Downloading what is one's own, and erasing all that a course has brought in."""

import io
import json
import zipfile
from functools import partial

import pytest

from arena.service.mail.occasions import queue_what_is_due
from arena.store.models import MailRow, OverrideRow
from tests.support.course import Course, copy_of, ok, refusal
from tests.support.site import PASSWORD
from tests.support.stores import everything_as_text, everything_stored, on_sqlite_only, rows
from tests.support.university import NOWHERE_TO_MAIL, site_with

CLASS_LIST = """\
Student,ID,SIS User ID,SIS Login ID,Section,Email,Team,Role
"Quill, Xena",7700161,K9-0001,xquill,A,xena.q@example.edu,Quill & Zorn,
"Zorn, Yuri",7700162,K9-0002,yzorn,A,yuri.z@example.edu,Quill & Zorn,
"Wick, Vera",7700163,K9-0003,vwick,A,vera.w@example.edu,,
The Tutor,7700164,K9-0004,tutor,A,tutor@example.edu,Quill & Zorn,TA
"""
TRACES = {
    "xquill": ["xquill", "xena", "7700161", "k9-0001", "draft of xquill", "subject-xquill", "hospital"],
    "yzorn": ["yzorn", "yuri", "7700162", "k9-0002", "draft of yzorn"],
    "vwick": ["wick", "vera", "7700163", "k9-0003"],
}


@pytest.fixture
def busy(store, sandbox, copies_in_process, provider):
    """A course with bots, drafts, a mark that staff have set, a linked login, and invitations that wait."""
    course = Course(site_with(store), sandbox, class_list=CLASS_LIST, neutral_names=True)
    for name in TRACES:
        course.upload(name, code=f"{copy_of('counter')}# By {'the team' if name != 'vwick' else name}\n")
        ok(course[name].post(f"/workshop/drafts{course.query}", source=f"# draft of {name}"))
    site = site_with(store, **provider.settings, **NOWHERE_TO_MAIL)
    provider.knows("subject-xquill", email="xena.q@example.edu", email_verified=True)
    (person := site.visitor()).post(
        provider.log_in(person, "subject-xquill").location, name="xquill", password=PASSWORD
    )
    course.announce(bots=["random"], pass_mark=0, name="M1")
    course.announce(bots=["random"], pass_mark=0, name="Hidden", audience="staff")
    course.play()
    ok(course.boss.api("PUT", "/tournaments/1/overrides/xquill", json={"points": 0.5, "reason": "hospital"}))
    queue_what_is_due(store)
    return course


def traces(course):
    stored = everything_as_text(course.store)
    return {name: [trace for trace in own if trace in stored] for name, own in TRACES.items()}


def test_erasing_an_account_takes_its_address_ids_drafts_and_queued_mail(busy):
    assert (traces(busy), len(rows(busy.store, MailRow.id))) == (TRACES, 3)
    ok(busy.boss.api("POST", f"{busy.path}/notices", json={"text": "Write to xena.q@example.edu"}))
    (mention,) = [
        each for each in ok(busy.boss.api("POST", "/accounts/xquill/erase"))["mentions"] if each["place"] == "notice"
    ]
    assert mention["text"] == "Write to xena.q@example.edu"
    assert (traces(busy), len(rows(busy.store, MailRow.id))) == (TRACES | {"xquill": ["xena"]}, 2)
    assert rows(busy.store, OverrideRow.account_id) == []
    again = ok(busy.import_list("id number,email\nK9-0001,\n,Xena.Q@example.edu"))["changes"]
    assert again == [f"Row {row} is left out, since its account has been erased." for row in (2, 3)]


def test_an_archived_courses_students_are_erased_in_one_act_but_keep_accounts_that_they_use_elsewhere(busy):
    erase = partial(busy.boss.api, "POST", f"{busy.path}/erase-students")
    assert "archive it first" in refusal(erase())[1]
    later = Course(busy.site, boss=busy.boss, slug="later", class_list="account\nvwick", neutral_names=True)
    ok(busy.boss.api("PATCH", busy.path, json={"archived": True}))
    before, games = everything_stored(busy.store), busy.tournament(1)["games"]
    foreseen = ok(erase(query_string={"dry_run": "true"}))
    assert (foreseen["erased"], foreseen["kept"], everything_stored(busy.store)) == (
        ["xquill", "yzorn"],
        ["vwick"],
        before,
    )

    assert ok(erase())["erased"] == ["xquill", "yzorn"]
    stored = everything_as_text(busy.store)
    assert traces(busy) == {"xquill": [], "yzorn": [], "vwick": ["wick", "vera", "k9-0003"]}
    assert [text for text in ("zorn", "wick, vera", "by vwick", "by the team", "draft of") if text in stored] == []
    assert ([row[0] for row in busy.members()], busy.tournament(1)["games"]) == (["tutor"], games)
    ok(busy["vwick"].api("GET", later.path))
    once = everything_stored(busy.store)
    assert (ok(erase())["kept"], everything_stored(busy.store)) == ([], once)

    ok(busy.boss.api("PATCH", later.path, json={"archived": True}))
    assert ok(busy.boss.api("POST", f"{later.path}/erase-students"))["erased"] == ["vwick"]
    assert traces(busy) == {name: [] for name in TRACES}


@on_sqlite_only
def test_a_person_downloads_all_that_is_theirs_and_nothing_that_is_not(busy):
    with zipfile.ZipFile(io.BytesIO(busy["xquill"].get("/account/data.zip").data)) as archive:
        files = {name: archive.read(name).decode() for name in archive.namelist()}
    everything, (course,) = str(files).lower(), json.loads(files["account.json"])["contests"]
    assert [trace for trace in TRACES["xquill"] if trace not in everything] == []
    assert [trace for trace in (*TRACES["yzorn"], *TRACES["vwick"], "argon2") if trace in everything] == []
    assert [(mark["status"], mark["points"]) for mark in course["marks"]] == [("partial", 0.5), ("pending", None)]
    assert [name for name in files if name.endswith(".py")] == [
        f"bots/course/quill-zorn/bot/{number}/bot.py" for number in (1, 2)
    ]


@on_sqlite_only
def test_every_page_links_the_privacy_notice_if_there_is_one(store):
    assert "<footer" not in site_with(store).visitor().get("/register").text
    page = site_with(store, privacy_url="https://example.edu/privacy?a&b").visitor().get("/register").text
    assert '<footer><a href="https://example.edu/privacy?a&amp;b">' in page
