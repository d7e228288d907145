"""What reading costs: no list's queries grow with its rows, and no preview takes the write lock."""

import io
from contextlib import contextmanager

import pytest
from sqlalchemy import event

from arena.reasons import Code, Reason
from arena.store.database import Store
from arena.store.models import JobRow, QuarantineRow
from tests.support.course import copy_of, ok
from tests.support.pages import press
from tests.support.stores import change, on_sqlite_only

pytestmark = on_sqlite_only

API_LISTS = (
    *("/bots", "/bots/red/bot", "/bots/red/bot/challenges", "/bots/red/bot/records", "/rankings", "/pools"),
    *("/rankings/head-to-head", "/rankings/history?bot=red/bot", "/rankings/profile?bot=red/bot"),
    *("/games?bot=red/bot", "/games/recent", "/tournaments", "/tournaments/1", "/tournaments/2"),
    *("/tournaments/1/matches", "/accounts", "/tokens", "/contests"),
    *(f"/contests/course/{end}" for end in ("members", "marks", "log", "notices")),
)
PAGE_LISTS = (
    *("/", "/bots", "/bots/red/bot", "/rankings", "/tournaments", "/tournaments/1", "/tournaments/2", "/organiser"),
    *("/contests", "/contests/course", *(f"/contests/course/{end}" for end in ("members", "marks", "log", "staff"))),
)


@contextmanager
def statements(store):
    def note(connection, cursor, statement, *_):
        seen.append(statement)

    seen = []
    event.listen(store.engine, "before_cursor_execute", note)
    yield seen
    event.remove(store.engine, "before_cursor_execute", note)


def add_a_row_to_every_list(course, number):
    name, boss = f"student{number}", course.boss
    ok(course.import_list(f"account,name,team\n{name},Someone,team{number}"))
    bot = course.upload(name, code=copy_of("random"))
    course.upload("ada", code=copy_of("random"))
    ok(boss.api("POST", "/contests", json={"slug": f"contest{number}"}))
    ok(boss.api("POST", f"{course.path}/notices", json={"text": "News"}))
    ok(boss.api("POST", f"/remote-bots{course.query}", json={"name": f"far{number}"}))
    ok(boss.api("POST", "/tournaments/1/extensions", json={"team": f"team{number}", "until": course.time()}))
    ok(course["ada"].api("POST", f"/challenges{course.query}", json={"bot": "red/bot", "opponent": bot, "deals": 1}))
    course.announce(bots=[bot, "red/bot"], deals=1)
    course.announce(bots=["greedy", "random"], deals=1, clock=f"{number + 6}+1")
    course.play()
    broken = course.upload(name, "broken", passed=None)
    change(course.store, JobRow, JobRow.state == "planned", state="failed", error=Reason(Code.WORKER_LOST))
    quarantine = QuarantineRow(version_id=course.version_id(broken), matches=2)
    with course.store.write() as session:
        session.add(quarantine)


def query_counts(course):
    counts = {}
    for path in (*(f"/api/v1{path}" for path in API_LISTS), *PAGE_LISTS):
        address = f"{path}{'&' if '?' in path else '?'}contest=course"
        with statements(course.store) as seen:
            answer = course.boss.client.get(address, headers={"Authorization": f"Bearer {course.boss.token}"})
        assert answer.status_code == 200, path
        counts[path] = len(seen)
    return counts


def test_no_lists_queries_grow_with_its_rows(quick_course):
    course = quick_course
    course.upload("ada", code=copy_of("rusher"))
    course.announce(bots=["greedy"], pass_mark=0.5, deals=1)
    course.announce(bots=["greedy"], open=True, deals=1)
    add_a_row_to_every_list(course, 0)
    few = query_counts(course)
    for number in 1, 2:
        add_a_row_to_every_list(course, number)
    assert {path: (few[path], count) for path, count in query_counts(course).items() if count > few[path]} == {}


def test_no_preview_takes_the_write_lock(quick_course, monkeypatch):
    course, boss = quick_course, quick_course.boss
    course.upload("ada", code=copy_of("rusher"))
    course.announce(bots=["greedy"], pass_mark=0.5, deals=1)
    course.play()
    later, class_list = course.time(3600), (io.BytesIO(b"account,name,team\nada,,blue\neve,,red"), "class.csv")
    boss.get("/tournaments/1")  # The first look at it stores the jobs that compare its entries.
    monkeypatch.setattr(Store, "write", lambda *_, **__: pytest.fail("it has asked for the write lock"))
    previews = [
        boss.api("POST", f"/tournaments/preview{course.query}", json={"bots": ["champion", "search"], "clock": "7+1"}),
        boss.api("POST", f"{course.path}/import", data={"file": class_list, "dry_run": True, "remove_missing": True}),
        boss.api(
            "PUT", f"{course.path}/members/cy", json={"team": "red", "since": "2020-01-01 00:00", "dry_run": True}
        ),
        boss.api("GET", f"{course.path}/members/ada/removal"),
        boss.api("GET", "/tournaments/1/disqualify?bot=red/bot"),
        boss.api("POST", "/tournaments/1/extensions?dry_run=true", json={"team": "red", "until": later}),
        boss.api("PUT", "/tournaments/1/deadline?dry_run=true", json={"deadline": later}),
        boss.api("PUT", "/tournaments/1/strike?dry_run=true"),
    ]
    assert ok(previews[0])["forecast"]["bots"] == ["champion", "search"]
    assert [bool(ok(preview)["changed_marks"]) for preview in previews[1:]] == [True] * 7
    pages = {
        "Create it": press(boss, f"/tournaments/new{course.query}", "Preview", bots="greedy\nrandom"),
        "Import it": press(boss, f"{course.path}/members", "Show what it will do"),
        "Remove ada": boss.post(f"{course.path}/members", remove="ada"),
        "2 marks change": press(boss, "/tournaments/1", "Disqualify…", bot="red/bot", reason="copied"),
        "4 marks change": press(boss, "/tournaments/1", "Strike it from the marks"),
    }
    assert [words for words, page in pages.items() if words not in page.text] == []
