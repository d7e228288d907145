"""Renaming and erasure. What the arena writes holds ids, and what staff have typed is theirs to mend."""

import gzip
import io
import json
import zipfile
from pathlib import Path
from unittest.mock import patch

import pytest

from arena.referee.time_limit import TimeLimit
from arena.service import pools, staff_log
from arena.service.admin.backup import back_up
from arena.service.job_handlers import run_job
from arena.service.moderation.erasure import erase_account
from arena.service.moderation.renaming import rename_account
from arena.service.paging import Page
from arena.service.permissions import OPERATOR
from arena.service.tournaments.editing import edit
from arena.service.tournaments.standings import refit_pools_and_tournaments
from arena.store.models import JobRow, MatchRow
from tests.support.bots import bot_text
from tests.support.course import Course, copy_of, ok, refusal
from tests.support.site import PASSWORD
from tests.support.stores import (
    change,
    dispatch,
    everything_as_text,
    everything_stored,
    on_sqlite_only,
    rows,
    worker_of,
)

CLASS = "account,name,team\nquincy,Wilhelmina Xylander,\nada,Student One,red\nbob,Student Two,red\n"
SIGNED = "# By quincy\n" + bot_text("self.note('quincy was here'); assert self.rng.random() < 0.97, 'quincy failed'")


@pytest.fixture
def term(site, sandbox):
    """Quincy's bot has written its author's name into its notes and faults, and staff have typed it too."""
    course = Course(site, sandbox, class_list=CLASS)
    course.upload("quincy", "quincys_bot", SIGNED)
    course.upload("ada")
    course.announce(bots=["quincy/quincys_bot", "red/bot", "greedy"], deals=6, settle=1, max_games=40)
    course.announce(bots=["greedy"], pass_mark=0.5, name="For Quincy and the others")
    ok(
        course["quincy"].api(
            "POST",
            f"/challenges{course.query}",
            json={"bot": "quincy/quincys_bot", "opponent": "quincy/quincys_bot", "deals": 1},
        )
    )
    course.play()
    course.announce(bots=["quincy/quincys_bot", "greedy"], at=course.time(86400))
    return course


def downloads(course):
    paths = [
        f"/tournaments/{n}{end}"
        for n in (1, 2, 3, 4)
        for end in ("", "/standings.csv?unplaced=true", "/records", "/matches")
    ]
    paths += [f"{course.path}/{end}" for end in ("marks.csv", "log", "members", "notices")]
    paths += [f"{end}{course.query}" for end in ("/rankings.csv", "/bots/red/bot/records", "/bots")]
    answers = [course.boss.api("GET", path) for path in paths]
    assert {answer.status_code for answer in answers} == {200}
    found = [answer.data for answer in answers]
    for path in ("/tournaments/1/sources.zip", f"{course.path}/marks.xlsx"):
        with course.boss.api("GET", path) as answer, zipfile.ZipFile(io.BytesIO(answer.data)) as archive:
            found += [name.encode() + archive.read(name) for name in archive.namelist()]
    return b"".join(found).lower()


def ratings(course):
    with course.store.write() as session:
        pools.mark_changed(session)
    refit_pools_and_tournaments(course.store, at_once=True)
    tables = [ok(course.boss.api("GET", path))["standings"] for path in (f"/rankings{course.query}", "/tournaments/1")]
    return [[(row["rank"], row["elo"], row["low"], row["high"], row["games"]) for row in table] for table in tables]


@pytest.mark.slow
def test_after_an_erasure_and_its_mending_the_name_is_nowhere_and_the_ratings_are_unchanged(term, tmp_path, user):
    boss, traces = term.boss, ("quincy", "quince", "wilhelmina", "xylander")
    term.upload("quincy", "quincys_bot", "import quincy", passed=None)
    term.play()
    term.upload("quincy", "quincys_bot", passed=None)
    ok(term["quincy"].api("POST", f"/remote-bots{term.query}", json={"name": "quincy-at-home"}))
    ok(boss.api("POST", f"{term.path}/notices", json={"text": "Well done, Wilhelmina Xylander (quincy)!"}))
    ok(boss.api("POST", "/tournaments/1/disqualify", json={"bot": "red/bot", "reason": "copied from quincy"}))
    ok(boss.api("POST", "/tournaments/2/extensions", json={"team": "quincy", "until": term.time(86400)}))
    for old, new in ("quincy", "quince"), ("quince", "quincy"):
        ok(boss.api("POST", f"/accounts/{old}/rename", json={"name": new, "lead_on": True}))
    ok(boss.api("POST", "/accounts/quincy/suspend", json={"reason": "Quincy has asked for it"}))
    before = ratings(term)
    assert ("quincy was here" in everything_as_text(term.store), b"quincy" in downloads(term)) == (True, True)

    erasure = erase_account(term.store, boss.account, "quincy")
    pseudonym, typed = erasure.pseudonym, [(each.place, each.which) for each in erasure.mentions if each.place != "log"]
    assert typed == [("tournament", "2"), ("notice", "1"), ("disqualification", "1")]
    edit(term.store, boss.account, 2, {"name": "For all"})
    ok(boss.api("DELETE", f"{term.path}/notices/1"))
    ok(boss.api("POST", "/tournaments/1/disqualify", json={"bot": "red/bot", "reason": "copied"}))
    mending = staff_log.page_of_acts(term.store, OPERATOR, Page(1, 3), term.slug)[0]
    for line in [*(int(each.which) for each in erasure.mentions if each.place == "log"), *(act.id for act in mending)]:
        staff_log.strike_out(term.store, boss.account, line, term.slug)
    back_up(term.store, OPERATOR, tmp_path / "backup.gz")
    files = Path(str(term.store)).parent.glob("arena.sqlite*") if term.store.sqlite else ()
    raw = b"".join(
        [downloads(term), gzip.decompress((tmp_path / "backup.gz").read_bytes()), *map(Path.read_bytes, files)]
    )
    assert [trace for trace in traces if trace in everything_as_text(term.store) or trace.encode() in raw.lower()] == []
    assert ratings(term) == before
    records = boss.api("GET", "/tournaments/1/records").text
    assert f"{pseudonym}/bot-1" in json.loads(records.splitlines()[0])["bots"]
    assert user.run("verify", "-", "--seed", term.tournament(1)["seed"], input=records).returncode == 0

    assert term.site.visitor().api("POST", "/login", json={"name": pseudonym, "password": PASSWORD}).status_code == 401
    assert boss.post(f"/organiser/accounts/{pseudonym}/reset").status_code == 404
    ok(boss.api("POST", f"/bots/{pseudonym}/bot-1/unbar{term.query}"))
    assert "its code has been deleted" in term.tournament(4)["notes"][-1]
    assert ok(boss.api("POST", f"/tournaments/preview{term.query}", json={}))["forecast"]["bots"][5:] == ["red/bot"]
    change(term.store, JobRow, JobRow.kind == "copies", state="cancelled")  # Downloading the sources asked for them.
    assert dispatch(term.store, sandboxed=True) == []


def test_a_shared_team_keeps_its_code_and_forgets_who_uploaded_it(course):
    course.upload("ada")
    erasure = ok(course.boss.api("POST", "/accounts/ada/erase"))
    assert erasure["shared_teams"] == ["red"]
    version = ok(course["bob"].api("GET", f"/bots/red/bot/versions/1{course.query}"))
    assert (version["uploaded_by"], version["deleted"]) == (erasure["pseudonym"], False)


def test_an_erasure_waits_for_the_end_of_a_tournament_that_its_bot_plays_in(course):
    course.announce(bots=[course.upload("dee"), "greedy"])
    assert "plays in tournament 1, which is not over" in refusal(course.boss.api("POST", "/accounts/dee/erase"))[1]


def test_an_erasure_waits_while_its_bot_is_the_opponent_of_a_coming_milestone(course):
    course.announce(bots=[course.upload("tutor")], pass_mark=0.5, at=course.time(3600))
    assert "an opponent in milestone 1" in refusal(course.boss.api("POST", "/accounts/tutor/erase"))[1]


def notices(course):
    return [notice["text"] for notice in ok(course.boss.api("GET", f"{course.path}/notices"))["notices"]]


def mentions(course, name, person=None):
    erasure = erase_account(course.store, (person or course.boss).account, name)
    return [(each.contest, each.place, each.text) for each in erasure.mentions if each.place != "log"]


def log(course):
    return [act["act"] for act in ok(course.boss.api("GET", f"{course.path}/log"))["acts"]]


def test_an_erasure_changes_no_prose_and_leaves_no_name_in_what_the_arena_wrote(site):
    course = Course(site, class_list="account,name,team\nwill,William Yamada,\n")
    text, bot = "The final will start on 3 May", course.upload("will", "by Yamada of Kobe")
    ok(course.boss.api("POST", f"{course.path}/notices", json={"text": text}))
    ok(course.boss.api("POST", f"/bots/{bot}/bar{course.query}", json={"reason": "rude"}))
    ok(course.boss.api("POST", f"/bots/{bot}/rename{course.query}", json={"name": "Yamada again"}))
    number = course.announce(bots=["greedy", "random"], open=True, at=course.time(3600), excluded=["will/Yamada again"])
    ok(course.boss.api("PATCH", f"/tournaments/{number}", json={"excluded": []}))
    assert mentions(course, "will") == [("course", "notice", text)]
    assert (notices(course), "yamada" in everything_as_text(course.store)) == ([text], False)
    assert "renamed [struck out] to [struck out]" in log(course)


def test_striking_out_a_lines_free_text_is_logged_once(course):
    ok(course.boss.api("POST", "/accounts/dee/suspend", json={"reason": "She is ill"}))
    (line,), _ = staff_log.page_of_acts(course.store, OPERATOR, Page(1, 1), course.slug)
    for _ in range(2):
        staff_log.strike_out(course.store, course.boss.account, line.id, course.slug)
    assert log(course)[:2] == [f"struck out the free text of line {line.id} of the log", "suspended dee: [struck out]"]


def test_an_erasure_finds_the_names_of_a_removed_member_also_in_links_and_in_japanese(site):
    course = Course(site, class_list="account,name,team\n山田,佐藤 花子,\ns1006,,\n")
    texts = ["佐藤花子さんへ", "[the bot](/bots/%E5%B1%B1%E7%94%B0/bot)", "s1006さんへ", "s10061 and as1006"]
    for text in texts:
        ok(course.boss.api("POST", f"{course.path}/notices", json={"text": text}))
    ok(course.boss.api("DELETE", f"{course.path}/members/山田"))
    assert [text for *_, text in mentions(course, "山田")] == texts[:2]
    assert [text for *_, text in mentions(course, "s1006")] == texts[2:3]


def test_an_erasure_lists_nothing_from_a_contest_that_its_owner_cannot_run(course):
    other = Course(
        course.site, boss=course.boss, slug="other", class_list="account,name,team,role\nprof,,,owner\nfriday,,,\n"
    )
    for contest in course, other:
        ok(course.boss.api("POST", f"{contest.path}/notices", json={"text": "It is on Friday."}))
    assert mentions(other, "friday", other["prof"]) == [("other", "notice", "It is on Friday.")]


@on_sqlite_only
def test_a_renaming_writes_to_no_table_that_grows_with_the_games(quick_course):
    course = quick_course
    course.announce(bots=[course.upload("dee", code=copy_of("rusher")), "greedy"])
    course.play()
    before = everything_stored(course.store)
    rename_account(course.store, OPERATOR, "dee", "dora")
    after = everything_stored(course.store)
    changed = {table for table in after if after[table] != before[table]}
    assert changed == {"accounts", "members", "teams", "bots", "staff_log", "withheld_names", "config"}
    assert course.tournament(1)["name"] == "Round-robin of dora/bot, greedy"


def test_a_renaming_leaves_a_name_that_ends_the_same_after_a_combining_mark(site):
    course = Course(site, class_list="account,name,team\nada,,राम\ncy,,श्रीराम\n")
    number = course.announce(bots=[course.upload("ada"), course.upload("cy")], at=course.time(3600))
    ok(course.boss.api("POST", f"{course.path}/teams/राम/rename", json={"name": "red"}))
    assert course.tournament(number)["forecast"]["bots"] == ["red/bot", "श्रीराम/bot"]


@pytest.mark.slow
def test_a_renaming_reaches_the_games_and_old_addresses_lead_on_only_where_that_is_wanted(term):
    boss, before = term.boss, ratings(term)
    ok(boss.api("POST", f"/bots/quincy/quincys_bot/rename{term.query}", json={"name": "polite"}))
    ok(boss.api("POST", "/accounts/quincy/rename", json={"name": "Zoë", "lead_on": True}))
    ok(boss.api("POST", f"{term.path}/teams/red/rename", json={"name": "Crimson"}))
    records = [json.loads(line) for line in boss.api("GET", "/tournaments/1/records").text.splitlines()]
    assert {name for record in records for name in record["bots"]} == {"zoë/polite", "crimson/bot", "greedy"}
    assert sorted(term.tournament(3)["bots"]) == ["zoë/polite", "zoë/polite#2"]
    assert term.tournament(3)["name"] == "zoë/polite challenges zoë/polite"
    assert term.tournament(4)["forecast"]["bots"] == ["zoë/polite", "greedy"]
    assert ratings(term) == before
    assert "quincy was here" in str(ok(term["quincy"].api("GET", f"/bots/zoë/polite/records{term.query}")))

    assert boss.get(f"/bots/quincy/polite{term.query}").location == f"/bots/zo%C3%AB/polite{term.query}"
    assert ok(boss.api("GET", f"/bots{term.query}&owner=quincy"))["bots"][0]["name"] == "zoë/polite"
    assert [boss.get(f"/bots/{old}{term.query}").status_code for old in ("quincy/quincys_bot", "red/bot")] == [404, 404]
    registered = [
        term.site.visitor().api("POST", "/accounts", json={"name": name, "password": PASSWORD})
        for name in ("quincy", "red")
    ]
    assert [response.status_code for response in registered] == [400, 400]


@on_sqlite_only
@pytest.mark.slow
def test_a_match_that_is_parked_or_running_goes_on_under_the_new_name(playing_course):
    course = playing_course
    number = course.announce(bots=[course.upload("dee"), "greedy"])
    worker = worker_of(course.store, course.sandbox)
    with patch.object(TimeLimit, "has_room_for_a_round", return_value=False):
        run_job(worker, *dispatch(course.store, sandboxed=True))
    assert any(progress for _, progress in rows(course.store, MatchRow.id, MatchRow.progress))

    def rename_meanwhile(held, store_results):
        ok(course.boss.api("POST", "/accounts/dee/rename", json={"name": "dora"}))
        with course.store.write(exclusive=True) as session:
            store_results(session)

    with patch("arena.service.jobs.held_lease.HeldLease.commit", rename_meanwhile):
        run_job(worker, *dispatch(course.store, sandboxed=True))
    course.play()
    records = course.boss.api("GET", f"/tournaments/{number}/records").text
    assert (course.tournament(number)["games"], records.count('"dora/bot"'), "dee/" in records) == (4, 4, False)
