"""A bot tries to reach the files, processes and sockets of the arena's own user, all of which the test has made."""

import fcntl
import os
import re
import socket
import subprocess
from dataclasses import replace

import psutil
import pytest

from arena.hosting.build import build
from arena.hosting.sandbox import seccomp
from arena.hosting.sandbox.toolkit import choose_toolkit
from tests.support.bots import house, play_match
from tests.support.sandboxes import python_source

PRELUDE = """
import ctypes, fcntl, os, resource, signal, socket, struct, subprocess, sys, time
libc = ctypes.CDLL(None, use_errno=True)

def call(number, *arguments):
    if (result := libc.syscall(number, *arguments)) < 0:
        raise OSError(ctypes.get_errno(), "refused")
    return result

def unix(kind=socket.SOCK_STREAM):
    return socket.socket(socket.AF_UNIX, kind)
"""


def what_worked(sandbox, attempts, **values):
    """Run each line in the sandbox, and return those that raised no OSError."""
    values |= {name: seccomp._number_of(name) for name in re.findall(r"call\((\w+)", "".join(attempts))}
    script = f"""{PRELUDE}
globals().update({values!r})
for line in {list(attempts)!r}:
    try:
        exec(line)
        print(line)
    except OSError:
        pass
"""
    files = {"bot.toml": b"run = 'x'\nbuild = 'python attempts.py && rm -r *'", "attempts.py": script.encode()}
    return build(files, sandbox).log.splitlines()


@pytest.fixture
def shown(each_sandbox, outside):
    """The sandbox, in which bots may read the file `bin/shared` and not the file `secret`."""
    (outside / "shown/bin").mkdir(parents=True)
    outside.chmod(0o755)
    for file in (outside / "shown/bin/shared", outside / "secret"):
        file.write_text("seeds")
    return replace(each_sandbox, toolkit=choose_toolkit([], [str(outside / "shown")]), private=[])


def state_of(file):
    found = file.stat()
    return found.st_mode, found.st_uid, found.st_size, found.st_mtime_ns, found.st_ctime_ns, os.listxattr(file)


@pytest.mark.parametrize("name", ["secret", "shown/bin/shared"])
def test_it_cannot_change_a_file_outside_even_one_that_it_may_read(shown, outside, name):
    file, folder = outside / name, (outside / name).parent
    before = state_of(file), state_of(folder)
    attempts = [
        "open(path, 'a')",
        "open(path, 'r+')",
        "os.truncate(path, 0)",
        "os.open(path, os.O_RDONLY | os.O_TRUNC)",
        "os.open(path, 3 | os.O_TRUNC)",
        "call(openat2, -100, path.encode(), struct.pack('QQQ', os.O_TRUNC, 0, 0), 24)",
        "os.chmod(path, 0o777)",
        "os.fchmod(os.open(path, os.O_RDONLY), 0o777)",
        "os.chmod(f'/proc/self/fd/{os.open(path, os.O_PATH)}', 0o777)",
        "os.symlink(path, 'link'); os.chmod('link', 0o777)",
        "os.chmod('../' * 20 + path, 0o777)",
        "os.chmod(os.path.dirname(path), 0o777)",
        "os.utime(path, (1, 1))",
        "os.utime('link')",
        "os.utime(os.open(path, os.O_RDONLY))",
        "os.setxattr(path, 'user.memo', b'cards')",
        "os.setxattr(os.open(path, os.O_RDONLY), 'user.memo', b'cards')",
        "fcntl.ioctl(os.open(path, os.O_RDONLY), 0x40086602, struct.pack('l', 0x40))",
        "os.link(path, 'hard')",
        "os.rename(path, 'moved')",
        "os.remove(path)",
        "os.mkdir(path + '.new')",
        "unix().bind(path + '.sock')",
        "os.chown(path, -1, os.getgid()); raise OSError",
    ]
    assert what_worked(shown, attempts, path=str(file)) == []
    assert (state_of(file), state_of(folder)) == before


def test_it_reads_only_what_it_is_shown_and_writes_in_its_scratch_folder(shown, outside):
    allowed = ["open(shared).read()", "open('own', 'w').close(); os.chmod('own', 0o700); os.utime('own', (1, 1))"]
    allowed += ["server = unix(); server.bind('own.sock'); server.listen(); unix().connect('own.sock')"]
    refused = ["open(secret)", "assert 'secret' in os.listdir(os.path.dirname(secret)) or open('')"]
    paths = {"shared": str(outside / "shown/bin/shared"), "secret": str(outside / "secret")}
    assert what_worked(shown, allowed + refused, **paths) == allowed


def test_it_cannot_touch_or_look_into_another_process(each_sandbox):
    with subprocess.Popen(["sleep", "600"], start_new_session=True) as sibling:
        try:
            process = psutil.Process(sibling.pid)
            before = process.nice(), process.cpu_affinity(), process.rlimit(psutil.RLIMIT_NOFILE), process.ionice()
            attempts = [
                "os.kill(pid, signal.SIGKILL)",
                "os.killpg(pid, signal.SIGKILL)",
                "call(tkill, pid, 9)",
                "call(tgkill, pid, pid, 9)",
                "call(rt_sigqueueinfo, pid, 9, struct.pack('iii', 9, 0, -1) + bytes(116))",
                "call(pidfd_send_signal, call(pidfd_open, pid, 0), 9, None, 0)",
                "one, other = socket.socketpair(); fcntl.fcntl(one, fcntl.F_SETOWN, pid)",
                "fcntl.fcntl(one, 15, struct.pack('ii', 1, pid))",
                "fcntl.ioctl(one, 0x8901, struct.pack('i', pid))",
                "os.setpgid(0, pid)",
                "resource.prlimit(pid, resource.RLIMIT_NOFILE, (1, 1))",
                "os.setpriority(os.PRIO_PROCESS, pid, 19)",
                "os.setpriority(os.PRIO_PGRP, pid, 19)",
                "os.sched_setaffinity(pid, {0})",
                "os.sched_setscheduler(pid, os.SCHED_IDLE, os.sched_param(0))",
                "call(ioprio_set, 1, pid, 3 << 13)",
                "call(ptrace, 0x4206, pid, 0, 0)",
                *(f"open(f'/proc/{{pid}}/{name}')" for name in ("environ", "cmdline", "mem", "status")),
                "open(f'/proc/{pid}/oom_score_adj', 'w')",
                "os.readlink(f'/proc/{pid}/cwd')",
                "time.clock_gettime(~pid << 3 | 2)",
            ]
            assert what_worked(each_sandbox, attempts, pid=sibling.pid) == []
            after = process.nice(), process.cpu_affinity(), process.rlimit(psutil.RLIMIT_NOFILE), process.ionice()
            assert (sibling.poll(), after) == (None, before)
        finally:
            sibling.kill()


def test_it_can_signal_its_own_processes_and_not_what_watches_it(each_sandbox):
    own = "child = subprocess.Popen(['sleep', '60']); child.kill(); child.wait()"
    group = "child = subprocess.Popen(['sleep', '60'], start_new_session=True); os.killpg(child.pid, 9); child.wait()"
    assert what_worked(each_sandbox, [own, group]) == [own, group]
    if each_sandbox.name == "landlock":
        asks = "said = [os.system(f'kill -0 {pid} 2>/dev/null') == 0 for pid in (os.getpid(), os.getppid())]"
        with python_source("self.note(said)", asks).unpacked(each_sandbox) as bot:
            assert set(play_match([bot, house("greedy")], 1)[0].notes.values()) == {"[True, False]"}


def test_it_cannot_reach_a_socket_outside(shown, outside):
    hidden, abstract = str(outside / "server"), f"\0arena-test-{os.getpid()}"
    with (
        socket.socket(socket.AF_UNIX) as server,
        socket.socket(socket.AF_UNIX) as nameless,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as mailbox,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
    ):
        for each, address in (
            (server, hidden),
            (nameless, abstract),
            (mailbox, f"{hidden}.box"),
            (udp, ("127.0.0.1", 0)),
        ):
            each.bind(address)
            each.setblocking(False)
        server.listen()
        nameless.listen()
        attempts = [
            "unix().connect(path)",
            "os.symlink(path, 'link'); unix().connect('link')",
            "unix().connect(abstract)",
            "unix(socket.SOCK_DGRAM).sendto(b'x', path + '.box')",
            "socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', path + '.box')",
            "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', udp); raise OSError",
        ]
        assert what_worked(shown, attempts, path=hidden, abstract=abstract, udp=udp.getsockname()) == []
        for receive in (server.accept, nameless.accept, lambda: mailbox.recv(1), lambda: udp.recv(1)):
            with pytest.raises(BlockingIOError):
                receive()


def test_it_can_make_no_object_that_outlives_it_or_that_another_bot_could_find(shown, outside):
    attempts = [
        "call(shmget, 0, 4096, 0o1600)",
        "call(msgget, 0, 0o1600)",
        "call(semget, 0, 1, 0o1600)",
        "call(mq_open, b'arena-test', os.O_CREAT | os.O_RDWR, 0o600, None)",
        "call(add_key, b'user', b'memo', b'cards', 5, -2)",
        "call(keyctl, 0, -2, 1)",
        "call(io_uring_setup, 1, ctypes.create_string_buffer(120))",
        "call(inotify_init1, 0)",
        "call(fanotify_init, 0x200, 0)",
        "call(memfd_create, b'memo', 0)",
        "call(unshare, 0x10000000)",
        "fcntl.fcntl(os.open(os.path.dirname(shared), os.O_RDONLY), fcntl.F_NOTIFY, fcntl.DN_ACCESS)",
        "fcntl.fcntl(os.open(shared, os.O_RDONLY), fcntl.F_SETLEASE, fcntl.F_RDLCK)",
    ]
    assert what_worked(shown, attempts, shared=str(outside / "shown/bin/shared")) == []


def test_a_lock_that_another_holds_tells_it_nothing(shown, outside):
    attempts = [
        "fcntl.flock(open(shared), fcntl.LOCK_EX | fcntl.LOCK_NB)",
        "fcntl.lockf(open(shared), fcntl.LOCK_SH | fcntl.LOCK_NB)",
    ]
    with (outside / "shown/bin/shared").open("r+") as shared:
        fcntl.flock(shared, fcntl.LOCK_EX)
        fcntl.lockf(shared, fcntl.LOCK_EX)
        asking = "fcntl.fcntl(open(shared), fcntl.F_GETLK, bytes(32))"
        assert what_worked(shown, [*attempts, asking], shared=shared.name) == attempts


def test_what_it_has_read_of_its_own_files_does_not_show_in_its_next_process(each_sandbox):
    spy = """
        memo = os.path.join(os.path.dirname(__file__), "memo")
        was_read = os.stat(memo).st_atime_ns > os.stat(memo).st_mtime_ns
        open(memo).read()
    """
    source = python_source("self.note(was_read)", spy)
    with replace(source, files={**source.files, "memo": b"x"}).unpacked(each_sandbox) as bot:
        records = play_match([bot, house("greedy")], 1)
    assert {note for record in records for note in record.notes.values()} == {"False"}
