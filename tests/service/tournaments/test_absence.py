"""Remote bots that are not there, with a real gateway."""

import pytest

from arena.competition.pool import Pool
from arena.competition.terms import Terms
from arena.reasons import Code
from arena.service.games.walkouts import WALKOUTS_A_DAY
from arena.service.job_handlers import run_job
from arena.service.jobs.held_lease import Worker
from arena.service.ladders.switching import switch_ladder
from arena.service.permissions import OPERATOR
from arena.service.rankings.reports import ranking
from arena.service.tournaments.announce import TournamentRequest, announce
from arena.service.tournaments.reports import report
from arena.settings import Settings
from arena.store.models import JobRow, ParticipantRow
from benchmarks.support.waiting import wait_for
from tests.support.bots import DUEL
from tests.support.stores import change, dispatch, play_everything, rows, seated_names

pytestmark = pytest.mark.slow


def with_an_offline_bot(gateway, **terms):
    token = gateway.enrol()
    announce(gateway.store, OPERATOR, TournamentRequest(Pool(DUEL), Terms(2, **terms), ["ada/far", "greedy", "random"]))
    return token


def pass_the_deadline(store):
    change(store, ParticipantRow, ParticipantRow.deadline > 0, deadline=1)
    dispatch(store)
    return report(store, OPERATOR, 1)


def test_its_tables_wait_while_the_others_play_and_are_played_when_it_comes(gateway, user):
    token = with_an_offline_bot(gateway)
    play_everything(gateway.store)
    waiting = report(gateway.store, OPERATOR, 1)
    assert (waiting.state, waiting.games) == ("running", 4)
    assert str(waiting.waiting_for).startswith("ada/far to come online, until 2")
    user.start("connect", "mybot.py", "--token", token, "--server", user.serve("dashboard").address)
    gateway.await_online()
    play_everything(gateway.store)
    ended = report(gateway.store, OPERATOR, 1)
    assert (ended.state, ended.games, [s.forfeits for s in ended.standings]) == ("finished", 12, [0, 0, 0])


def test_at_the_deadline_it_is_disqualified_and_nobody_gets_its_games(gateway):
    with_an_offline_bot(gateway)
    play_everything(gateway.store)
    ended = pass_the_deadline(gateway.store)
    assert (ended.state, ended.provisional, ended.games_scheduled) == ("finished", False, 4)
    assert {s.bot: s.games for s in ended.standings} == {"greedy": 4, "random": 4}
    assert str(ended.absentees[0].disqualified) == "it was absent for 8 of its 8 games, over the limit of 10%"


def test_within_the_limit_it_stays_and_still_nobody_gets_its_games(gateway):
    with_an_offline_bot(gateway, forfeit_limit=1)
    play_everything(gateway.store)
    ended = pass_the_deadline(gateway.store)
    far = ended.absentees[0]
    assert (ended.state, ended.games, far.games_missed, far.disqualified) == ("finished", 4, 8, None)


def test_the_wait_does_not_run_while_the_gateway_is_down_and_begins_anew_with_the_next(gateway):
    with_an_offline_bot(gateway)
    play_everything(gateway.store)
    gateway.process.terminate()
    gateway.process.wait()
    assert pass_the_deadline(gateway.store).waiting_for.code == Code.AWAITS_GATEWAY
    gateway.start()
    assert pass_the_deadline(gateway.store).state == "running"


def test_a_bot_that_came_back_is_waited_for_again_and_a_match_under_way_is_never_called_off(gateway):
    store, token = gateway.store, with_an_offline_bot(gateway)
    play_everything(store)
    stream, _ = gateway.dial(token)
    gateway.await_online()
    assert pass_the_deadline(store).state == "running"
    change(store, JobRow, JobRow.state == "queued", state="running")
    stream.cancel()
    gateway.await_online(online=False)
    dispatch(store)
    assert rows(store, ParticipantRow.deadline) == [(None,)] * 3
    change(store, JobRow, JobRow.state == "running", state="planned")
    dispatch(store)
    assert (report(store, OPERATOR, 1).state, max(left or 0 for (left,) in rows(store, ParticipantRow.wait_left))) == (
        "running",
        60,
    )


def test_a_match_that_it_leaves_is_played_again_but_only_so_often(gateway):
    store = gateway.store
    token = with_an_offline_bot(gateway)
    play_everything(store)
    impatient = Worker(Settings(service_name="worker", grace_seconds=0.01), store, None)
    for _ in range(WALKOUTS_A_DAY + 1):
        assert report(store, OPERATOR, 1).games == 4
        stream, _ = gateway.dial(token)
        gateway.await_online()
        (job_id,) = dispatch(store)
        stream.cancel()
        gateway.await_online(online=False)
        run_job(impatient, job_id)
    assert rows(store, JobRow.failures) == [(0,)] * (2 + WALKOUTS_A_DAY)
    dispatch(store)
    ended = report(store, OPERATOR, 1)
    assert (ended.state, ended.games, ranking(store, OPERATOR, Pool(DUEL)).games) == ("finished", 4, 12)
    assert "absent for 8 of its 8 games" in str(ended.absentees[0].disqualified)


def test_the_ladder_skips_it_until_it_is_online(gateway):
    def sits():
        return "ada/far" in seated_names(gateway.store)

    token = gateway.enrol()
    switch_ladder(gateway.store, OPERATOR, Pool(DUEL), 25)
    assert dispatch(gateway.store, slots=20)
    assert not sits()
    gateway.dial(token)
    wait_for(lambda: dispatch(gateway.store, slots=20), "the ladder to wake")
    assert seated_names(gateway.store).count("ada/far") == 1
