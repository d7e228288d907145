"""A bot for which no contest is named goes to its author's present one."""

from tests.support.course import Course, ok, refusal
from tests.support.pages import press
from tests.support.stores import on_sqlite_only

pytestmark = on_sqlite_only


def test_a_students_bot_goes_to_their_course(course):
    assert ok(course["ada"].upload())["contest"] == "course"
    assert course["ada"].get("/submit").location == "/submit?contest=course"


def test_so_does_that_of_a_student_who_had_registered_themselves(course):
    eve = course.site.member("eve")
    ok(course.import_list("account,name,team\neve,,", existing=True))
    assert ok(eve.upload())["contest"] == "course"
    assert 'action="/submit?contest=default"' in eve.get("/submit?contest=default").text


def test_last_terms_course_is_passed_over(course):
    ada = course["ada"]
    ok(course.boss.api("PATCH", course.path, json={"archived": True}))
    assert "was made for another" in refusal(ada.upload())[1]
    Course(course.site, boss=course.boss, slug="next", class_list="account,name,team\nada,,red")
    assert ok(ada.upload())["contest"] == "next"
    assert '<a href="/submit" ' in ada.get(course.path).text


def test_someone_in_two_contests_is_asked(course):
    ada = course["ada"]
    Course(course.site, boss=course.boss, slug="cup", class_list="account,name,team\nada,,green")
    assert "several contests" in refusal(ada.upload())[1]
    question = ada.get("/submit").text
    assert [f'href="/submit?contest={slug}"' in question for slug in ("course", "cup")] == [True, True]
    assert "/bots/green/" in press(ada, "/submit?contest=cup", "Upload").location
