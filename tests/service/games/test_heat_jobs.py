"""Heats as jobs: parking, failures, and changes to some of a heat's matches."""

import pytest

from arena.competition.pool import Pool
from arena.competition.terms import Terms
from arena.hosting import launch
from arena.referee import time_limit
from arena.service.games import matches, play_heat
from arena.service.job_handlers import run_job
from arena.service.jobs import leases
from arena.service.permissions import OPERATOR
from arena.service.submissions import validation
from arena.service.tournaments.announce import TournamentRequest, announce
from arena.service.tournaments.control import control
from arena.service.tournaments.disqualification import disqualify
from arena.service.tournaments.export import full_records
from arena.service.tournaments.reports import report
from arena.store.models import JobRow, MatchRow, PaceRow, StyleRow
from tests.support.archives import zipped
from tests.support.bots import DUEL, bot_text
from tests.support.stores import change, dispatch, new_tournament, on_sqlite_only, play_everything, rows, worker_of

FOUR = ["baiter", "greedy", "random", "rusher"]


def games_of(store, number):
    return [record.to_json() for record in full_records(store, OPERATOR, number)]


def heat_sizes(store, state="planned"):
    with store.read() as session:
        return [len(matches.of_job(session, job)) for job, its in rows(store, JobRow.id, JobRow.state) if its == state]


def test_a_small_round_robin_is_one_job_with_a_match_for_each_table(store):
    new_tournament(store, FOUR, deals=10)
    play_everything(store)
    assert rows(store, MatchRow.job_id, MatchRow.deals) == [(1, 10)] * 6
    assert len(rows(store, PaceRow.version_id)) == 4


def test_a_heat_that_takes_several_jobs_stores_what_one_job_would(store, monkeypatch):
    new_tournament(store, FOUR, deals=3, seed="same")
    monkeypatch.setattr(time_limit.TimeLimit, "has_room_for_a_round", lambda self, seconds: False)
    run_job(worker_of(store), *dispatch(store))
    halfway = report(store, OPERATOR, 1)
    assert (halfway.games, halfway.games_played, heat_sizes(store)) == (0, 18, [6])
    control(store, OPERATOR, 1, "pause")
    assert dispatch(store) == []
    control(store, OPERATOR, 1, "resume")
    play_everything(store)
    monkeypatch.undo()
    new_tournament(store, FOUR, deals=3, seed="same")
    play_everything(store)
    assert games_of(store, 1) == games_of(store, 2)
    assert [counts["games"] for _, counts in rows(store, StyleRow.version_id, StyleRow.counts, by=1)] == [18] * 4


@pytest.mark.slow
@on_sqlite_only
def test_a_bot_that_turns_slow_has_its_long_match_parked_and_cut_up(store, tmp_path, monkeypatch):
    slow = tmp_path / "slow"
    (tmp_path / "sly.py").write_text(bot_text(f"if os.path.exists({str(slow)!r}): time.sleep(0.09)"))
    new_tournament(store, [tmp_path / "sly.py", "greedy"], deals=808)
    run_job(worker_of(store), *dispatch(store))
    slow.touch()
    monkeypatch.setattr(time_limit, "JOB_SECONDS", 4)
    run_job(worker_of(store), *dispatch(store)[:1])
    cut = rows(store, MatchRow.first_deal, MatchRow.deals)
    assert [first for first, _ in cut] == [sum(deals for _, deals in cut[:n]) for n in range(len(cut))]
    assert len(cut) > 20
    slow.unlink()
    monkeypatch.undo()
    # The bot is quick again, and it would take long to start it for each of those matches.
    with store.write() as session:
        parked = [row.id for row in session.query(MatchRow).where(MatchRow.sums.is_(None))]
        matches.move_to_a_new_job(session, session.get_one(MatchRow, parked[0]).job, parked)
    change(store, JobRow, ~JobRow.id.in_([job for (job,) in rows(store, MatchRow.job_id)]), state="done")
    play_everything(store)
    ended = report(store, OPERATOR, 1)
    assert (ended.state, ended.games, [s.forfeits for s in ended.standings]) == ("finished", 1616, [0, 0])


def test_a_disqualification_takes_only_its_own_matches_out_of_a_running_heat(store, monkeypatch):
    def play_and_disqualify(self):
        play(self)
        disqualify(store, OPERATOR, 1, "baiter", "copied")

    play = play_heat._PlayedHeat.play
    monkeypatch.setattr(play_heat._PlayedHeat, "play", play_and_disqualify)
    new_tournament(store, FOUR, deals=1)
    play_everything(store)
    assert (heat_sizes(store, "done"), heat_sizes(store, "cancelled")) == ([3], [3])
    assert (report(store, OPERATOR, 1).state, report(store, OPERATOR, 1).games) == ("finished", 6)


def test_a_heat_that_fails_is_halved_and_none_of_its_matches_is_the_worse_for_it(store):
    new_tournament(store, FOUR, deals=1)
    (job_id,) = dispatch(store)
    with store.write() as session:
        leases.claim(session, job_id, "worker", -1, sandboxed=False)
    dispatch(store)
    assert (heat_sizes(store, "queued"), rows(store, JobRow.failures)) == ([3, 3], [(0,), (0,)])


def test_when_the_machine_runs_short_of_memory_the_heat_goes_on_as_smaller_ones(store, monkeypatch):
    new_tournament(store, FOUR, deals=2)
    with monkeypatch.context() as patch:
        patch.setattr(play_heat, "machine_is_short_of_memory", lambda: True)
        run_job(worker_of(store), *dispatch(store))
    assert heat_sizes(store) == [1] * 6
    play_everything(store)
    assert [(s.games, s.forfeits) for s in report(store, OPERATOR, 1).standings] == [(12, 0)] * 4


@on_sqlite_only
def test_a_bot_that_the_kernel_kills_for_lack_of_memory_forfeits_nothing(store, tmp_path, monkeypatch):
    killed = tmp_path / "killed"
    (tmp_path / "big.py").write_text(bot_text(f"open({str(killed)!r}, 'w'); os.kill(os.getpid(), signal.SIGKILL)"))
    monkeypatch.setattr(launch, "_kills_for_lack_of_memory", killed.exists)
    new_tournament(store, [tmp_path / "big.py", "greedy"], deals=1)
    play_everything(store)
    assert report(store, OPERATOR, 1).games == 0
    with store.read() as session:
        assert "ran out of memory" in str(session.get_one(JobRow, 1).error)


@pytest.mark.slow
@on_sqlite_only
def test_a_sandboxed_bot_that_swells_costs_the_rest_of_its_heat_nothing(site, sandbox):
    for name, source in ("ada", bot_text()), ("eve", bot_text("self.all = [bytes(1) * (1 << 28) for _ in range(9)]")):
        site.member(name).upload(source)
        site.give_verdict(f"{name}/mybot", 1)
    announce(site.store, OPERATOR, TournamentRequest(Pool(DUEL), Terms(1), ["ada/mybot", "eve/mybot", "greedy"]))
    play_everything(site.store, sandbox)
    forfeits = {s.bot: s.forfeits for s in report(site.store, OPERATOR, 1).standings}
    assert forfeits == {"ada/mybot": 0, "eve/mybot": 4, "greedy": 0}


def test_an_upload_overtakes_the_heat_that_is_queued_ahead(site):
    new_tournament(site.store, deals=5000)
    first, ahead = dispatch(site.store)
    with site.store.write() as session:
        leases.claim(session, first, "worker", 60, sandboxed=False)
    site.member("boss", organiser=True).upload()
    (upload,) = dispatch(site.store)
    assert (dict(rows(site.store, JobRow.id, JobRow.kind))[upload], heat_sizes(site.store)) == ("validation", [1])
    change(site.store, JobRow, JobRow.id == first, state="done")
    assert ahead not in dispatch(site.store), "its old message is still ahead of the upload's"


@on_sqlite_only
def test_a_long_validation_gives_its_worker_back_between_kinds_of_game_and_builds_once(site, monkeypatch):
    monkeypatch.setattr(validation, "POSTPONE_AFTER_SECONDS", 0)
    boss = site.member("boss", organiser=True)
    built = zipped(
        {
            "bot.toml": 'build = "echo once >>made"\nrun = "bot.py"',
            "bot.py": bot_text("assert open('made').read() == 'once\\n'"),
        }
    )
    boss.upload(built, filename="mybot.zip", players=[2])
    play_everything(site.store)
    verdict = boss.api("GET", "/bots/boss/mybot/versions/1").json
    assert (verdict["state"], "18 games" in verdict["summary"]) == ("passed", True)
    assert rows(site.store, JobRow.state) == [("done",)] * 4
    assert rows(site.store, PaceRow.rules) == [("classic",), ("duel",)]
