"""No bot, and no child of one, outlives its match or its referee."""

import os
import signal
import threading
from pathlib import Path

import grpc
import psutil
import pytest

from benchmarks.support.waiting import wait_for
from tests.support.bots import bot_text, house, make_bot, play_match

LEAVE_CHILDREN = """
signal.signal(signal.SIGTERM, signal.SIG_IGN)
subprocess.Popen(["sleep", "9871"])
subprocess.Popen(["sleep", "9872"], start_new_session=True)
subprocess.run("setsid sleep 9873 &" if sys.platform == "linux" else "sleep 9873 &", shell=True)
"""


@pytest.mark.parametrize("ending", ["pass", "os._exit(1)"])
def test_children_die_with_their_match(user, ending):
    user.write("parent.py", bot_text(ending, LEAVE_CHILDREN))
    assert user.json("match", "parent.py", "greedy", "--deals", 1)["games"] == 2
    assert user.processes() == []


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_children_and_folders_go_with_an_interrupted_referee(user, number):
    marker = user.folder / "thinking"
    user.write("parent.py", bot_text(f"open({str(marker)!r}, 'w').write(os.getcwd()); time.sleep(999)", LEAVE_CHILDREN))
    # Under nohup, the command would inherit that SIGHUP is ignored.
    usual = signal.signal(signal.SIGHUP, signal.SIG_DFL)
    match = user.start("match", "parent.py", "greedy", "--clock", "none")
    signal.signal(signal.SIGHUP, usual)
    scratch = Path(wait_for(lambda: marker.exists() and marker.read_text(), "the bot to think"))
    wait_for(lambda: len(user.processes("sleep 987")) == 3, "its children")
    os.killpg(match.pid, number)
    assert match.wait() != 0
    wait_for(lambda: not user.processes(), "every process to end", seconds=20)
    assert not scratch.parent.exists()
    assert "Traceback" not in user.read("stderr.log")


def test_a_worker_that_plays_many_matches_leaks_no_thread_or_descriptor(tmp_path):
    def held():
        return threading.active_count(), psutil.Process().num_fds()

    # gRPC closes its own descriptors when its last object is collected. This idle channel keeps them in both counts.
    with grpc.insecure_channel(f"unix:{tmp_path}/unused"):
        play_match([house("random"), house("greedy")], 1)
        threads, descriptors = held()
        play_match([make_bot(tmp_path, "os._exit(1)"), house("greedy")], 4)
        wait_for(lambda: held()[0] <= threads and held()[1] <= descriptors, "all to be released", seconds=20)
    assert not [child for child in psutil.Process().children() if "keeper.py" in " ".join(child.cmdline())]
