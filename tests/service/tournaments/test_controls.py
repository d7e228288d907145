"""Pausing, cancelling, retrying and disqualifying; the seed; exports."""

import csv
import hashlib
import io
import json

import pytest

from arena import Rules
from arena.game.records import Record
from arena.lab.rate import tally_games
from arena.rating.elo import fit
from arena.service.games import matches
from arena.service.job_handlers import run_job
from arena.service.jobs import leases
from arena.store.models import JobRow
from tests.support.bots import BIGGEST
from tests.support.stores import change, dispatch, new_tournament, play_everything, worker_of

pytestmark = pytest.mark.slow


@pytest.fixture
def boss(site):
    return site.member("boss", organiser=True)


def act(boss, action, number=1, **body):
    return boss.api("POST", f"/tournaments/{number}/{action}", json=body).json


def report(boss, number=1):
    return boss.api("GET", f"/tournaments/{number}").json


def test_a_paused_tournament_starts_no_match_and_others_go_on(site, boss):
    new_tournament(site.store, deals=1)
    (queued,) = dispatch(site.store)
    assert act(boss, "pause")["state"] == "paused"
    run_job(worker_of(site.store), queued)
    new_tournament(site.store, deals=1)
    play_everything(site.store)
    assert [report(boss, number)["games"] for number in (1, 2)] == [0, 2]
    assert "is paused, and pause is for one that is running" in act(boss, "pause")["error"]
    act(boss, "resume")
    play_everything(site.store)
    assert (report(boss)["state"], report(boss)["games"], report(boss)["provisional"]) == ("finished", 2, False)


def test_cancelling_takes_the_lease_from_a_running_match_and_shows_the_seed(site, boss):
    new_tournament(site.store, deals=1000)
    first, second = dispatch(site.store)
    run_job(worker_of(site.store), first)
    with site.store.write() as session:
        lease = leases.claim(session, second, "worker", 60, sandboxed=False)
    assert "tick the box" in boss.post("/tournaments/1", action="cancel").text
    announced = report(boss)
    cancelled = act(boss, "cancel")
    assert (announced["seed"], hashlib.sha256(cancelled["seed"].encode()).hexdigest()) == (None, announced["seed_hash"])
    assert (0 < cancelled["games"] < 2000, cancelled["provisional"], cancelled["winner"]) == (True, True, None)
    with site.store.write() as session:
        assert not leases.renew(session, lease, 60, 0)
    assert dispatch(site.store) == []


def test_a_seed_stays_secret_while_another_tournament_deals_from_it(site, boss):
    for _ in range(2):
        new_tournament(site.store, seed="shared")
    assert act(boss, "cancel")["seed"] is None
    act(boss, "cancel", 2)
    assert report(boss)["seed"] == "shared"


def stall(site):
    new_tournament(site.store, ["greedy", "random", "rusher"], deals=1)
    (job_id,) = dispatch(site.store)
    with site.store.write() as session:
        matches.move_to_a_new_job(session, session.get_one(JobRow, job_id), [1]).state = "failed"
    change(site.store, JobRow, JobRow.state == "queued", state="planned")
    play_everything(site.store)


def test_failed_matches_leave_it_provisional_and_its_seed_secret_until_they_are_retried(site, boss):
    stall(site)
    assert [report(boss)[key] for key in ("state", "provisional", "seed", "games")] == ["stalled", True, None, 4]
    assert "Retry the failed matches" in boss.get("/tournaments/1").text
    assert "Controls" not in site.visitor().get("/tournaments/1").text
    boss.post("/tournaments/1", action="retry")
    play_everything(site.store)
    assert [report(boss)[key] for key in ("state", "provisional", "games")] == ["finished", False, 6]


def test_once_the_seed_is_public_nothing_is_retried(site, boss):
    stall(site)
    ended = act(boss, "finish")
    assert (ended["state"], ended["provisional"], bool(ended["seed"])) == ("finished", True, True)
    assert "nothing is played once its seed is public" in act(boss, "retry")["error"]
    assert dispatch(site.store) == []


@pytest.mark.parametrize("rules", [Rules("duel", 2), Rules("classic", 3)])
def test_a_disqualified_bot_leaves_the_standings_the_pool_and_the_export(site, boss, rules):
    new_tournament(site.store, ["baiter", "greedy", "random", "rusher"], deals=2, rules=rules)
    for job_id in dispatch(site.store):
        run_job(worker_of(site.store), job_id)
    assert "give a reason" in act(boss, "disqualify", bot="baiter", reason=" ")["error"]
    assert "no bot called" in act(boss, "disqualify", bot="nobody", reason="x")["error"]
    assert len(act(boss, "disqualify", bot="baiter", reason="<b>copied</b>")["standings"]) == 3
    assert len(boss.api("GET", f"/rankings?players={rules.players}").json["standings"]) == 3
    play_everything(site.store)
    after, pool = report(boss), boss.api("GET", f"/rankings?players={rules.players}").json
    games = [Record.from_json(line) for line in boss.api("GET", "/tournaments/1/records").text.splitlines()]
    assert after["games"] == after["games_scheduled"] == pool["games"] == len(games) == {2: 12, 3: 6}[rules.players]
    rebuilt = [(s.bot, s.elo) for s in fit(tally_games(games))]
    assert [(s["bot"], s["elo"]) for s in after["standings"]] == rebuilt
    assert {(s["bot"], s["elo"]) for s in pool["standings"]} == set(rebuilt)
    assert "baiter" not in dict(rebuilt)
    assert "&lt;b&gt;copied" in site.visitor().get("/tournaments/1").text


def test_names_stay_text_in_a_spreadsheet(site, boss, tmp_path):
    names = ["=1+1", "-2", "@a", "007", "true", "dec 25", 'a;=b,"c"', "märz"]
    for name in names:
        (tmp_path / f"{name}.py").write_text(BIGGEST)
    new_tournament(site.store, [tmp_path / f"{name}.py" for name in names[:4]], deals=1, rules=Rules("classic", 4))
    new_tournament(site.store, [tmp_path / f"{name}.py" for name in names[4:]], deals=1, rules=Rules("classic", 4))
    play_everything(site.store)
    response = boss.api("GET", "/rankings.csv?players=4")
    assert (response.data[:3], '"a;=b,""c"""' in response.text) == (b"\xef\xbb\xbf", True)
    table = list(csv.DictReader(io.StringIO(response.data.decode("utf-8-sig"))))
    assert {row["bot"] for row in table} == {*(f"'{name}" for name in names[:3]), *names[3:]}
    assert [row["comparable"] for row in table] == ["True"] * 4 + ["False"] * 4
    assert boss.get("/rankings?players=4").text.count(">not comparable<") == 4
    own = list(csv.DictReader(io.StringIO(boss.api("GET", "/tournaments/1/standings.csv").text)))
    assert [float(row["mean_score"]) for row in own] == [s["mean_score"] for s in report(boss)["standings"]]


def test_verify_finds_a_game_that_was_seed_mismatch_the_seed(user):
    for seed in ("a", "b"):
        user.json("match", "greedy", "random", "--deals", 1, "--seed", seed, "--out", f"{seed}.jsonl")
    true, other = (json.loads(user.read(f"{seed}.jsonl").splitlines()[0]) for seed in "ab")
    forged = [true, other, other | {"deal": true["deal"]}, true | {"deal": None}, true | {"seeds": [1, 2]}]
    user.write("forged.jsonl", "\n".join(map(json.dumps, forged)))
    result = user.run("verify", "forged.jsonl", "--seed", "a")
    causes = ["2: its deal is from another seed", "3: its deck is not", '4: its "deal"', "5: its bots'", "1 finished"]
    assert all(cause in line for cause, line in zip(causes, result.stdout.splitlines(), strict=True))
    assert result.returncode == 1
    wrong = user.run("verify", "a.jsonl", "--seed", "a", "--seed-hash", "0" * 64)
    assert (wrong.returncode, "not the seed that was announced" in wrong.stderr) == (1, True)
