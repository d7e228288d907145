"""The scheduler and the leases, on both databases."""

import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from sqlalchemy import update

from arena.bots import QUICK
from arena.rating.match_statistics import MatchStatistics
from arena.referee.deals import Dealer
from arena.referee.live_match import LiveMatch
from arena.referee.pace import Pace
from arena.service.bots import paces
from arena.service.games import matches
from arena.service.games import play_heat as playing
from arena.service.games.results import MatchResult, save_results
from arena.service.job_handlers import run_job
from arena.service.jobs import leases
from arena.service.permissions import OPERATOR
from arena.service.scheduler.round import run_round
from arena.service.tournaments.first_tournaments import start_first_tournaments
from arena.service.tournaments.reports import report
from arena.store.models import GameRow, JobRow, MatchRow
from tests.support.bots import BIGGEST, DUEL
from tests.support.positions import random_record
from tests.support.stores import dispatch, new_tournament, play_everything, rows, worker_of


def claim(store, job_id, seconds=60):
    with store.write() as session:
        return leases.claim(session, job_id, "worker", seconds, sandboxed=False)


def commit(store, lease):
    match = LiveMatch(Dealer(DUEL, "", 0), range(1), ["greedy", "random"])
    for rotation, bots in enumerate([("greedy", "random"), ("random", "greedy")]):
        match.progress.finished[0, rotation] = random_record(DUEL, rotation, bots=bots)
    games = MatchResult(match, MatchStatistics(match.names), None)
    with store.write() as session:
        if held := leases.finish(session, lease):
            save_results(session, [(matches.of_job(session, lease.job_id)[0], games)])
        return held


def test_nothing_is_queued_until_a_worker_is_alive_and_then_the_queue_stays_shallow(store):
    new_tournament(store, QUICK, deals=1000)
    run_round(store, lambda job_id: None)
    assert rows(store, MatchRow.id) == []
    assert len(dispatch(store, slots=2)) == 3
    assert dispatch(store, slots=2) == []


def test_schedulers_that_run_at_once_plan_each_deal_once(store):
    new_tournament(store, deals=4000)
    with ThreadPoolExecutor(4) as pool:
        sent = [job_id for batch in pool.map(lambda _: dispatch(store, slots=30), range(4)) for job_id in batch]
    assert sorted(sent) == [job_id for (job_id,) in rows(store, JobRow.id)]
    planned = rows(store, MatchRow.first_deal, MatchRow.deals)
    assert [deal for first, deals in planned for deal in range(first, first + deals)] == list(range(4000))


def test_the_first_heat_is_small_and_no_other_is_queued_ahead_until_it_has_shown_the_pace(store, tmp_path):
    (tmp_path / "new.py").write_text(BIGGEST)
    new_tournament(store, [tmp_path / "new.py", "greedy"], deals=408)
    (first,) = dispatch(store)
    assert dispatch(store) == []
    run_job(worker_of(store), first)
    with store.write() as session:
        paces.record(session, DUEL, {1: Pace(), 2: Pace()})
    dispatch(store)
    assert rows(store, MatchRow.deals) == [(8,), (400,)]


def test_the_last_deals_are_shared_so_that_the_workers_finish_together(store):
    new_tournament(store, deals=1600)
    dispatch(store, slots=2)
    small, half, rest = (deals for _, deals in rows(store, MatchRow.id, MatchRow.deals))
    assert (small < 200, half, small + rest) == (True, 800, 800)


def test_of_workers_that_claim_at_once_exactly_one_wins(store):
    new_tournament(store)
    (job_id,) = dispatch(store)
    with ThreadPoolExecutor(6) as pool:
        claims = list(pool.map(lambda _: claim(store, job_id), range(6)))
    assert list(filter(None, claims)) == [(job_id, 1, "tournament")]


def test_a_worker_that_lost_its_lease_can_neither_renew_nor_commit(store):
    new_tournament(store, deals=1)
    (job_id,) = dispatch(store)
    stale = claim(store, job_id, seconds=-1)
    assert dispatch(store) == [job_id]
    fresh = claim(store, job_id)
    with store.write() as session:
        assert not leases.renew(session, stale, 60, 0)
    assert [commit(store, lease) for lease in (stale, fresh, fresh)] == [False, True, False]
    assert rows(store, GameRow.deal, GameRow.rotation) == [(0, 0), (0, 1)]


def test_no_lease_is_taken_away_for_a_time_in_which_the_scheduler_could_not_work_either(store):
    new_tournament(store)
    lease = claim(store, *dispatch(store), seconds=-1)
    assert dispatch(store, last_round=time.monotonic() - 60) == []
    with store.write() as session:
        assert leases.renew(session, lease, 60, 0)


def test_a_message_that_the_broker_lost_is_sent_again(store):
    new_tournament(store)
    (job_id,) = dispatch(store)
    with store.write() as session:
        session.execute(update(JobRow).values(queued_at=JobRow.queued_at - 60))
    assert dispatch(store) == [job_id]


def test_a_message_that_arrives_twice_or_names_no_match_plays_nothing(store):
    new_tournament(store, deals=1)
    (job_id,) = dispatch(store)
    for delivered in (job_id, job_id, 999):
        run_job(worker_of(store), delivered)
    assert rows(store, JobRow.state, JobRow.attempt, JobRow.games_played) == [("done", 1, 2)]


def test_our_own_failure_is_retried_then_shown_and_never_charged_to_a_bot(store, monkeypatch):
    def out_of_processes(*arguments, **options):
        raise OSError("cannot fork")

    number = new_tournament(store)
    monkeypatch.setattr(playing, "HeatReferee", out_of_processes)
    for attempt in range(1, leases.MAX_FAILURES + 1):
        play_everything(store)
        assert rows(store, JobRow.attempt) == [(attempt,)], "it is not retried before a pause"
        with store.write() as session:
            session.execute(update(JobRow).values(retry_at=0))
    outcome = report(store, OPERATOR, number)
    assert rows(store, JobRow.state, JobRow.attempt) == [("failed", leases.MAX_FAILURES)]
    assert (outcome.state, outcome.failed_matches, outcome.standings) == ("stalled", 1, [])
    assert str(outcome.last_failure) == "OSError: cannot fork"


def test_a_worker_that_is_stopped_on_purpose_costs_its_match_no_retry(store):
    new_tournament(store)
    claim(store, *dispatch(store))
    with store.write() as session:
        leases.release_all(session, "worker")
    assert rows(store, JobRow.state, JobRow.failures) == [("planned", 0)]


@pytest.mark.parametrize("bots_die_too", [False, True])
def test_a_match_is_put_back_whole_if_its_process_is_told_to_stop_at_the_last_moment(store, monkeypatch, bots_die_too):
    told = []

    def close(*arguments):
        told.append(True)
        if bots_die_too:
            raise OSError("terminated")

    new_tournament(store)
    monkeypatch.setattr(MatchResult, "_add_chunk", close)
    run_job(replace(worker_of(store), told_to_stop=lambda: bool(told)), *dispatch(store))
    assert rows(store, JobRow.state, JobRow.failures) == [("planned", 0)]
    assert rows(store, GameRow.table_id) == []


def tournaments_of(store, job_ids):
    with store.read() as session:
        return [matches.of_job(session, job_id)[0].tournament_id for job_id in job_ids]


def test_the_first_tournaments_start_once_share_the_workers_and_yield_to_a_users_tournament(store):
    start_first_tournaments(store, OPERATOR)
    start_first_tournaments(store, OPERATOR)
    assert new_tournament(store) == 5
    assert tournaments_of(store, dispatch(store, slots=4)) == [5, 1, 3, 1]


def test_a_scheduler_started_for_one_tournament_leaves_the_others_alone(store):
    new_tournament(store)
    mine = new_tournament(store)
    assert tournaments_of(store, dispatch(store, slots=4, only_tournament=mine)) == [mine]


def test_the_tables_of_a_slow_bot_wait_until_the_others_have_their_workers(store):
    new_tournament(store, ["search", "greedy", "random", "rusher"], deals=8)
    sent = dispatch(store, slots=4)
    with store.read() as session:
        seated = [{match.table.participants[0].name for match in matches.of_job(session, job_id)} for job_id in sent]
    assert seated[0] == {"greedy", "random"}
    assert all(names == {"search"} for names in seated[1:])
