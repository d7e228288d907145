import os
import signal

import pytest

from arena.errors import InputError
from arena.referee.clock import Clock, TimeControl, format_clock, parse_clock
from benchmarks.support.waiting import wait_for
from tests.support.bots import bot_text, faults, house, make_bot, play_match, seed_of

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(("text", "spelling"), [("5.0+.10", "5+0.1"), ("100 + 0", "100+0"), ("None", "none")])
def test_a_clock_has_one_spelling(text, spelling):
    assert format_clock(parse_clock(text)) == spelling


@pytest.mark.parametrize("text", ["", "5", "fast", "0+1", "-1+1", "nan+1", "inf+1", "5+0,1", "1e3+1", "9999+1"])
def test_a_bad_clock_is_refused(text):
    with pytest.raises(InputError, match="bad clock"):
        parse_clock(text)


def test_each_answer_adds_the_increment_up_to_the_bank():
    clock = Clock(TimeControl(5, 0.25))
    clock.settle(used=2, answers=4)
    assert clock.left == 4
    clock.settle(used=0, answers=100)
    assert clock.left == 5


@pytest.mark.parametrize(
    "hang",
    [
        "time.sleep(999)",
        "burn(999)",
        "os.kill(os.getpid(), signal.SIGSTOP)",
        "subprocess.run([sys.executable, '-c', 'while True: pass'])",
    ],
)
def test_a_hang_forfeits_its_game_alone(tmp_path, hang):
    bot = make_bot(tmp_path, f"if is_game(self, {seed_of(3)}): {hang}")
    assert faults(play_match([bot, house("greedy")], 6, clock="0.5+0.1")) == [(6, "tester", "timeout")]


@pytest.mark.parametrize("think", ["burn(0.03)", "time.sleep(0.03)"])
def test_a_bot_within_its_increment_never_flags_though_one_batch_takes_several_banks(tmp_path, think):
    bot = make_bot(tmp_path, f"if self.first and view.seat == 0: {think}")
    assert faults(play_match([bot, house("greedy")], 60, clock="0.4+0.04")) == []


def test_a_bot_that_always_takes_more_than_its_increment_flags(tmp_path):
    records = play_match([make_bot(tmp_path, "burn(0.15)"), house("greedy")], 1, clock="0.3+0.02")
    assert faults(records) == [(0, "tester", "timeout"), (1, "tester", "timeout")]


def test_cpu_time_is_charged_off_turn_and_for_orphaned_children(tmp_path):
    marker = str(tmp_path / "started")
    once = f"if not os.path.exists({marker!r}): os.system('(while :; do :; done) & touch {marker}')"
    burner = make_bot(tmp_path, "self.note(view.time_left)", once, name="burner")
    sleeper = make_bot(tmp_path, "if view.seat == 1 and self.first: time.sleep(1.5)", name="sleeper")
    record = play_match([burner, sleeper], 1, clock="60+0")[0]
    times_left = [float(note) for note in record.notes.values()]
    assert times_left[-1] < times_left[0] - 0.2


def test_a_slow_start_costs_nothing_on_the_clock(tmp_path):
    bot = make_bot(tmp_path, on_import="burn(0.6); time.sleep(0.6)")
    assert faults(play_match([bot, house("greedy")], 1, clock="0.3+0.1")) == []


def test_a_bot_that_never_connects_forfeits(tmp_path):
    bots = [make_bot(tmp_path, on_import="time.sleep(999)", name=name) for name in "ab"]
    records = play_match(bots, 1, startup_seconds=0.2)
    assert [kind for _, _, kind in faults(records)] == ["timeout"] * 4
    assert "did not connect within 0.2 seconds" in records[0].faults[0].reason


def test_no_bot_pays_for_a_referee_that_stands_still(user):
    moves = user.folder / "moves"
    user.write(
        "steady.py", bot_text(f"if self.first and view.seat == 0: burn(0.03); open({str(moves)!r}, 'a').write('x')")
    )
    match = user.start("match", "steady.py", "greedy", "--deals", 60, "--clock", "0.5+0.05", "--out", "games.jsonl")
    wait_for(moves.exists, "the first move")
    os.kill(match.pid, signal.SIGSTOP)
    wait_for(lambda: len(moves.read_text()) == 60, "the bot to use three banks while nobody listens")
    os.kill(match.pid, signal.SIGCONT)
    assert match.wait() == 0
    assert user.read("games.jsonl").count('"faults":[]') == 120


def test_a_bot_that_ponders_does_not_pay_for_a_stall_of_the_arena(tmp_path):
    stalled, pondered = tmp_path / "stalled", tmp_path / "pondered"
    ponder = f"""
        import pathlib, threading
        def ponder():
            while not os.path.exists({str(stalled)!r}):
                time.sleep(0.01)
            if not os.path.exists({str(pondered)!r}):
                burn(2.5)
                pathlib.Path({str(pondered)!r}).touch()
        threading.Thread(target=ponder, daemon=True).start()
    """

    def stall_once(games):
        if games and not stalled.exists():
            stalled.touch()
            wait_for(pondered.exists, "the bot to ponder")

    bots = [make_bot(tmp_path, "time.sleep(0.01)", ponder), house("greedy")]
    assert faults(play_match(bots, 3, clock="1+0.05", on_tick=stall_once, in_flight=1)) == []
    assert pondered.exists()
