"""`python supervisor.py PLAN COMMAND...`: run a command under Landlock and seccomp, and answer its doubtful calls.

The command has the same user id as the arena, and neither Landlock nor a filter can tell whose socket, file or process
some calls are aimed at. The filter hands those to this process, which stays outside the sandbox.

Another thread of the command can change a call's memory at any time. So whatever depends on a path is done here, on
what was checked. A call is let through only for its registers' sake, or where Landlock will judge it anyway.

A supervisor is started with every bot, so it runs without site-packages and imports little.
"""

import _thread
import ctypes
import errno
import fcntl
import marshal
import os
import resource
import socket
import stat
import struct
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from types import SimpleNamespace

# Landlock's rights on files, from linux/landlock.h.
EXECUTE, WRITE, READ, LIST = 1, 2, 4, 8
_MAKE_A_DEVICE, _TRUNCATE, _DEVICE_IOCTL = 1 << 6 | 1 << 11, 1 << 14, 1 << 15
_OPENAT2, _NO_MAGIC_LINKS = 437, 2
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF, _PATH_BENEATH = 444, 445, 446, 1

# These are from linux/seccomp.h.
_SET_FILTER, _NEW_LISTENER, _WAIT_KILLABLE = 1, 8, 32
_RECEIVE, _SEND, _IS_VALID, _ADD_DESCRIPTOR = 0xC0502100, 0xC0182101, 0x40082102, 0x40182103
_CONTINUE, _AND_ANSWER = 1, 2
_NOTIFICATION = struct.Struct("QIIiIQ6Q")

_ADOPT_ORPHANS, _NO_NEW_PRIVILEGES, _CAPABILITY_VERSION = 36, 38, 0x20080522
_CLONE_FILES, _CLONE_THREAD = 0x400, 0x10000
_SIGPIPE, _SA_RESTART = 13, 0x10000000
_CURRENT_FOLDER, _DO_NOT_FOLLOW = -100, 0x100
_SHARED_MEMORY = b"/dev/shm/"
_MOST_LOOSE_SOCKETS = 64

_libc = ctypes.CDLL(None, use_errno=True)


class Plan(SimpleNamespace):
    abi: int
    grants: list[tuple[str, int]]
    """The rights by path, besides all rights in `scratch`."""
    scratch: str
    shared_memory: str
    """The folder that stands for /dev/shm. Only the supervisor can reach into it."""
    socket: str
    ready: str
    cwd: str
    env: dict[str, str]
    rlimits: dict[str, int]
    processes: int
    filter: bytes
    calls: dict[str, int]
    """The numbers of system calls, by their names."""


def _checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def _refusal(code: int = errno.EACCES) -> OSError:
    return OSError(code, os.strerror(code))


def _switch_on(option: int) -> None:
    _checked(_libc.prctl(option, *map(ctypes.c_ulong, (1, 0, 0, 0))))


def _set_limits(rlimits: dict[str, int]) -> None:
    # The kernel counts pending signals by user, so a low limit here leaves the arena room for its own.
    for name, limit in (rlimits | {"CORE": 0, "SIGPENDING": 1024}).items():
        kind = getattr(resource, f"RLIMIT_{name}")
        hard = resource.getrlimit(kind)[1]
        resource.setrlimit(kind, (limit if hard == resource.RLIM_INFINITY else min(limit, hard),) * 2)


def confine_this_process(plan: Plan) -> int:
    """Return the descriptor on which its doubtful calls arrive."""
    os.setsid()  # Otherwise it could join a process group outside, and signal that.
    os.chdir(plan.cwd)
    # If the machine runs short of memory, the kernel picks a bot and not the worker.
    with open("/proc/self/oom_score_adj", "w") as score:
        score.write("1000")
    _switch_on(_NO_NEW_PRIVILEGES)
    _restrict_files(plan)
    _checked(_libc.capset(struct.pack("Ii", _CAPABILITY_VERSION, 0), bytes(24)))
    instructions = ctypes.create_string_buffer(plan.filter)
    program = struct.pack("HP", len(plan.filter) // 8, ctypes.addressof(instructions))
    return _checked(_libc.syscall(plan.calls["seccomp"], _SET_FILTER, _NEW_LISTENER | _WAIT_KILLABLE, program))


def _restrict_files(plan: Plan) -> None:
    """Later versions of Landlock also cover truncation, TCP, devices and signals, as the filter always does."""
    all_rights = (_TRUNCATE - 1) | (_TRUNCATE if plan.abi >= 3 else 0) | (_DEVICE_IOCTL if plan.abi >= 5 else 0)
    handled = struct.pack("QQQ", all_rights, 3 if plan.abi >= 4 else 0, 3 if plan.abi >= 6 else 0)
    ruleset = _checked(_libc.syscall(_CREATE_RULESET, handled, ctypes.c_size_t(len(handled)), 0))
    for path, rights in (*plan.grants, (plan.scratch, all_rights & ~_MAKE_A_DEVICE)):
        try:
            target = os.open(path, os.O_PATH)
        except (FileNotFoundError, PermissionError):
            continue
        if granted := rights if stat.S_ISDIR(os.fstat(target).st_mode) else rights & ~LIST:
            _checked(_libc.syscall(_ADD_RULE, ruleset, _PATH_BENEATH, struct.pack("=Qi", granted, target), 0))
        os.close(target)
    _checked(_libc.syscall(_RESTRICT_SELF, ruleset, 0))
    os.close(ruleset)


class _Call:
    """A system call in which a thread of the command is waiting."""

    def __init__(self, listener: int) -> None:
        fcntl.ioctl(listener, _RECEIVE, notification := bytearray(_NOTIFICATION.size))
        self.id, self.thread, _, self.number, _, _, *arguments = _NOTIFICATION.unpack(notification)
        self.arguments: list[int] = arguments
        self._listener = listener

    def int_at(self, index: int) -> int:
        return ctypes.c_int(self.arguments[index]).value

    def bytes_at(self, index: int, size: int) -> bytes:
        with self.memory() as memory:
            return os.pread(memory, size, self.arguments[index])

    def text_at(self, index: int) -> bytes:
        return self.bytes_at(index, 4096).partition(b"\0")[0]

    @contextmanager
    def memory(self) -> Iterator[int]:
        with _opened(f"/proc/{self.thread}/mem".encode(), os.O_RDWR) as memory:
            fcntl.ioctl(self._listener, _IS_VALID, struct.pack("Q", self.id))  # The id still means that thread.
            yield memory

    @contextmanager
    def file(self, descriptor: int, path: bytes = b"", flags: int = 0) -> Iterator[int]:
        """Provide the file that the thread means. The path may not pass through another process's entries in /proc."""
        if (number := path.removeprefix(b"/proc/self/fd/")) != path and number.isdigit():
            descriptor, path = int(number), b""
        start = "cwd" if descriptor == _CURRENT_FOLDER or path.startswith(b"/") else f"fd/{descriptor}"
        with _opened(f"/proc/{self.thread}/{start}".encode()) as folder:
            how = struct.pack("QQQ", os.O_PATH | flags, 0, _NO_MAGIC_LINKS)
            found = (
                _checked(_libc.syscall(_OPENAT2, folder, path, how, ctypes.c_size_t(24))) if path else os.dup(folder)
            )
        try:
            yield found
        finally:
            os.close(found)

    def answer(self, error: int = 0, flags: int = 0) -> None:
        with suppress(OSError):  # The thread may have been killed meanwhile.
            fcntl.ioctl(self._listener, _SEND, struct.pack("QqiI", self.id, 0, -error, flags))

    def let_through(self) -> None:
        self.answer(flags=_CONTINUE)

    def answer_with(self, descriptor: int, flags: int) -> None:
        request = struct.pack("QIIII", self.id, _AND_ANSWER, descriptor, 0, flags & os.O_CLOEXEC)
        fcntl.ioctl(self._listener, _ADD_DESCRIPTOR, bytearray(request))


@contextmanager
def _opened(path: bytes, flags: int = os.O_PATH) -> Iterator[int]:
    descriptor = os.open(path, flags, 0o600)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


class Supervisor:
    """Each handler answers its call, or raises OSError to have it fail so."""

    def __init__(self, plan: Plan) -> None:
        self._plan, self._pid = plan, os.getpid()
        self._loose_sockets: dict[int, socket.socket] = {}
        """Copies of the command's sockets that are neither bound nor connected yet, by their inodes."""
        self._real_addresses: dict[bytes, bytes] = {}
        """The paths that sockets were meant to have, by those that they were bound to and now give as their own."""
        self._shared_bytes_left = plan.rlimits["DATA"]
        self._most_threads = 1
        """The command has at most this many. They are counted only when that is near its limit."""

    def serve(self, listener: int) -> None:
        handlers: dict[str, Callable[[_Call], None]] = {
            "socket": self._make_a_socket,
            "bind": self._bind,
            "connect": self._connect,
            "chmod": lambda call: self._chmod(call, _CURRENT_FOLDER, call.text_at(0), call.int_at(1)),
            "fchmod": lambda call: self._chmod(call, call.int_at(0), b"", call.int_at(1)),
            "fchmodat": lambda call: self._chmod(call, call.int_at(0), call.text_at(1), call.int_at(2)),
            "mkdir": lambda call: self._make_a_folder(call, _CURRENT_FOLDER, call.text_at(0)),
            "mkdirat": lambda call: self._make_a_folder(call, call.int_at(0), call.text_at(1)),
            "truncate": self._truncate,
            "mmap": self._share_memory,
            "utimensat": self._set_times,
            "open": lambda call: self._open(call, call.text_at(0), call.int_at(1)),
            "openat": lambda call: self._open(call, call.text_at(1), call.int_at(2)),
            "link": lambda call: self._link(call, call.text_at(0), call.text_at(1)),
            "linkat": lambda call: self._link(call, call.text_at(1), call.text_at(3)),
            "unlink": lambda call: self._unlink(call, call.text_at(0)),
            "unlinkat": lambda call: self._unlink(call, call.text_at(1)),
            **dict.fromkeys(("kill", "tkill", "tgkill"), self._signal),
            **dict.fromkeys(("fork", "vfork"), self._start_a_thread),
            "clone": self._clone,
            "rt_sigaction": self._handle_sigchld,
        }
        by_number = {self._plan.calls[name]: handler for name, handler in handlers.items()}
        while True:
            with suppress(OSError):  # A signal has withdrawn the call.
                call = _Call(listener)
                try:
                    by_number[call.number](call)
                except (OSError, OverflowError, ValueError) as error:
                    call.answer(getattr(error, "errno", None) or errno.EINVAL)

    @contextmanager
    def _own(self, call: _Call, descriptor: int, path: bytes, flags: int = 0, also: str = "") -> Iterator[bytes]:
        """Provide a path that leads to this file whatever happens to it. Raises OSError unless it is a scratch file."""
        with call.file(descriptor, path, flags) as found:
            real = os.readlink(pinned := f"/proc/self/fd/{found}")
            if not (f"{real}/".startswith(f"{self._plan.scratch}/") or real == also):
                raise _refusal()
            yield pinned.encode()

    def _chmod(self, call: _Call, descriptor: int, path: bytes, mode: int) -> None:
        with self._own(call, descriptor, path) as own:
            # The watchdog must still see into a folder, and into a process that runs this file.
            os.chmod(own, mode & 0o777 | (0o700 if os.path.isdir(own) else 0o400))
        call.answer()

    def _make_a_folder(self, call: _Call, descriptor: int, path: bytes) -> None:
        """The filter sends only a folder that would be closed to the watchdog."""
        parent, name = os.path.split(path.rstrip(b"/"))
        with self._own(call, descriptor, parent) as own:
            os.mkdir(os.path.join(own, name), 0o700)
        call.answer()

    def _truncate(self, call: _Call) -> None:
        if call.arguments[1] > self._plan.rlimits["FSIZE"]:
            raise _refusal(errno.EFBIG)
        with self._own(call, _CURRENT_FOLDER, call.text_at(0)) as own:
            os.truncate(own, call.arguments[1])
        call.answer()

    def _set_times(self, call: _Call) -> None:
        path, flags = call.text_at(1) if call.arguments[1] else b"", call.int_at(3)
        times = call.bytes_at(2, 32).ljust(32) if call.arguments[2] else None
        with self._own(call, call.int_at(0), path, os.O_NOFOLLOW if flags & _DO_NOT_FOLLOW else 0) as own:
            _checked(_libc.utimensat(_CURRENT_FOLDER, own, times, 0))
        call.answer()

    def _share_memory(self, call: _Call) -> None:
        """Such memory can outlast its mapping, and is then counted against no process. So it is never given back."""
        if call.arguments[1] > self._shared_bytes_left:
            raise _refusal(errno.ENOMEM)
        self._shared_bytes_left -= max(call.arguments[1], resource.getpagesize())
        call.let_through()

    def _make_a_socket(self, call: _Call) -> None:
        made = socket.socket(socket.AF_UNIX, call.int_at(1))
        self._loose_sockets[os.fstat(made.fileno()).st_ino] = made
        if len(self._loose_sockets) > _MOST_LOOSE_SOCKETS:
            self._loose_sockets.pop(next(iter(self._loose_sockets))).close()
        call.answer_with(made.fileno(), call.int_at(1))

    def _socket_and_path(self, call: _Call) -> tuple[int, bytes]:
        with call.file(call.int_at(0)) as found:
            inode = os.fstat(found).st_ino
        path = call.bytes_at(1, min(max(call.int_at(2), 0), 110))[2:].partition(b"\0")[0]
        if inode not in self._loose_sockets or not path:  # An abstract address is the same for every process.
            raise _refusal()
        return inode, path

    def _bind(self, call: _Call) -> None:
        inode, path = self._socket_and_path(call)
        folder, name = os.path.split(path)
        with self._own(call, _CURRENT_FOLDER, folder) as own:
            self._loose_sockets[inode].bind(address := os.path.join(own, name))
            self._real_addresses[address] = os.path.join(os.readlink(own), name)
        self._loose_sockets.pop(inode).close()
        call.answer()

    def _connect(self, call: _Call) -> None:
        inode, path = self._socket_and_path(call)
        with self._own(call, _CURRENT_FOLDER, self._real_addresses.get(path, path), also=self._plan.socket) as own:
            self._loose_sockets[inode].connect(own)
        self._loose_sockets.pop(inode).close()
        call.answer()

    def _in_shared_memory(self, path: bytes) -> bytes | None:
        """The C library keeps semaphores in /dev/shm, which all users share. So each program gets a folder for that."""
        name = path.removeprefix(_SHARED_MEMORY)
        if name == path or b"/" in name or name in (b"", b".", b".."):
            return None
        return os.path.join(os.fsencode(self._plan.shared_memory), name)

    def _open(self, call: _Call, path: bytes, flags: int) -> None:
        if own := self._in_shared_memory(path):
            with _opened(own, os.O_RDWR | flags & (os.O_CREAT | os.O_EXCL | os.O_TRUNC)) as descriptor:
                call.answer_with(descriptor, flags)
        else:
            call.let_through()

    def _link(self, call: _Call, old: bytes, new: bytes) -> None:
        if (own_old := self._in_shared_memory(old)) and (own_new := self._in_shared_memory(new)):
            os.link(own_old, own_new)
            call.answer()
        else:
            call.let_through()

    def _unlink(self, call: _Call, path: bytes) -> None:
        if own := self._in_shared_memory(path):
            # It may still be mapped, so it stays where the watchdog counts it.
            os.rename(own, f"{self._plan.shared_memory}/deleted {os.urandom(8).hex()}")
            call.answer()
        else:
            call.let_through()

    def _signal(self, call: _Call) -> None:
        # 0 is the caller's own group, -1 is every process, and any other negative number names a group by its leader.
        if (target := call.int_at(0)) and (target == -1 or not self._is_of_the_command(abs(target))):
            raise _refusal(errno.ESRCH)
        call.let_through()

    def _is_of_the_command(self, pid: int) -> bool:
        with suppress(OSError, IndexError):
            while pid > 1:
                if (pid := int(_status_of(pid)[1])) == self._pid:
                    return True
        return False

    def _clone(self, call: _Call) -> None:
        # The watchdog looks for deleted files only among the descriptors of each process's first thread.
        if call.arguments[0] & (_CLONE_THREAD | _CLONE_FILES) == _CLONE_THREAD:
            raise _refusal(errno.EINVAL)
        self._start_a_thread(call)

    def _start_a_thread(self, call: _Call) -> None:
        """The kernel's own limit counts by user, so one bot at that limit would stop all the others."""
        if self._most_threads >= self._plan.processes:
            self._most_threads = 0
            for pid in map(int, filter(str.isdigit, os.listdir("/proc"))):
                with suppress(OSError, IndexError):
                    self._most_threads += int(_status_of(pid)[17]) if self._is_of_the_command(pid) else 0
        if self._most_threads >= self._plan.processes:
            raise _refusal(errno.EAGAIN)
        self._most_threads += 1
        call.let_through()

    def _handle_sigchld(self, call: _Call) -> None:
        """Have calls restart after the handler. Otherwise a shell's fork fails if a child ends while it waits here."""
        with call.memory() as memory:
            (flags,) = struct.unpack("Q", os.pread(memory, 8, call.arguments[1] + 8).ljust(8))
            os.pwrite(memory, struct.pack("Q", flags | _SA_RESTART), call.arguments[1] + 8)
        call.let_through()


def _status_of(pid: int) -> list[bytes]:
    """Return the fields of /proc/PID/stat that follow the name."""
    with _opened(f"/proc/{pid}/stat".encode(), os.O_RDONLY) as status:
        return os.read(status, 1024).rpartition(b")")[2].split()


def _become(command: list[str], plan: Plan, to_the_supervisor: socket.socket) -> None:
    try:
        ready = os.open(plan.ready, os.O_WRONLY | os.O_APPEND)
        _libc.signal(_SIGPIPE, None)  # Python ignores this. SIGXFSZ stays ignored, so that a large write fails.
        listener = confine_this_process(plan)
        socket.send_fds(to_the_supervisor, [b"\n"], [listener])
        os.close(listener)
        _set_limits(plan.rlimits)  # Any earlier, and other bots' descriptors in transit would count against this one.
        os.write(ready, b"\n")
        os.execvpe(command[0], command, plan.env)
    except OSError as error:
        os.write(2, f"cannot run {command[0]}: {error}\n".encode())
    finally:
        os._exit(127)


def main(plan_file: str, command: list[str]) -> int:
    with open(plan_file, "rb") as file:
        plan = Plan(**marshal.load(file))
    _switch_on(_ADOPT_ORPHANS)  # Some kernels let only an ancestor read a process's memory.
    ours, theirs = socket.socketpair()
    if (child := os.fork()) == 0:
        _become(command, plan, theirs)
    theirs.close()
    for listener in socket.recv_fds(ours, 1, 1)[1]:
        _thread.start_new_thread(Supervisor(plan).serve, (listener,))
    while (ended := os.wait())[0] != child:
        pass
    code = os.waitstatus_to_exitcode(ended[1])
    return code if code >= 0 else 128 - code


if __name__ == "__main__":
    os._exit(main(sys.argv[1], sys.argv[2:]))
