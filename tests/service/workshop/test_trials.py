"""Trials, played by real bot processes in the sandbox."""

import html
import json
from itertools import count
from types import SimpleNamespace

import pytest

from arena.hosting.bot_source import BotSource
from arena.lab.starters import first_text
from arena.lab.trials.games import TrialTable
from arena.lab.trials.steps import NativeOpponent
from arena.reasons import Code
from arena.referee.deals import Dealer
from arena.referee.time_limit import TimeLimit
from arena.service.jobs import giving_way, heartbeats, leases
from arena.service.workshop import job
from arena.service.workshop.lanes import HEAVY_USE_SECONDS, trials_to_start
from arena.service.workshop.lessons import after_lessons
from arena.service.workshop.starting import TRIALS_KEPT
from arena.service.workshop.stored import LIFETIME_SECONDS, delete_expired_trials
from arena.store.models import JobRow, TrialRow
from arena.store.now import Now
from tests.support.bots import BIGGEST, DUEL, bot_text
from tests.support.course import STRONG, Course, ok, refusal
from tests.support.examples import require
from tests.support.stores import (
    change,
    dispatch,
    everything_as_text,
    everything_stored,
    new_tournament,
    on_sqlite_only,
    play_everything,
    rows,
)
from tests.support.workshop import STARTER, Author, play_trials


@pytest.fixture(autouse=True)
def seeded_deals(monkeypatch):
    monkeypatch.setattr(job, "new_secret", map(str, count()).__next__)


@pytest.fixture
def ada(site, sandbox):
    return Author(site, sandbox, site.member("ada"))


def line_with(source, text):
    return next(number for number, line in enumerate(source.splitlines(), 1) if text in line)


def test_a_run_plays_each_deal_from_every_seat_and_stores_nothing_but_itself(ada):
    before = everything_stored(ada.store)
    trial = ada.run(opponent="random", deals=10)
    assert (trial["finished"], trial["games"], trial["fault"]) == (True, 20, None)
    games = [ada.game(trial, index) for index in range(20)]
    assert [game["seat"] for game in games] == [0, 1] * 10
    assert trial["wins"] == sum(game["record"]["places"][1 - game["seat"]] == 2 for game in games)
    assert {table for table, found in everything_stored(ada.store).items() if found != before[table]} == {
        "trials",
        "jobs",
    }
    page = ada.person.get(f"/workshop/trials/{trial['id']}").json["html"]
    assert f"<b>{trial['wins']} of 20</b>" in page
    assert ("prove little" in page, "Costliest habits" in page) == (True, True)


@on_sqlite_only
def test_each_trial_has_deals_of_its_own(ada):
    first, second = (ada.game(ada.run(deals=1))["frames"][0]["seats"] for _ in range(2))
    assert first != second


@on_sqlite_only
@pytest.mark.parametrize("opponent", ["apprentice", "champion", pytest.param("search", marks=pytest.mark.slow)])
def test_steps_and_house_bots_fill_a_larger_table(ada, opponent):
    trial = ada.run(opponent=opponent, deals=1, rules="classic", players=3)
    assert (trial["games"], trial["fault"], len(ada.game(trial)["bots"])) == (3, None, 3)


@on_sqlite_only
def test_a_trial_plays_the_contests_game_and_no_other(site, sandbox):
    course = Course(site, rules="classic", players=4, review=False)
    ada = Author(site, sandbox, course["ada"])
    trial = ada.run(deals=1)
    assert (trial["rules"], trial["games"], ada.game(trial)["review"]) == ("classic", 4, None)
    assert "habits" not in ada.person.get(f"/workshop/trials/{trial['id']}").text
    assert "plays only classic, 4 seats" in refusal(ada.start(rules="duel"))[1]


@on_sqlite_only
@pytest.mark.parametrize("language", ["python", "javascript"])
def test_each_move_has_what_was_printed_at_it(ada, language):
    source = bot_text("print(*view.hand); self.note(view.phase)")
    if language == "javascript":
        require("node")
        source = first_text(language).replace("  switch (phase)", '  console.error(hand.join(" "));\n  switch (phase)')
    trial = ada.run(source, language=language, deals=3)
    for index in range(6):
        game = ada.game(trial, index)
        for before, frame in zip(game["frames"], game["frames"][1:], strict=False):
            hand = " ".join(map(str, before["seats"][game["seat"]]["hand"]))
            assert frame.get("output") == (f"{hand}\n" if frame["mover"] == game["seat"] else None)


@on_sqlite_only
def test_an_error_has_its_line_its_position_and_its_output(ada):
    source = bot_text("if len(view.hand) < 9: print('few'); view.hand[99]")
    trial = ada.run(source)
    fault = trial["fault"]
    assert (fault["line"], fault["message"]) == (line_with(source, "99"), "IndexError: tuple index out of range")
    assert 'File "bot.py"' in fault["details"]
    game = ada.game(trial, trial["games"])
    last = game["frames"][-1]
    assert (len(game["frames"]), last["to_move"], last["last_output"]) == (fault["move"] + 1, game["seat"], "few\n")
    assert len(last["seats"][game["seat"]]["hand"]) < 9
    asked = ada.outcome("questions", trial=trial["id"], game=trial["games"], move=fault["move"])
    assert "It chooses" in asked["html"]


FAULTS = {
    "a syntax error": (STARTER.replace("points += 50", "points += "), "points += \n", "SyntaxError: invalid syntax"),
    "a wide space": (STARTER.replace("+= 50", "+=\u300050"), "\u3000", "U+3000 (this line has a wide or special space"),
    "a missing package": (f"import pandas\n{STARTER}", "pandas", "the packages on offer are arena, "),
    "an endless loop": (bot_text("while True: pass"), "while True", "is this an endless loop?"),
    "an endless flood": (bot_text("while True: print('x' * 9999)"), "while True", "is this an endless loop?"),
    "no class": ("print('hello')", None, "has no Bot class"),
    "no text": ("", None, "has no Bot class"),
    "a null byte": (f"{STARTER}\0", None, "null bytes"),
    "an unknown encoding": (f"# coding: nonsense\n{STARTER}", None, "unknown encoding"),
    "no return": (bot_text("return None"), None, "did the bot forget to return one?"),
    "an illegal move": (
        bot_text("return 'grab 3'"),
        None,
        '"grab 3" is illegal, seat 0 must play a set (choose must return one of view.legal)',
    ),
    "an exit": (bot_text("raise SystemExit"), "SystemExit", "must not exit"),
    "a hard exit": (bot_text("import os; os._exit(0)"), None, "exited with status 0"),
    "input": (bot_text("input()"), "input()", "no keyboard"),
    "no self": (STARTER.replace("choose(self, ", "choose("), None, "must be self"),
    "too much memory": (bot_text("self.all = bytearray(8 << 30)"), "bytearray", "MiB of memory"),
}


@on_sqlite_only
@pytest.mark.parametrize("kind", FAULTS)
def test_what_goes_wrong_gets_a_clear_answer(ada, kind):
    source, marked, message = FAULTS[kind]
    trial = ada.run(source)
    assert (trial["state"], trial["wins"]) == ("done", 0)
    assert message in trial["fault"]["message"]
    if marked:
        assert trial["fault"]["line"] == source[: source.index(marked)].count("\n") + 1
    assert (trial["fault"]["line"] or 1) <= source.count("\n") + 1


@pytest.mark.slow
@on_sqlite_only
@pytest.mark.parametrize(
    ("on_choose", "message"),
    [
        ("import time; time.sleep(999)", "ran out of time"),
        ("import os\nwhile True: os.fork()", "128 processes"),
    ],
    ids=["sleep", "a fork bomb"],
)
def test_a_bot_that_hangs_or_breeds_is_stopped_and_the_next_plays(ada, on_choose, message):
    assert message in ada.run(bot_text(on_choose))["fault"]["message"]
    assert ada.run()["games"] == 4


@pytest.mark.slow
def test_an_endless_loop_is_stopped_at_its_line_in_every_sandbox(each_sandbox):
    source = BotSource("bot", files={"bot.py": (text := bot_text("while True: pass")).encode()})
    with source.unpacked(each_sandbox) as bot:
        table = TrialTable("python", bot, [NativeOpponent("other", "greedy")], Dealer(DUEL, "1", 0), lambda: None)
        assert list(table.play(1, 600, for_watching=True)) == []
    assert (table.fault.line, table.fault.message.code) == (line_with(text, "while True"), Code.TRIAL_TOO_SLOW)


@on_sqlite_only
def test_a_heat_pauses_for_the_runs_on_its_worker_and_plays_the_same_games(ada, monkeypatch):
    def games():
        number = new_tournament(ada.store, ["counter", "rusher"], deals=20, seed="same")
        play_everything(ada.store, ada.sandbox)
        return [
            json.loads(line)["moves"]
            for line in ada.person.api("GET", f"/tournaments/{number}/records").text.splitlines()
        ]

    pauses = []
    monkeypatch.setattr(giving_way, "_LOOK_SECONDS", 0)
    monkeypatch.setattr(TimeLimit, "pause", lambda _, seconds: pauses.append(seconds))
    alone = games()
    assert (len(alone), pauses) == (40, [])
    ok(ada.start())
    change(
        ada.store, JobRow, JobRow.kind == "trial", state="running", quick=True, worker="worker", lease_until=Now() + 999
    )
    assert (games(), bool(pauses)) == (alone, True)


def test_a_pause_uses_up_none_of_a_jobs_time(monkeypatch):
    clock = SimpleNamespace(now=0.0)
    fake = SimpleNamespace(
        monotonic=lambda: clock.now, sleep=lambda seconds: setattr(clock, "now", clock.now + seconds)
    )
    monkeypatch.setattr("arena.referee.time_limit.time", fake)
    limit = TimeLimit(1)
    fake.sleep(0.25)
    limit.pause(5)
    limit.advance()
    assert (clock.now, limit.elapsed) == (5.25, 0.25)


@on_sqlite_only
def test_a_flood_of_output_is_cut_and_the_games_go_on(ada):
    trial = ada.run(bot_text("print('x' * 1_000_000)"))
    assert max(len(frame.get("output", "")) for frame in ada.game(trial)["frames"]) == 1000
    assert (trial["games"], "printed too much" in ada.person.get(f"/workshop/trials/{trial['id']}").text) == (4, True)


@on_sqlite_only
def test_a_slow_bot_is_told_that_its_games_did_not_fit(ada, monkeypatch):
    monkeypatch.setattr(job, "PLAYING_SECONDS", 0.2)
    assert "No game was finished" in ada.outcome("runs", bot_text("import time; time.sleep(0.09)"))["html"]


@pytest.mark.slow
@on_sqlite_only
@pytest.mark.parametrize(
    ("language", "program", "after", "wrong", "message"),
    [
        ("cpp", "g++", "  std::vector<Candidate> candidates;", "nonsense();", "was not declared"),
        (
            "java",
            "javac",
            "  public static void main(String[] arguments) throws IOException {",
            "nonsense();",
            "symbol",
        ),
        ("rust", "rustc", "fn main() {", "nonsense();", "cannot find function"),
        ("rust", "rustc", "fn main() {", 'if true { panic!("oh no"); }', "oh no"),
        ("javascript", "node", "function choose(decision) {", "nonsense();", "ReferenceError"),
        ("javascript", "node", "function choose(decision) {", "let let;", "SyntaxError"),
    ],
)
def test_errors_in_other_languages_are_at_their_lines(ada, language, program, after, wrong, message):
    require(program)
    source = first_text(language).replace(after, f"{after}\n{wrong}")
    fault = ada.run(source, language=language)["fault"]
    assert (fault["line"], message in fault["message"]) == (line_with(source, wrong), True), fault


@pytest.mark.slow
@on_sqlite_only
@pytest.mark.parametrize(("language", "program"), [("cpp", "g++"), ("java", "javac"), ("rust", "rustc")])
def test_the_compiled_starters_play(ada, language, program):
    require(program)
    trial = ada.run(first_text(language), language=language, deals=1)
    assert (trial["games"], trial["fault"]) == (2, None)


@on_sqlite_only
def test_what_cannot_be_run_is_refused_at_once(ada):
    assert refusal(ada.start("#" * 300_000)) == (
        400,
        "the text is over the workshop's limit of 256 KiB: upload it as a file",
    )
    assert refusal(ada.start("#" * 10_000_000)) == (413, "that is over the limit of 1 MiB")
    assert refusal(ada.send("runs", "#" * 10_000_000)) == (413, "that is over the limit of 1 MiB")
    assert refusal(ada.start("a\nb = '\ud83d'")) == (400, "line 2 has a broken character: type it again")
    assert "from 1 to 100" in refusal(ada.start(deals=101))[1]
    assert "did you mean greedy?" in refusal(ada.start(opponent="gredy"))[1]
    dispatch(ada.store, sandboxed=True)
    assert "does not have rustc" in refusal(ada.start(language="rust"))[1]
    dispatch(ada.store, sandboxed=False)
    assert "has no sandbox" in refusal(ada.start())[1]
    assert rows(ada.store, TrialRow.id) == []


@on_sqlite_only
def test_no_visitors_code_runs(site):
    visitor = Author(site, None, site.visitor())
    assert {
        visitor.send(what, opponent="random", name="a", move=0).status_code
        for what in ("runs", "steps", "comparisons", "questions", "submissions", "drafts")
    } == {401}
    assert (visitor.start().status_code, rows(site.store, JobRow.id)) == (401, [])


def test_a_new_run_replaces_the_teams_old_one_even_while_that_plays(site, sandbox):
    course = Course(site)
    ada, bob, cy = (Author(site, sandbox, course[name]) for name in ("ada", "bob", "cy"))
    first, others = ok(ada.start())["id"], ok(cy.start())["id"]
    with site.store.write() as session:
        lease = leases.claim(session, session.get(TrialRow, first).job_id, "worker", 99, sandboxed=True, quick=True)
    assert bob.run()["games"] == 4
    with site.store.write() as session:
        assert not leases.holds(session, lease)
    assert [
        ok(who.person.api("GET", f"/trials/{number}"))["state"] for who, number in ((ada, first), (cy, others))
    ] == ["replaced", "done"]
    for _ in range(2 * TRIALS_KEPT):
        ok(ada.start())
    assert len(rows(site.store, TrialRow.id)) == TRIALS_KEPT + 1


def test_only_its_team_knows_of_a_trial_and_a_secret_bot_cannot_be_reached(site, sandbox):
    course = Course(site)
    course.upload(course.boss, "mystery", STRONG)
    ada = Author(site, sandbox, course["ada"])
    assert refusal(ada.start(opponent="boss/mystery")) == (404, 'there is no bot called "boss/mystery"')
    number = ada.run()["id"]
    for person, status in (course["bob"], 200), (course["cy"], 404), (course["tutor"], 404), (course.boss, 404):
        assert person.api("GET", f"/trials/{number}").status_code == status
        assert person.get(f"/workshop/trials/{number}/games/0").status_code == status
        assert person.post("/workshop/questions?contest=course", source="", trial=number, move=0).status_code == status


@on_sqlite_only
def test_nothing_that_an_uploaded_opponent_writes_is_kept(site, sandbox):
    course = Course(site)
    telltale = "self.note('sec' + 'ret'); print('sec' + 'ret')\nif len(view.hand) < 9: raise ValueError('sec' + 'ret')"
    course.upload("cy", code=bot_text(telltale))
    ada = Author(site, sandbox, course["ada"])
    trial = ada.run(opponent="blue/bot")
    assert (trial["opponent"], trial["fault"]) == ("blue/bot@1", None)
    assert "forfeited" in ada.person.get(f"/workshop/trials/{trial['id']}").text
    games = json.dumps([ada.game(trial, index) for index in range(4)])
    assert ("one of" in games, "secret" in games) == (True, False)


def test_a_trial_expires_with_its_job(ada):
    number = ada.run()["id"]
    delete_expired_trials(ada.store)
    assert ada.person.api("GET", f"/trials/{number}").status_code == 200
    change(ada.store, TrialRow, created_at=Now() - LIFETIME_SECONDS - 1)
    change(ada.store, JobRow, queued_at=Now() - LIFETIME_SECONDS - 1)
    assert ada.person.api("GET", f"/trials/{number}").status_code == 404
    delete_expired_trials(ada.store)
    assert rows(ada.store, JobRow.id) == rows(ada.store, TrialRow.id) == []


def test_erasing_an_account_takes_its_drafts_and_trials(site, sandbox):
    course = Course(site)
    ada, source = Author(site, sandbox, course["ada"], course.query), bot_text("print('by lovelace')")
    ok(ada.send("drafts", source))
    ada.run(source)
    assert "lovelace" in everything_as_text(site.store)
    ok(course.boss.api("POST", "/accounts/ada/erase"))
    assert "lovelace" not in everything_as_text(site.store)


def test_the_scheduler_leaves_runs_to_the_lanes_and_takes_back_one_whose_worker_died(ada):
    number = ok(ada.start())["id"]
    assert dispatch(ada.store, sandboxed=True) == []
    with ada.store.write() as session:
        assert leases.claim(session, session.get(TrialRow, number).job_id, "gone", -1, sandboxed=True, quick=True)
    dispatch(ada.store, sandboxed=True)
    play_trials(ada.store, ada.sandbox)
    assert ok(ada.person.api("GET", f"/trials/{number}"))["games"] == 4


@on_sqlite_only
def test_teams_that_have_used_much_leave_half_of_the_lanes_to_the_others(site):
    authors = [Author(site, None, site.member(f"author{number}")) for number in range(5)]
    for author in authors[:4]:
        ok(author.start())
    change(site.store, JobRow, state="done", seconds=HEAVY_USE_SECONDS + 1, worked_at=Now())
    for author in authors:
        ok(author.start())
    with site.store.read() as session:
        assert trials_to_start(session, 6, (), sandboxed=True) == [9, 5, 6]
        assert trials_to_start(session, 6, (5, 6, 7), sandboxed=True) == [9]
        assert trials_to_start(session, 6, (), sandboxed=False) == []


@on_sqlite_only
def test_a_question_gets_the_move_of_a_bot_that_remembers_the_game(ada):
    trial = ada.run()
    game = ada.game(trial)
    own = [move for move, frame in enumerate(game["frames"]) if frame["to_move"] == game["seat"]]
    counting = bot_text("self.asked = getattr(self, 'asked', 0) + 1; print('<b>asked', self.asked, len(view.hand))")
    answer = ada.outcome("questions", counting, trial=trial["id"], move=own[2])
    assert f"&lt;b&gt;asked 3 {game['frames'][own[2]]['seats'][game['seat']]['held']}" in answer["html"]
    same = ada.outcome("questions", trial=trial["id"], move=own[2])
    assert same["move"] == game["frames"][own[2] + 1]["move"]
    failed = ada.outcome("questions", source := bot_text("1 / 0"), trial=trial["id"], move=own[2])
    assert failed["marked_lines"] == [[line_with(source, "1 / 0"), "ZeroDivisionError: division by zero"]]
    assert "nobody is to move" in refusal(ada.send("questions", trial=trial["id"], move=len(game["frames"]) - 1))[1]


@on_sqlite_only
def test_a_question_can_be_about_any_game_that_the_author_may_see(ada, site):
    new_tournament(ada.store, deals=1)
    boss = site.member("boss", organiser=True)
    ok(boss.api("POST", "/tournaments", json={"bots": ["greedy", "random"], "deals": 1, "audience": "staff"}))
    play_everything(ada.store, ada.sandbox)
    assert ada.outcome("questions", BIGGEST, table=1, move=0)["move"].startswith("play ")
    assert [who.post("/workshop/questions", source="", table=2, move=0).status_code for who in (ada.person, boss)] == [
        404,
        200,
    ]


@on_sqlite_only
def test_a_step_is_won_by_the_test_and_not_by_a_run(ada):
    assert ada.run(after_lessons("random", "greedy"), opponent="random", deals=100)["games"] == 200
    assert ">won<" not in ada.person.get("/contests/default/team").text
    lost = ada.outcome("steps", opponent="master")
    assert (lost["step_won"], "<b>not better</b> than master" in lost["html"]) == (None, True)
    for _ in range(2):
        assert ada.outcome("steps", opponent="random")["step_won"] == "random"
    team_page = ada.person.get("/contests/default/team").text
    assert (team_page.count(">won<"), 'random <span class="tag good">won' in team_page) == (1, True)


@on_sqlite_only
def test_the_text_is_compared_with_the_active_version(ada, site, monkeypatch):
    assert "submit one, and wait" in refusal(ada.send("comparisons", name="mybot"))[1]
    ok(ada.send("submissions", name="mybot"))
    site.give_verdict("ada/mybot", 1)
    better = ada.outcome("comparisons", after_lessons("random", "greedy"), name="mybot")
    assert "<b>better</b> than ada/mybot@1" in html.unescape(better["html"])
    monkeypatch.setattr("arena.service.workshop.starting.TEST_GAMES", 40)
    assert "<b>the same moves</b>" in ada.outcome("comparisons", f"{STARTER}# More", name="mybot")["html"]
    assert "change something first" in refusal(ada.send("comparisons", name="mybot"))[1]
    assert "too close to tell" in ada.outcome("comparisons", after_lessons("random"), name="mybot")["html"]


@on_sqlite_only
def test_a_trial_says_when_no_worker_is_there_for_it(ada):
    url = ok(ada.send("runs"))["url"]
    assert "no worker is running" in ada.person.get(url).text
    with ada.store.write() as session:
        heartbeats.beat(session, heartbeats.Service("worker", "worker"))
    assert "no worker is running" not in ada.person.get(url).text
