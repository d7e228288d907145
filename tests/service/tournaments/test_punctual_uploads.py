"""An upload that was in time always counts, however late its verdict comes."""

import re
import time
from datetime import UTC, datetime, timedelta

import pytest

from arena.reasons import Code, Reason
from arena.service.job_handlers import run_job
from arena.service.jobs import heartbeats
from arena.service.submissions import validation
from arena.store.models import JobRow, TournamentRow, ValidationRow, VersionRow
from tests.support.bots import bot_text
from tests.support.course import copy_of, ok, refusal
from tests.support.stores import change, dispatch, on_sqlite_only, play_everything, rows, worker_of

AN_HOUR = 3600


def marks(course, number):
    return {team["team"]: (team["status"], team["version"]) for team in course.tournament(number)["teams"]}


def milestone_that_was_due(course, seconds_ago):
    change(course.store, VersionRow, created_at=VersionRow.created_at - seconds_ago)
    return course.announce(bots=["random"], pass_mark=0, deadline=course.time(-seconds_ago))


def test_its_team_is_pending_until_the_verdict_and_then_plays(quick_course):
    course = quick_course
    waiting = course.upload("ada", code=copy_of("rusher"), passed=None)
    number = milestone_that_was_due(course, AN_HOUR)
    play_everything(course.store)  # No worker has a sandbox.
    assert marks(course, number)["red"][0] == "pending"
    assert "bubblewrap" in course.tournament(number)["waiting_for"]
    assert "bubblewrap" not in (course.tournament(number, course["cy"])["waiting_for"] or "")
    course.site.give_verdict(waiting, 1, contest=course.slug)
    course.play()
    assert marks(course, number)["red"] == ("passed", 1)


def test_it_counts_although_a_late_version_has_its_verdict_first(quick_course):
    course = quick_course
    bot = course.upload("ada", code=copy_of("rusher"), passed=None)
    number = milestone_that_was_due(course, AN_HOUR)
    course.upload("ada", code=copy_of("counter"))
    course.site.give_verdict(bot, 1, contest=course.slug)
    course.play()
    assert marks(course, number)["red"] == ("passed", 1)
    assert ok(course["ada"].api("GET", f"/bots/{bot}{course.query}"))["active_version"] == 2


def test_a_validation_that_the_arena_has_failed_at_is_tried_again(course):
    course.upload("ada", passed=None)
    number = milestone_that_was_due(course, AN_HOUR)
    failed = {"state": "failed", "error": Reason(Code.WORKER_LOST), "lease_until": time.time()}
    change(course.store, JobRow, **failed)
    assert (dispatch(course.store, sandboxed=True), marks(course, number)["red"][0]) == ([], "pending")
    change(course.store, JobRow, JobRow.kind == "validation", lease_until=time.time() - AN_HOUR)
    assert dispatch(course.store, sandboxed=True) == [1]


def test_a_tournament_tells_its_staff_whose_verdicts_it_waits_for(course):
    course.upload("ada", passed=None)
    number = course.announce(bots=["random", "greedy"], open=True)
    dispatch(course.store, sandboxed=True)
    with course.store.write() as session:
        heartbeats.beat(session, heartbeats.Service("scheduler", "scheduler"))
    report = course.tournament(number)
    assert (report["state"], "1 to go, such as red/bot" in report["waiting_for"]) == ("scheduled", True)


@on_sqlite_only
def test_a_validation_that_has_begun_is_finished_before_the_next_begins(playing_course, monkeypatch):
    course = playing_course
    monkeypatch.setattr(validation, "POSTPONE_AFTER_SECONDS", -1)
    for name in ("ada", "cy", "dee"):
        course.upload(name, passed=None, players=[2])
    begun = []
    while sent := dispatch(course.store, sandboxed=True):
        for job_id in sent:
            run_job(worker_of(course.store, course.sandbox), job_id)
        begun.append(rows(course.store, ValidationRow.kinds_passed, ValidationRow.passed))
        if any(passed for _, passed in begun[-1]):
            break
    assert (None, None) in begun[-1]


@pytest.mark.slow
@on_sqlite_only
@pytest.mark.parametrize("slowly", ["burn(0.04)", "time.sleep(0.04)"])
def test_a_slow_bot_plays_fewer_test_games(playing_course, slowly):
    course = playing_course
    bots = [course.upload("ada", "quick", passed=None, rules="duel")]
    bots.append(course.upload("cy", "slow", bot_text(slowly), passed=None, rules="duel"))
    course.play()
    quick, slow = (ok(course.boss.api("GET", f"/bots/{bot}/versions/1{course.query}")) for bot in bots)
    assert (quick["state"], slow["state"]) == ("passed", "passed")
    quick_games, slow_games = (int(re.search("[0-9]+", each["summary"])[0]) for each in (quick, slow))
    assert slow_games < quick_games


@on_sqlite_only
@pytest.mark.parametrize(("seconds", "status"), [(40, "pending"), (60, "late")])
def test_a_deadline_includes_the_whole_minute_that_it_names(course, seconds, status):
    minute = (datetime.now(UTC) - timedelta(hours=1)).replace(second=0, microsecond=0)
    course.upload("ada", passed=None)
    change(course.store, VersionRow, created_at=minute.timestamp() + seconds)
    course.site.give_verdict("red/bot", 1, contest=course.slug)
    first = course.announce(bots=["random"], pass_mark=0, deadline=f"{minute:%Y-%m-%d %H:%M}")
    second = course.announce(bots=["random"], pass_mark=0, deadline="2020-01-01 00:00")
    extension = {"team": "red", "until": f"{minute:%Y-%m-%d %H:%M}"}
    ok(course.boss.api("POST", f"/tournaments/{second}/extensions", json=extension))
    assert [marks(course, number)["red"][0] for number in (first, second)] == [status, status]


@on_sqlite_only
def test_the_preview_shows_the_deadline_and_a_copy_has_none(course):
    due = datetime.now(UTC).replace(microsecond=0) + timedelta(days=1)
    terms = {"bots": ["greedy", "random"], "open": True, "deadline": due.isoformat(), "at": course.time(2 * 86400)}
    assert ok(course.boss.api("POST", f"/tournaments/preview{course.query}", json=terms))["deadline"] == due.timestamp()
    number = course.announce(**terms)
    ok(course.boss.api("POST", f"/tournaments/{number}/copy", json={"at": course.time(9 * 86400)}))
    assert [early for _, early in rows(course.store, TournamentRow.id, TournamentRow.early_deadline)] == [
        due.timestamp(),
        None,
    ]


@on_sqlite_only
def test_a_remote_bot_cannot_play_where_there_is_a_deadline(course):
    far = ok(course["dee"].api("POST", f"/remote-bots{course.query}", json={"name": "far"}))["name"]
    terms = {"bots": [far, "greedy"], "deadline": course.time()}
    assert "remote bots are excluded" in refusal(course.boss.api("POST", f"/tournaments{course.query}", json=terms))[1]
