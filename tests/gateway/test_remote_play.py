"""The referee against bots behind a real gateway."""

import os
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import grpc
import numpy as np
import psutil
import pytest
from sqlalchemy import select, update

from arena.competition.pool import Pool
from arena.competition.terms import Terms
from arena.rating.sums import Sums
from arena.reasons import Code, Reason
from arena.referee.deals import seed_mismatch
from arena.referee.heat import TICK_SECONDS
from arena.referee.link import ArenaFailedError
from arena.remote.endpoint import Endpoint
from arena.service.games import matches
from arena.service.job_handlers import run_job
from arena.service.permissions import OPERATOR
from arena.service.tournaments.announce import TournamentRequest, announce
from arena.service.tournaments.export import full_records
from arena.service.tournaments.reports import report
from arena.store.models import JobRow, MatchRow
from arena.store.packing import unpack_sums
from arena.v1.bot_pb2 import Answer, FromBot
from benchmarks.support.servers import free_port
from benchmarks.support.waiting import wait_for
from tests.support.bots import DUEL, SIZED, bot_text, faults, house, play_match, seed_of
from tests.support.stores import dispatch, play_everything, worker_of

pytestmark = pytest.mark.slow


def answer_all(stream, send, seen=None, before=lambda decision: None):
    """Plays in a thread until the stream ends."""

    def play():
        try:
            for message in stream:
                if seen is not None:
                    seen.append(message)
                for decision in message.decisions:
                    before(decision)
                if message.decisions:
                    send(FromBot(answers=[Answer(id=d.id, move=d.legal[-1]) for d in message.decisions]))
        except grpc.RpcError:
            pass

    threading.Thread(target=play, daemon=True).start()


def connect(gateway, on_choose="", on_import=""):
    """`arena connect`, which finds the gateway through the dashboard."""
    user = gateway.user
    user.write("far.py", bot_text(on_choose, on_import))
    process = user.start("connect", "far.py", "--server", user.serve("dashboard").address, "--token", gateway.enrol())
    gateway.await_online()
    return process


def test_a_connected_bot_plays_with_the_values_that_were_set_for_it(gateway):
    gateway.user.write("far.py", SIZED)
    address = gateway.user.serve("dashboard").address
    gateway.user.start("connect", "far.py:depth=6", "--server", address, "--token", gateway.enrol())
    gateway.await_online()
    first, _ = play_match([gateway.runnable(), house("greedy")], 1)
    assert first.notes[0] == "1.0 6 True bold"


def test_one_stream_serves_match_after_match_and_no_id_repeats(shared_gateway):
    seen = []
    answer_all(*shared_gateway.dial(shared_gateway.enrol(), max_games=3), seen)
    for _ in range(2):
        assert faults(play_match([shared_gateway.runnable(), house("greedy")], 2)) == []
    wait_for(lambda: sum(len(message.ends) for message in seen) == 8, "every result")
    for ids in ([d.id for m in seen for d in m.decisions], [start.game for m in seen for start in m.starts]):
        assert ids == list(range(1, len(ids) + 1))


def test_after_a_reconnect_the_open_decision_is_asked_again_with_the_whole_history(shared_gateway):
    token, seen = shared_gateway.enrol(), []
    with ThreadPoolExecutor(1) as pool:
        match = pool.submit(play_match, [shared_gateway.runnable(), house("greedy")], 1)
        stream, send = shared_gateway.dial(token)
        (first,) = next(stream).decisions
        send(FromBot(answers=[Answer(id=first.id, move=first.legal[0])]))
        (second,) = next(stream).decisions
        stream.cancel()
        answer_all(*shared_gateway.dial(token), seen)
        assert faults(match.result()) == []
    assert (len(seen[0].starts), seen[0].decisions[0].legal) == (1, second.legal)
    assert seen[0].decisions[0].events == [*first.events, *second.events]


def test_past_the_grace_period_the_seat_is_absent(shared_gateway):
    shared_gateway.enrol()
    records = play_match([shared_gateway.runnable(grace=0.3), house("greedy")], 2)
    assert faults(records) == [(game, "far", "absent") for game in range(4)]
    assert records[0].faults[0].reason == "the bot was not connected for 0.3 seconds"


def test_lag_within_the_allowance_is_free(shared_gateway):
    lag = threading.Event()
    answer_all(
        *shared_gateway.dial(shared_gateway.enrol()), before=lambda decision: decision.id <= 15 and lag.wait(0.12)
    )
    assert faults(play_match([shared_gateway.runnable(), house("greedy")], 1, clock="0.6+0")) == []


@pytest.mark.parametrize(
    ("action", "kind", "how"),
    [
        ("time.sleep(999)", "timeout", Reason(Code.OUT_OF_TIME, clock="1+0.1")),
        ("os._exit(3)", "crash", Reason(Code.EXITED, status=3)),
    ],
)
def test_a_connected_bot_that_hangs_or_crashes_loses_that_game_and_comes_back(gateway, action, kind, how):
    connect(gateway, f"if is_game(self, {seed_of(1)}): print('last words'); {action}")
    records = play_match([gateway.runnable(), house("greedy")], 3, clock="1+0.1")
    assert (faults(records), records[2].faults[0].why) == ([(2, "far", kind)], Reason(Code.BOT_ENDED, how=how))
    assert "last words" in gateway.user.read("stderr.log")


def test_a_stall_longer_than_the_bank_costs_a_connected_bot_nothing(gateway):
    # To the gateway, a client that is frozen is a network that carries nothing.
    freeze = "if self.first and view.seat == 0: os.kill(int(open({!r}).read()), signal.SIGSTOP)"
    client = connect(gateway, freeze.format(str(gateway.user.folder / "pid")))
    gateway.user.write("pid", str(client.pid))
    frozen_ticks = count(1)

    def thaw_after_two_banks(_):
        if psutil.Process(client.pid).status() == psutil.STATUS_STOPPED and next(frozen_ticks) * TICK_SECONDS > 2:
            client.send_signal(signal.SIGCONT)

    bots = [gateway.runnable(), house("greedy")]
    assert faults(play_match(bots, 1, clock="1+0.1", on_tick=thaw_after_two_banks)) == []
    assert next(frozen_ticks) * TICK_SECONDS > 2


def test_withholding_heartbeats_gains_no_more_than_the_grace_period(shared_gateway):
    _, send = shared_gateway.dial(shared_gateway.enrol())
    send(FromBot())
    shared_gateway.await_online()
    records = play_match([shared_gateway.runnable(grace=0.5), house("greedy")], 1, clock="0.3+0")
    assert faults(records)[0] == (0, "far", "timeout")


def test_a_flood_of_heartbeats_ends_the_stream(shared_gateway):
    stream, send = shared_gateway.dial(shared_gateway.enrol())
    for _ in range(5000):
        send(FromBot())
    assert stream.code() == grpc.StatusCode.ABORTED


def test_with_two_gateways_a_worker_goes_to_the_one_that_holds_the_bot(gateway):
    token, first = gateway.enrol(), gateway.endpoint
    gateway.port = free_port()
    gateway.start()
    earlier = None
    for endpoint in (first, Endpoint(f"127.0.0.1:{gateway.port}")):
        gateway.endpoint = endpoint
        stream, send = gateway.dial(token)
        answer_all(stream, send)
        assert earlier is None or earlier.code() == grpc.StatusCode.ALREADY_EXISTS
        gateway.await_online()
        assert faults(play_match([gateway.runnable(grace=1), house("greedy")], 1)) == []
        earlier = stream


def test_the_javascript_example_plays_as_a_remote_client_of_its_own(shared_gateway, javascript_example):
    env = shared_gateway.user.env | {
        "ARENA_ADDRESS": shared_gateway.endpoint.address,
        "ARENA_TOKEN": shared_gateway.enrol(),
    }
    with subprocess.Popen(["node", javascript_example / "bot.js"], env=env) as node:
        try:
            assert faults(play_match([shared_gateway.runnable(), house("greedy")], 3)) == []
        finally:
            node.kill()


def test_a_second_worker_takes_the_bot_over_and_the_first_blames_nobody(shared_gateway):
    token = shared_gateway.enrol()
    stream, _ = shared_gateway.dial(token)
    with ThreadPoolExecutor(2) as pool:
        stale = pool.submit(play_match, [shared_gateway.runnable(), house("greedy")], 1, clock="none")
        next(stream)
        fresh = pool.submit(play_match, [shared_gateway.runnable(), house("greedy")], 1)
        with pytest.raises(ArenaFailedError, match="another worker"):
            stale.result()
        answer_all(*shared_gateway.dial(token))
        assert faults(fresh.result()) == []


def tournament(gateway, *house_bots, deals):
    return announce(
        gateway.store, OPERATOR, TournamentRequest(Pool(DUEL), Terms(deals), ["ada/far", *house_bots], seed="seed")
    )


def test_a_remote_bot_plays_one_match_at_a_time_and_only_while_a_gateway_runs(gateway):
    gateway.dial(gateway.enrol())
    gateway.await_online()
    tournament(gateway, "greedy", "random", deals=16)
    sent = dispatch(gateway.store, slots=8)
    with gateway.store.write() as session:
        assert [matches.of_job(session, job_id)[0].table.remote for job_id in sent] == [True, False]
        session.execute(update(JobRow).values(state="planned"))
    gateway.process.terminate()
    assert gateway.process.wait() == 0
    assert dispatch(gateway.store, slots=8) == sent[1:]


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_a_gateway_restart_is_retried_with_new_shuffles_and_the_bot_never_sees_a_deal_twice(gateway, number):
    store, diary, go_on = gateway.store, gateway.user.folder / "diary", gateway.user.folder / "go-on"
    remember = f"""
        if self.first: print(view.hand, view.npc, view.display, file=open({str(diary)!r}, "a"))
        elif not os.path.exists({str(go_on)!r}): time.sleep(4)
    """
    connect(gateway, remember)
    tournament_id = tournament(gateway, "greedy", deals=4)
    with ThreadPoolExecutor(1) as pool:
        attempt = pool.submit(run_job, worker_of(store), *dispatch(store))
        wait_for(lambda: diary.exists() and len(diary.read_text().splitlines()) == 4, "the first hands")
        os.kill(gateway.process.pid, number)
        gateway.process.wait()
        attempt.result()
    go_on.touch()
    gateway.port = free_port()
    gateway.start()
    wait_for(lambda: play_everything(store) or report(store, OPERATOR, tournament_id).finished, "the retry")
    records = list(full_records(store, OPERATOR, tournament_id))
    assert (len({record.deck for record in records}), faults(records)) == (8, [])
    assert len(set(diary.read_text().splitlines())) == len(diary.read_text().splitlines()) == 12
    with store.read() as session:
        assert session.scalars(select(JobRow.attempt)).all() == [2]
        stored = unpack_sums(session.scalars(select(MatchRow.sums)).all(), seats=2)
    sums = Sums(["ada/far", "greedy"], np.array([[0, 1]]), stored.numbers)
    assert (list(sums.deals), list(sums.games_per_deal)) == ([8], [1])
    assert not any(seed_mismatch("seed", record) for record in records)


def test_reconnecting_often_costs_no_game_and_does_not_refill_the_bank(shared_gateway):
    token, times_left = shared_gateway.enrol(), []
    with ThreadPoolExecutor(1) as pool:
        match = pool.submit(play_match, [shared_gateway.runnable(), house("greedy")], 1, clock="60+0")
        for thinking in (0.8, 0, 0, 0, 0, 0, 0):
            stream, _ = shared_gateway.dial(token)
            times_left.append(next(stream).decisions[0].time_left)
            threading.Event().wait(thinking)
            stream.cancel()
        answer_all(*shared_gateway.dial(token))
        assert faults(match.result()) == []
    assert times_left[0] == 60 > max(times_left[1:])


def test_a_message_built_to_break_the_relay_is_not_taken_for_our_failure(shared_gateway):
    nested_unknown_fields = b"\x7b" * 100 + b"\x7c" * 100
    stream, send = shared_gateway.dial(shared_gateway.enrol())
    answer_all(stream, lambda reply: send(FromBot.FromString(reply.SerializeToString() + nested_unknown_fields)))
    assert faults(play_match([shared_gateway.runnable(), house("greedy")], 1)) == []
