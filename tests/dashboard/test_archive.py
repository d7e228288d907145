"""`arena archive`: a contest's released results as a static site."""

import re

import pytest
from flask import template_rendered
from playwright.sync_api import expect

from arena.service.permissions import Visitor
from arena_dashboard.app import create_app
from arena_dashboard.archive.contents import choose_contents
from arena_dashboard.archive.site import SiteWriter
from tests.support.bots import bot_text
from tests.support.browser import assert_accessible
from tests.support.course import Course, ok
from tests.support.stores import on_sqlite_only

pytestmark = on_sqlite_only

TEXT = "See [the rules](/rules), [no page](/rankings?rules=chess), [the staff](/organiser) and <script>this</script>."


@pytest.fixture
def course(site, sandbox):
    """A members-only course with two released tournaments, one that is not, and a final whose first round is."""
    course = Course(site, sandbox, title="Course", text=TEXT)
    course.upload("ada", code=bot_text("self.note('a private note')"))
    course.upload("cy")
    course.upload("dee")
    league = course.announce(open=True, bots=["greedy"], name="League")
    course.announce(bots=["counter", "rusher"], audience="staff", name="For staff", deals=1)
    course.announce(bots=["baiter", "greedy"], audience="members", name="For members", deals=1)
    course.play()
    final = course.announce(final_of=league, finalists=3, format="knockout", audience="staff", name="Cup")
    course.play()
    ok(course.release(final, rounds=1))
    return course


@pytest.mark.slow
def test_it_holds_all_that_is_released_and_nothing_else_and_works_from_the_disk(course, user, page):
    def archive(*arguments):
        return user.run("archive", *arguments, "--contest", "course")

    made = archive("site", "--replays", 1, "--game", "http://gone.example/games/1/1/1?move=3")
    assert "Tournaments: 3. Replays: 4.\nThe contest is for its members only" in made.stdout, made.stderr
    files = {path.name: path.read_text() for path in (user.folder / "site").iterdir()}
    everything = "".join(text for name, text in files.items() if not name.endswith(".js"))
    for hidden in (
        "For staff",
        "rusher",
        "a private note",
        "Student One",
        "<form",
        "csrf",
        "data-refresh-seconds",
        "<script>this",
    ):
        assert hidden not in everything
    assert 'class="standings"' in files["tournaments-3.html"]
    assert ("Semi-finals" in files["tournaments-4.html"], ">Final<" in files["tournaments-4.html"]) == (True, False)
    assert set(re.findall('(?:href|src)="([^"#]+)', everything)) <= files.keys()
    assert 'See <a href="rules.html">the rules</a>, <a>no page</a>, <a>the staff</a>' in files["index.html"]
    assert user.run("verify", "site/tournaments-1-records.jsonl").stdout == "24 records: 24 finished\n"

    page.goto((user.folder / "site/index.html").as_uri())
    assert_accessible(page)
    page.get_by_role("link", name="日本語").click()
    expect(page.locator("main")).to_contain_text("公開されていた結果のアーカイブです")
    page.get_by_role("link", name="League").click()
    expect(page.locator(".standings tbody tr")).to_have_count(4)
    page.get_by_role("link", name="リプレイ").click()
    expect(page.locator(".verdict")).to_contain_text("勝率")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".commentary")).to_contain_text("を出しました")

    for arguments, complaint in (
        (["site"], "is not empty"),
        (["other", "--game", "7/0/0"], "no game 7/0/0 that is released"),
        (["other", "--game", "the last"], "names no game"),
        (["other", "--language", "xx"], "unknown language"),
    ):
        refused = archive(*arguments)
        assert (refused.returncode, complaint in refused.stderr) == (2, True), refused.stderr
    assert not (user.folder / "other").exists()


def test_each_page_is_rendered_once(site, tmp_path):
    course = Course(site, text="See [the rules](/rules).")
    course.announce(bots=["baiter", "greedy"], deals=1)
    course.play()
    reader, rendered = Visitor(let_into="course"), []
    app = create_app(course.site.settings, course.store, reader)
    writer = SiteWriter(app, choose_contents(course.store, reader, "course", 1, []), tmp_path, "en")
    with template_rendered.connected_to(lambda _, template, **more: rendered.append(template.name), app):
        writer.write()
    assert len(rendered) == len(list(tmp_path.glob("*.html")))
