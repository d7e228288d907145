import csv
import io
import json
import re

import pytest
from openpyxl import load_workbook

from arena.rating.share import share_interval
from arena.service.marks.sheet import marks
from arena.service.paging import Page
from arena.service.permissions import OPERATOR
from arena.store.models import MatchRow, TableRow
from tests.support.bots import bot_text
from tests.support.course import CLASS_LIST, SMALLEST, STRONG, Course, ok, refusal
from tests.support.stores import on_sqlite_only, rows, seated_names

LOSER = bot_text("raise ValueError")
TEAMS = ("passes", "fails", "late", "broken", "cheats", "absent", "barred")
CLASS = "account,name,team\n" + "".join(f"s{n},=Student {n},{team}\n" for n, team in enumerate(("passes", *TEAMS)))


def results(course, number, person=None):
    return {team["team"]: team for team in course.tournament(number, person)["teams"]}


def extend(course, number, team, until):
    return course.boss.api("POST", f"/tournaments/{number}/extensions", json={"team": team, "until": until})


def records(course, number):
    return [json.loads(line) for line in course.boss.api("GET", f"/tournaments/{number}/records").text.splitlines()]


@pytest.mark.slow
def test_the_marks_tell_every_status_apart_and_the_page_and_the_standings_give_the_same_reasons(site, sandbox):
    course = Course(site, sandbox, class_list=CLASS)
    opponent = course.upload(course.boss, "model", LOSER)
    for name, code in ("s0", STRONG), ("s5", STRONG), ("s7", SMALLEST):
        course.upload(name, code=code)
    course.upload("s2", code=LOSER)
    course.upload("s4", passed=False)
    deadline = course.time()
    course.upload("s3")
    course.upload("s2", code=STRONG)
    ok(course.boss.api("POST", f"/bots/barred/bot/bar{course.query}", json={"reason": "x"}))
    number = course.announce(name="=M1", bots=[opponent], pass_mark=0.75, deadline=deadline)
    course.play()
    ok(course.boss.api("POST", f"/tournaments/{number}/disqualify", json={"bot": "cheats/bot", "reason": "copied"}))

    sheet = list(
        csv.reader(course.boss.api("GET", f"{course.path}/marks.csv").text.removeprefix("\ufeff").splitlines())
    )
    of_the_milestone = ["'=M1", "'=M1: share", "'=M1: reason", "'=M1: points"]
    assert sheet[0] == ["account", "name", "team", *of_the_milestone, "total", "external_id", "email"]
    assert [(row[0], row[3]) for row in sheet[1:]] == [
        ("s0", "passed"), ("s1", "passed"), ("s2", "failed"), ("s3", "late"), ("s4", "invalid"), ("s5", "disqualified"),
        ("s6", "nothing handed in"), ("s7", "disqualified"),
    ]  # fmt: skip
    assert sheet[1][1:] == [
        "'=Student 0",
        "passes",
        "passed",
        "1.0",
        "it won 100.00% of 4 games, and the pass mark is 75.00%",
        "1",
        "1",
        "",
        "",
    ]
    reasons = {row[2]: (row[3], row[5]) for row in sheet[1:]}
    assert {name: (team["status"], team["reason"]) for name, team in results(course, number).items()} == reasons
    standings = csv.DictReader(course.boss.api("GET", f"/tournaments/{number}/standings.csv").text[1:].splitlines())
    assert {row["team"]: (row["status"], row["reason"]) for row in standings} == reasons
    page = course.boss.get(f"/tournaments/{number}").text
    assert [reason for _, reason in reasons.values() if reason not in page] == []

    cells = list(load_workbook(io.BytesIO(course.boss.api("GET", f"{course.path}/marks.xlsx").data)).active.rows)
    assert [cell.value for cell in cells[1]][:5] == ["s0", "=Student 0", "passes", "passed", 1]
    assert {cell.data_type for row in cells for cell in row if cell.value} == {"s", "n"}

    own = results(course, number, course["s1"])
    assert [(name, team["share"], team["low"], team["high"]) for name, team in own.items()] == [
        ("passes", 1, 0.5101, 1)
    ]


@pytest.mark.slow
def test_all_teams_get_the_same_deals_and_no_process_meets_one_twice(playing_course, user):
    course = playing_course
    course.upload("ada")
    course.upload("cy", code=SMALLEST)
    number = course.announce(bots=["greedy", "random"], pass_mark=0.5)
    course.play()
    decks = {
        team: sorted(
            (record["deck"], record["bots"].index(team)) for record in records(course, number) if team in record["bots"]
        )
        for team in ("red/bot", "blue/bot")
    }
    assert (decks["red/bot"], len(set(decks["red/bot"]))) == (decks["blue/bot"], 8)
    deal_sets, heats = (
        dict(rows(course.store, TableRow.id, TableRow.deal_set)),
        rows(course.store, MatchRow.job_id, MatchRow.table_id),
    )
    assert len({(job, deal_sets[table]) for job, table in heats}) == len(heats) == 4
    ok(course.release(number))
    text = course["dee"].api("GET", f"/tournaments/{number}/records").text
    assert (
        user.run("verify", "-", "--seed", course.tournament(number, course["dee"])["seed"], input=text).returncode == 0
    )
    assert ok(course.boss.api("GET", f"/rankings{course.query}"))["games"] == 0


@pytest.mark.slow
def test_an_extension_replays_only_that_teams_tables_with_what_it_had_by_then(playing_course):
    course = playing_course
    course.upload("ada", code=LOSER)
    course.upload("cy", code=STRONG)
    number = course.announce(bots=["random"], pass_mark=0.01, deals=4)
    course.play()
    before, decks = results(course, number), [record["deck"] for record in records(course, number)][:8]
    assert [before[team]["status"] for team in ("red", "blue", "dee")] == ["failed", "passed", "nothing handed in"]

    for team in ("red", "dee"):
        ok(extend(course, number, team, course.time(3600)))
    assert results(course, number, course["bob"])["red"]["status"] == "pending"
    assert course.tournament(number)["seed"] is None
    assert "until it has been played and its last extension has ended" in refusal(course.release(number))[1]
    course.upload("bob", "second", STRONG)
    course.upload("dee", code=STRONG, passed=None)
    course.upload("cy", code=LOSER)
    until = course.time()
    course.upload("bob", "second", LOSER)
    for team in ("red", "dee"):
        ok(extend(course, number, team, until))
    course.play()  # Dee's upload was in time, and first gets its verdict.

    after = results(course, number)
    assert after["blue"] == before["blue"]
    assert [(after[team]["bot"], after[team]["version"], after[team]["share"]) for team in ("red", "dee")] == [
        ("red/second", 1, before["blue"]["share"]),
        ("dee/bot", 1, before["blue"]["share"]),
    ]
    seats = seated_names(course.store)
    assert (seats.count("blue/bot"), course.tournament(number)["games"], course.tournament(number)["state"]) == (
        1,
        24,
        "finished",
    )
    assert [record["deck"] for record in records(course, number)] == decks * 3
    ok(course.release(number, "members"))
    assert "its deals are known" in refusal(extend(course, number, "red", course.time(3600)))[1]


@on_sqlite_only
@pytest.mark.slow
def test_a_milestone_that_nobody_has_entered_finishes_and_a_late_upload_can_still_be_accepted(playing_course):
    course = playing_course
    number = course.announce(bots=["random"], pass_mark=0)
    course.play()
    course.upload("dee")
    assert (course.tournament(number)["state"], results(course, number)["dee"]["status"]) == ("finished", "late")
    ok(extend(course, number, "dee", course.time()))
    course.play()
    assert results(course, number)["dee"]["status"] == "passed"


@on_sqlite_only
@pytest.mark.slow
def test_a_mark_stays_with_the_team_that_the_student_was_in_at_the_deadline(playing_course):
    course = playing_course
    course.upload("ada")
    course.announce(name="M1", bots=["random"], pass_mark=0)
    course.play()
    ok(course.import_list("account,name,team\nbob,,blue\ncy,,red"))
    members = ok(course["tutor"].api("GET", f"{course.path}/marks"))["members"]
    assert [(row["account"], row["team"], row["results"][0]["status"]) for row in members[1:3]] == [
        ("bob", "blue", "passed"),
        ("cy", "red", "nothing handed in"),
    ]
    assert ok(course["bob"].api("GET", f"{course.path}/team"))["marks"][0]["result"]["team"] == "red"
    assert list(results(course, 1, course["bob"])) == ["red"]
    whole = marks(course.store, OPERATOR, course.slug).members
    pages = [marks(course.store, OPERATOR, course.slug, Page(number, 1)).members[0] for number in range(1, 5)]
    assert pages == whole
    ok(course.import_list("account,name,team\nzed,,red"))
    last_row = course.boss.api("GET", f"{course.path}/marks.csv").text.splitlines()[-1]
    assert re.match('"zed","","red","passed",.*became a member after the deadline', last_row)


def teams_in_the_marks(course):
    members = ok(course.boss.api("GET", f"{course.path}/marks"))["members"]
    return {row["account"]: row["results"][0]["team"] for row in members}


def test_only_staff_can_give_someone_the_mark_of_a_team_that_has_an_extension(site):
    course = Course(site, class_list=CLASS_LIST + "eve,,green,\n", team_size=3)
    course.upload("eve")
    number = course.announce(bots=["random"], pass_mark=0, deadline=course.time())
    ok(course.boss.api("POST", f"/tournaments/{number}/extensions", json={"team": "blue", "until": course.time(3600)}))
    code = ok(course["cy"].api("POST", f"{course.path}/team/code"))["code"]
    ok(course["dee"].api("POST", f"{course.path}/team/join", json={"code": code}))
    ok(course.import_list("account,name,team\nada,,blue\nbob,,blue\neve,,blue"))
    ok(course.import_list("account,name,team\nbob,,red"))
    assert teams_in_the_marks(course) == {"ada": "blue", "bob": "red", "cy": "blue", "dee": "dee", "eve": "green"}


@pytest.mark.slow
def test_what_was_handed_in_is_marked_although_it_is_retired_after_the_deadline(playing_course):
    course = playing_course
    entry = course.upload("cy", "old")
    ok(course["cy"].api("PATCH", f"/bots/{entry}{course.query}", json={"entry": True}))
    course.upload("cy", "new")
    course.upload("dee")
    deadline = course.time()
    ok(course["cy"].api("PATCH", f"/bots/{entry}{course.query}", json={"retired": True}))
    ok(course.import_list("account,name,team\ndee,,red"))
    number = course.announce(bots=["random"], pass_mark=0, deadline=deadline)
    course.play()
    found = {name: (team["bot"], team["status"]) for name, team in results(course, number).items()}
    assert (found["blue"], found["dee"]) == (("blue/old", "passed"), ("dee/bot", "passed"))
    # In a tournament, retiring withdraws the entry, and no other bot takes its place.
    assert sorted(course.tournament(course.announce(bots=["random", "greedy"], deadline=deadline))["bots"]) == [
        "greedy",
        "random",
    ]


@pytest.mark.slow
def test_a_milestone_for_now_waits_for_the_verdict_on_an_upload_that_was_in_time(playing_course):
    course = playing_course
    bot = course.upload("dee", passed=None)
    number = course.announce(bots=["random"], pass_mark=0)
    assert course.tournament(number)["state"] == "scheduled"
    course.site.give_verdict(bot, 1, contest=course.slug)
    course.play()
    assert results(course, number)["dee"]["status"] == "passed"


@pytest.mark.parametrize(
    ("terms", "complaint"),
    [
        ({"bots": ["red/bot"]}, "is a contestant's"),
        ({"bots": []}, "needs its opponents"),
        ({"audience": "everyone"}, "audience is staff or own"),
        ({"pass_mark": 60}, "such as 0.6 for 60%"),
        ({"cron": "0 0 * * *"}, "cannot recur"),
        ({"deadline": "2020-01-31"}, "no time of day"),
        ({"deadline": "2999-01-31 12:00"}, "the deadline is after the start"),
        ({"players": 3}, "needs 2 others"),
    ],
)
@on_sqlite_only
def test_a_milestone_that_would_be_unfair_is_refused(course, terms, complaint):
    course.upload("ada")
    body = {"bots": ["greedy"], "pass_mark": 0.5, **terms}
    assert complaint in refusal(course.boss.api("POST", f"/tournaments{course.query}", json=body))[1]


@on_sqlite_only
def test_a_remote_bot_cannot_enter_a_milestone(course):
    ok(course["dee"].api("POST", f"/remote-bots{course.query}", json={"name": "far"}))
    result = results(course, course.announce(bots=["greedy"], pass_mark=0.5))["dee"]
    assert (result["status"], result["reason"]) == ("invalid", "dee/far is left out: remote bots are excluded")


@on_sqlite_only
@pytest.mark.slow
def test_an_open_tournaments_standings_say_who_is_missing_and_why(playing_course):
    course = playing_course
    course.upload("ada")
    course.upload("cy", passed=False)
    number = course.announce(bots=["greedy", "random"], open=True)
    course.play()
    ok(course.boss.api("POST", f"/tournaments/{number}/disqualify", json={"bot": "red/bot", "reason": "copied"}))
    plain, whole = (
        list(
            csv.DictReader(course["cy"].api("GET", f"/tournaments/{number}/standings.csv{query}").text[1:].splitlines())
        )
        for query in ("", "?unplaced=true")
    )
    assert (len(plain), "status" in plain[0]) == (2, False)
    assert [(row["owner"], row["status"]) for row in whole[2:]] == [
        ("red", "disqualified"),
        ("blue", "invalid"),
        ("dee", "nothing handed in"),
    ]
    page = course["cy"].get(f"/tournaments/{number}").text
    assert [row["reason"] for row in whole[2:] if row["reason"] not in page] == []


def test_the_interval_is_wilsons():
    assert (share_interval(15 / 148, 148), share_interval(0, 20)) == ((0.0624, 0.1605), (0, 0.1611))
