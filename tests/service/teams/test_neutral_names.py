"""Only staff see an account that its holder did not name, and a name that staff remove stays away."""

import re

import pytest

from tests.support.course import Course, copy_of, ok, refusal
from tests.support.stores import on_sqlite_only

CLASS = "account,name,team\ns4100003,Student Three,\ns4100004,Student Four,\n"


def what_a_classmate_reads(course, bot):
    paths = ("/", "/rankings", "/bots", "/tournaments", "/tournaments/1", "/matches/1", "/games/1/0/0", f"/bots/{bot}")
    reader = course["s4100004"]
    pages = [reader.get(path + course.query) for path in paths]
    pages += [reader.api("GET", path + course.query) for path in (*paths[1:], "/tournaments/1/records")]
    assert {page.status_code for page in pages} == {200}
    return "".join(page.text for page in pages)


def played(site, sandbox, **options):
    course = Course(site, sandbox, class_list=CLASS, **options)
    bot = course.upload("s4100003", code=copy_of("rusher"))
    course.announce(bots=[bot, "greedy"], audience="members")
    course.play()
    return course, bot


def test_classmates_see_a_neutral_name_which_the_student_can_change(site, sandbox, copies_in_process):
    course, bot = played(site, sandbox, neutral_names=True)
    assert re.fullmatch("team-[0-9a-f]{6}/bot", bot)
    assert "s4100003" not in what_a_classmate_reads(course, bot)
    assert course["s4100004"].api("GET", f"/bots/s4100003/bot{course.query}").status_code == 404
    assert ok(course.boss.api("GET", f"/bots/s4100003/bot{course.query}"))["name"] == bot

    ok(course["s4100003"].api("PATCH", f"{course.path}/team", json={"name": "Lynx"}))
    assert "lynx/bot" in what_a_classmate_reads(course, "lynx/bot")
    assert "is taken" in refusal(course["s4100004"].api("PATCH", f"{course.path}/team", json={"name": "lynx"}))[1]
    assert ok(course.import_list(CLASS))["changes"] == []


def test_staff_can_hide_the_accounts_of_an_older_course(site, sandbox, copies_in_process):
    course, bot = played(site, sandbox)
    assert "Classmates see 2 accounts" in course.boss.get(f"{course.path}/members").text
    ok(course.boss.api("POST", f"{course.path}/hide-accounts"))
    team = course.team_of("s4100003")
    assert "s4100003" not in what_a_classmate_reads(course, f"{team}/bot")
    assert course["s4100004"].get(f"/bots/{bot}{course.query}").status_code == 404
    ok(course.boss.api("POST", f"{course.path}/hide-accounts"))
    assert course.team_of("s4100003") == team


@on_sqlite_only
@pytest.mark.parametrize("again", ["rude", "RUDE", "ru\N{CYRILLIC SMALL LETTER KOMI DE}e"])
def test_a_name_that_staff_have_removed_is_not_free(site, again):
    boss, author = site.member("boss", organiser=True), site.member("rude")
    author.upload(name="nasty")
    ok(boss.api("POST", "/accounts/rude/rename", json={"name": "polite"}))
    ok(boss.api("POST", "/bots/polite/nasty/rename", json={"name": "nice"}))
    assert site.visitor().api("POST", "/accounts", json={"name": again, "password": "correct horse"}).status_code == 400
    assert "withdrawn the name" in refusal(author.upload(name="nasty"))[1]
    ok(boss.api("POST", "/accounts/polite/rename", json={"name": "rude"}))
