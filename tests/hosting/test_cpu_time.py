"""A bot pays for all the CPU time that it causes and for its sleep, and not for waiting for a core."""

import threading
from types import SimpleNamespace

import psutil
import pytest

from arena.hosting import cgroup, process_tree
from arena.hosting.build import build
from arena.referee.trial_start import startup_failure
from arena.v1.bot_pb2 import FromBot, Hello
from tests.support.bots import faults, house, make_bot, play_match
from tests.support.sandboxes import python_source

IGNORE_SIGCHLD = """
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    def in_a_child(seconds):
        if not (child := os.fork()):
            burn(seconds)
            os._exit(0)
        try: os.waitpid(child, 0)
        except ChildProcessError: pass
"""


@pytest.fixture(params=["as the machine allows", "without a cgroup"])
def accounting(request, monkeypatch):
    if request.param == "without a cgroup":
        monkeypatch.setattr(cgroup, "usable_parent", lambda: None)


def test_in_the_sandbox_the_shortest_children_that_nobody_waits_for_are_charged(sandbox, accounting):
    think = "self.note(view.time_left); view.seat == 0 and self.moves < 6 and [in_a_child(0.004) for _ in range(25)]"
    with python_source(think, IGNORE_SIGCHLD).unpacked(sandbox) as bot:
        record = play_match([bot, house("greedy")], 1, clock="60+0")[0]
    # The last reading of the clock may be a tick old.
    assert min(map(float, record.notes.values())) < 60 - 0.4


@pytest.mark.slow
def test_outside_the_sandbox_a_bot_that_thinks_in_children_runs_out_of_time(tmp_path, accounting):
    bot = make_bot(tmp_path, "view.seat == 0 and in_a_child(0.4)", IGNORE_SIGCHLD)
    assert faults(play_match([bot, house("greedy")], 1, clock="1+0.05")) == [(0, "tester", "timeout")]


def test_without_a_cgroup_shells_and_python_still_run_helpers_in_the_sandbox(sandbox, monkeypatch):
    monkeypatch.setattr(cgroup, "usable_parent", lambda: None)
    helpers = "said = subprocess.check_output('echo a | cat; /bin/echo b', shell=True, text=True).split()"
    with python_source("self.note(said)", helpers).unpacked(sandbox) as bot:
        assert set(play_match([bot, house("greedy")], 1)[0].notes.values()) == {"['a', 'b']"}
    assert build({"bot.toml": b"run = 'x'\nbuild = 'true & wait; echo done'"}, sandbox).log == "done\n"


@pytest.mark.cgroup
def test_a_bot_runs_in_a_cgroup_of_its_own_which_is_not_left_behind(tmp_path):
    bot = make_bot(tmp_path, "self.note(open('/proc/self/cgroup').read().partition('0::')[2].split('/')[-1].strip())")
    names = {note for record in play_match([bot, house("greedy")], 1) for note in record.notes.values()}
    assert {name.startswith("arena-bot-") for name in names} == {True}
    assert [name for name in names if (cgroup.usable_parent() / name).exists()] == []


def test_sleep_is_charged_where_psutil_calls_every_process_running(tmp_path, monkeypatch):
    monkeypatch.setattr(process_tree, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setattr(psutil.Process, "status", lambda _: psutil.STATUS_RUNNING)
    bot = make_bot(tmp_path, "view.seat == 0 and self.first and time.sleep(20)")
    assert faults(play_match([bot, house("greedy")], 1, clock="0.5+0.1")) == [(0, "tester", "timeout")]


class StarvedBot:
    """It is always ready to run and never gets a core, until it says hello long after its start-up time."""

    name, lag_allowance = "starved", None

    def start(self, deliver):
        threading.Timer(0.6, deliver, [FromBot(hello=Hello())]).start()
        return self

    def cpu_seconds(self):
        return 0

    def asleep(self):
        return False

    def output(self):
        return ""

    close = output


def test_the_trial_start_of_a_bot_charges_its_sleep_but_not_its_wait_for_a_core(tmp_path):
    assert startup_failure(StarvedBot(), startup_seconds=0.1) is None
    sleeper = make_bot(tmp_path, on_import="time.sleep(999)")
    assert "did not connect within 0.1 seconds" in startup_failure(sleeper, startup_seconds=0.1)


def test_memory_is_measured_where_the_system_does_not_divide_shared_pages(monkeypatch):
    monkeypatch.setattr(psutil.Process, "memory_full_info", lambda _: SimpleNamespace(rss=5 << 20, uss=4 << 20))
    assert process_tree._proportional_memory(psutil.Process()) == 5 << 20
