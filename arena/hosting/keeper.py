"""`python keeper.py LIFELINE FOLDER CGROUP COMMAND...`: run a command, and leave nothing of it behind.

The keeper adopts every orphan of the command. When the command exits, or the pipe LIFELINE closes, it kills
them all and removes FOLDER. The kernel closes that pipe even when its owner dies by SIGKILL.
Unless CGROUP is empty, the command runs in the cgroup with that folder, which is removed too.

A keeper is started with every bot, so it runs without site-packages and imports little.
"""

import ctypes
import os
import select
import signal
import sys
from contextlib import suppress

_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36
_STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)


def _prctl(option: int, value: int) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(option, ctypes.c_ulong(value), 0, 0, 0)


def _spawn(command: list[str], cgroup: str) -> int:
    """Start the command in a process group of its own, and return its process id."""
    child = os.fork()
    if child:
        return child
    try:
        if cgroup:
            os.write(os.open(f"{cgroup}/cgroup.procs", os.O_WRONLY), b"0")
        os.setpgid(0, 0)
        _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        os.execvp(command[0], command)
    except OSError as error:
        os.write(2, f"cannot run {command[0]}: {error.strerror}\n".encode())
    finally:
        os._exit(127)


def _watch(child: int, lifeline: int, signals: int) -> int:
    """Wait until the command exits, the lifeline closes or a stop signal comes. Return the status to exit with."""
    while True:
        pid, status = os.waitpid(-1, os.WNOHANG)
        if pid == child:
            code = os.waitstatus_to_exitcode(status)
            return code if code >= 0 else 128 - code
        if pid == 0:
            readable = select.select([lifeline, signals], [], [])[0]
            if lifeline in readable or set(os.read(signals, 512)) != {signal.SIGCHLD}:
                return 128 + signal.SIGKILL


def _children() -> list[int]:
    children = []
    for name in os.listdir("/proc") if sys.platform == "linux" else []:
        with suppress(OSError, ValueError, IndexError), open(f"/proc/{int(name)}/stat", "rb") as stat:
            if int(stat.read().rpartition(b")")[2].split()[1]) == os.getpid():
                children.append(int(name))
    return children


def _kill_all(child: int) -> None:
    with suppress(OSError):
        os.killpg(child, signal.SIGKILL)
    # Each death hands its children to the keeper, so this works down the tree until none is left.
    with suppress(ChildProcessError):
        while True:
            if os.waitpid(-1, os.WNOHANG)[0]:
                continue
            for pid in _children():
                with suppress(OSError):
                    os.kill(pid, signal.SIGKILL)
            os.wait()


def main(lifeline: int, folder: str, cgroup: str, command: list[str]) -> int:
    # select() cannot watch a high descriptor, and the command must not inherit this one.
    inherited, lifeline = lifeline, os.dup(lifeline)
    os.close(inherited)
    signals, wakeup = os.pipe()
    os.set_blocking(wakeup, False)
    signal.set_wakeup_fd(wakeup, warn_on_full_buffer=False)
    for number in (signal.SIGCHLD, *_STOP_SIGNALS):
        signal.signal(number, lambda *_: None)
    _prctl(_PR_SET_CHILD_SUBREAPER, 1)
    child = _spawn(command, cgroup)
    try:
        return _watch(child, lifeline, signals)
    finally:
        _kill_all(child)
        with suppress(OSError):
            os.rmdir(cgroup)
        # shutil is slow to import, and a bot can nest folders deeper than it can follow.
        os.spawnl(os.P_WAIT, "/bin/rm", "rm", "-rf", folder)


if __name__ == "__main__":
    os._exit(main(int(sys.argv[1]), sys.argv[2], sys.argv[3], sys.argv[4:]))
