"""A form that changes marks first says whose, and changes nothing until that is confirmed."""

import pytest

from tests.support.pages import press
from tests.support.stores import on_sqlite_only

MILESTONE, MEMBERS = "/tournaments/1", "/contests/course/members"


@on_sqlite_only
@pytest.mark.parametrize(
    ("path", "button", "fields", "afterwards"),
    [
        (MILESTONE, "Give the extension", {"team": "blue", "until": "now"}, ["passed"]),
        (MILESTONE, "Move the deadline", {"deadline": "now"}, ["passed"]),
        (MILESTONE, "Strike it from the marks", {}, []),
        (MEMBERS, "Save the member", {"account": "cy", "team": "red", "since": "2020-01-01T00:00"}, ["passed"]),
        (MEMBERS, "Remove…", {}, None),
    ],
)
def test_it_names_cy_and_waits_for_a_yes(term, path, button, fields, afterwards):
    boss = term.course.boss
    typed = {name: term.course.time() if value == "now" else value for name, value in fields.items()}
    before = term.marks()
    asked = boss.post(path, remove="cy") if button == "Remove…" else press(boss, path, button, **typed)
    assert (">cy<" in asked.text, term.marks()) == (True, before)
    assert press(boss, asked, "Yes, do it").status_code == 302
    term.course.play()
    assert term.statuses().get("cy") == afterwards
