"""Finding entries that play alike. The bots are real processes in the sandbox, and are asked in fewer positions."""

import io
from random import Random

import pytest
from sqlalchemy.exc import OperationalError

from arena.hosting.archive import pack
from arena.lab.copies import likeness, positions
from arena.service.copies import job, subjects
from arena.service.job_handlers import run_job
from arena.service.moderation.bars import bar_bot
from arena.service.permissions import OPERATOR
from arena.service.tournaments.control import control
from arena.service.workshop.lessons import after_lessons
from arena.store import config
from arena.store.models import JobRow, VersionRow
from benchmarks.copies import bots as field
from tests.support.course import Course, copy_of, ok
from tests.support.stores import change, dispatch, on_sqlite_only, rows, worker_of

TIDY, EVALUATOR = ((field.HERE / f"field/{name}.py").read_text() for name in ("a3", "c1"))
CLASS_LIST = "account,role\nada,\nbob,\ncy,\ndee,\neve,\ntutor,assistant\n"


@pytest.fixture(autouse=True)
def fewer_positions_and_bots(monkeypatch, store):
    monkeypatch.setattr(positions, "POSITIONS", 120)
    monkeypatch.setattr(likeness, "FEWEST_POSITIONS", 50)
    with store.write() as session:
        config.put(session, "positions_secret", "fixed")
    wanted = [after_lessons("random").encode()], ("greedy", "champion")
    built_in = subjects.built_in_bots().items()
    few = {key: bot for key, bot in built_in if bot.files.get("bot.py") in wanted[0] or bot.name in wanted[1]}
    for module in (subjects, job):
        monkeypatch.setattr(module, "built_in_bots", lambda: few)
    yield
    positions.secret_positions.cache_clear()


@pytest.fixture
def course(site, sandbox):
    return Course(site, sandbox, class_list=CLASS_LIST)


def disguised(code):
    return code.replace("mess", "clutter")


def paused_milestone(course):
    number = course.announce(bots=["greedy"], pass_mark=0.5)
    control(course.store, OPERATOR, number, "pause")
    return number


def findings(course, number, person=None):
    def ask():
        return ok((person or course.boss).api("GET", f"/tournaments/{number}/findings"))

    ask()
    course.play()
    found = ask()
    assert found["finished"]
    return found


def pairs(found):
    return {(*pair["bots"], pair["kind"]) for pair in found["alike"]}


@pytest.mark.slow
def test_copies_are_pointed_out_to_staff_with_evidence_wherever_they_decide_and_nothing_else_happens(course):
    champion = io.BytesIO(pack(field.disguised_champion(Random(1)))), "bot.zip"
    ok(course["ada"].api("POST", f"/bots{course.query}", data={"file": champion}))
    course.site.give_verdict("ada/bot", 1, contest=course.slug)
    for name, code in ("bob", TIDY), ("cy", disguised(TIDY)), ("dee", EVALUATOR):
        course.upload(name, code=code)
    course.upload("eve", code=after_lessons("random").replace("points", "merit"))
    number = course.announce(bots=["random"], pass_mark=0.5, audience="staff")
    first = ok(course["tutor"].api("GET", f"/tournaments/{number}/findings"))
    assert (first["finished"], first["alike"]) == (False, [])

    found = findings(course, number, course["tutor"])
    assert pairs(found) == {("ada/bot", "champion", "house"), ("bob/bot", "cy/bot", "entry")}
    assert (found["identical"], found["unchanged_starters"], found["not_compared"]) == ([], ["eve/bot"], [])
    renamed, noisy = found["alike"]
    assert (renamed["agreement"], 0.85 < noisy["agreement"] < 1, noisy["usual_agreement"] < 0.5) == (1, True, True)
    assert [example["share_of_others"] for example in noisy["examples"]] == [0, 0, 0]

    staff_pages = {"": "See the evidence", "/sources": "They make"}
    assert all(text in course["tutor"].get(f"/tournaments/{number}{page}").text for page, text in staff_pages.items())
    assert course["tutor"].get(f"{course.path}/marks").text.count(">plays alike<") == 3
    ok(course.release(number, "members"))
    assert [team["status"] for team in course.tournament(number)["teams"] if team["team"] == "ada"] == ["passed"]
    assert "evidence" not in course["ada"].get(f"/tournaments/{number}").text


@on_sqlite_only
def test_the_best_bots_of_a_ranking_are_compared_when_staff_look(course):
    course.announce(bots=[course.upload("ada", code=copy_of("greedy")), "greedy"], deals=60)
    course.play()
    assert "still comparing" not in course["ada"].get(f"/rankings{course.query}").text
    assert rows(course.store, JobRow.id, JobRow.kind)[-1][1] != "copies"
    assert "still comparing" in course["tutor"].get(f"/rankings{course.query}").text
    course.play()
    assert "play like another" in course["tutor"].get(f"/rankings{course.query}").text
    assert "evidence" not in course["ada"].get(f"/rankings{course.query}").text
    assert "100.0%" in course["tutor"].get(f"/rankings/copies{course.query}").text


def test_an_earlier_contests_entry_is_shown_only_to_staff_who_may_see_it_and_not_if_it_is_the_authors_own(
    site, sandbox
):
    last_year = Course(site, sandbox, slug="old", class_list="account\nzed\n")
    last_year.upload("zed", code=TIDY)
    course = Course(site, sandbox, last_year.boss, class_list=CLASS_LIST)
    course.upload("ada", code=disguised(TIDY))
    number = paused_milestone(course)
    (pair,) = findings(course, number)["alike"]
    assert [pair[key] for key in ("bots", "kind", "contest", "version")] == [
        ["ada/bot", "zed/bot"],
        "earlier",
        "old",
        1,
    ]
    assert findings(course, number, course["tutor"])["alike"] == []
    change(course.store, VersionRow, uploader_id=course["ada"].account.id)
    assert findings(course, number)["alike"] == []


@on_sqlite_only
def test_a_teams_own_bots_count_only_if_they_are_barred(course):
    course.upload("ada", "old", TIDY)
    number = course.announce(bots=[course.upload("ada", "new", disguised(TIDY)), "greedy"])
    assert findings(course, number)["alike"] == []
    bar_bot(course.store, OPERATOR, "ada/old", "copied", course.slug)
    assert pairs(findings(course, number)) == {("ada/new", "ada/old", "barred")}


@on_sqlite_only
def test_a_bot_that_will_not_answer_is_named_and_one_that_dies_now_and_then_is_still_compared(course):
    choose = "-> Move:\n"
    course.upload("ada", code=TIDY)
    course.upload("bob", code=TIDY.replace(choose, f"{choose}        assert len(view.history) < 30\n", 1))
    dies = "        if self.rng.random() < 0.02:\n            __import__('os')._exit(1)\n"
    course.upload("cy", code=TIDY.replace(choose, choose + dies, 1))
    found = findings(course, paused_milestone(course))
    assert (pairs(found), found["not_compared"]) == ({("ada/bot", "cy/bot", "entry")}, ["bob/bot"])
    assert found["alike"][0]["positions"] < 120


@on_sqlite_only
def test_it_goes_last_is_asked_for_once_and_is_tried_again_after_the_arena_has_failed(course):
    course.upload("ada", code=TIDY)
    number = course.announce(bots=["greedy"], pass_mark=0.5)
    for _ in range(2):
        ok(course.boss.api("GET", f"/tournaments/{number}/findings"))
    kinds = dict(rows(course.store, JobRow.id, JobRow.kind))
    assert list(kinds.values()).count("copies") == 4
    (heat,) = dispatch(course.store, sandboxed=True)
    assert kinds.get(heat) != "copies"
    run_job(worker_of(course.store, course.sandbox), heat)
    change(course.store, JobRow, JobRow.kind == "copies", state="failed", lease_until=1e12)
    assert findings(course, number)["not_compared"] == ["ada/bot", "champion", "greedy"]
    assert "not checked for copying" in course["tutor"].get(f"{course.path}/marks").text
    assert "not every bot could be checked" in course["tutor"].get(f"/tournaments/{number}").text
    change(course.store, JobRow, JobRow.kind == "copies", lease_until=0)
    assert findings(course, number)["not_compared"] == []


@on_sqlite_only
def test_the_marks_show_while_no_job_can_be_stored(course, monkeypatch):
    def full(*_, **__):
        raise OperationalError("INSERT", (), Exception("database or disk is full"))

    course.upload("ada", code=TIDY)
    paused_milestone(course)
    tutor = course["tutor"]
    monkeypatch.setattr(course.store, "write", full)
    assert "still comparing" in tutor.get(f"{course.path}/marks").text
