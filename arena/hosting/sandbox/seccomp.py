"""The filters on a sandboxed program's system calls, compiled by libseccomp.

Under bubblewrap, namespaces keep a program apart, and the filter refuses only what they miss. Under Landlock it runs as
the arena's own user, so the filter lists what is allowed. It hands the calls whose arguments it cannot judge to
supervisor.py, and reports every other as missing.
"""

import ctypes
import errno
import os
import signal
import socket
import tempfile
import termios
from functools import cache
from typing import Self

_ALLOW, _SUPERVISE, _FAIL_WITH = 0x7FFF0000, 0x7FC00000, 0x00050000
_PRETEND = _FAIL_WITH | 0
_MISSING = _FAIL_WITH | errno.ENOSYS
_NOT_EQUAL, _MASKED_EQUAL = 1, 7
_UNKNOWN_CALL = -1

_NEW_USER_NAMESPACE, _ANY_NEW_NAMESPACE = 0x10000000, 0x7E020000
_ACCESS_MODE, _MAKES_A_FILE, _SHARED_AND_ANONYMOUS = 3, 0o100 | 0o20000000, 0x21

# These are reported as missing, so that runtimes fall back on older calls.
_MISSED_BY_NAMESPACES = (
    # These allocate memory that would not be counted against any process.
    *("memfd_create", "memfd_secret", "shmget", "msgget", "semget", "mq_open"),
    # Keys would outlive the process, and carry cards into the next rotation.
    *("add_key", "request_key", "keyctl"),
    # In a user namespace of its own, a bot could mount a disk of any size. clone3 hides its flags from a filter.
    *("unshare", "setns", "clone3"),
    # These would show what other bots do with the files that all can read.
    *("inotify_init", "inotify_init1", "fanotify_init", "mincore", "cachestat"),
    # These open up large parts of the kernel that no card game needs.
    *("bpf", "io_uring_setup", "perf_event_open", "userfaultfd", "syslog"),
)

_ALLOWED = {
    "on a descriptor that it has": """read readv pread64 preadv preadv2 write writev pwrite64 pwritev pwritev2 lseek
        sendfile splice copy_file_range ftruncate fsync fdatasync fstat fstatfs getdents getdents64 fchdir close dup
        dup2 dup3""",
    "on a path, which Landlock checks": "execve execveat rmdir rename renameat renameat2 symlink symlinkat",
    "that only look at a path": """stat lstat newfstatat statx statfs access faccessat faccessat2 readlink readlinkat
        chdir getcwd""",
    "on its own memory": "brk mremap munmap mprotect msync madvise",
    "that wait": """poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait epoll_pwait2
        futex nanosleep pause sched_yield wait4 waitid restart_syscall""",
    "on its own pipes and timers": """pipe pipe2 eventfd eventfd2 signalfd signalfd4 timerfd_create timerfd_settime
        timerfd_gettime timer_settime timer_gettime timer_getoverrun timer_delete alarm setitimer
        getitimer""",
    "on a stream socket that the supervisor has connected or bound": """listen accept accept4 shutdown sendto sendmsg
        recvfrom recvmsg getsockname getpeername getsockopt setsockopt""",
    "on its own signals": "rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend rt_sigtimedwait sigaltstack",
    "on its own process": """exit exit_group arch_prctl set_tid_address set_robust_list rseq setsid setpgid getrlimit
        setrlimit getrusage times getpid getppid gettid getpgrp getuid geteuid getresuid getgid getegid
        getresgid getgroups setresuid setresgid""",
    "about the machine": """uname sysinfo getcpu getrandom time gettimeofday sched_get_priority_min
        sched_get_priority_max""",
}
# The first argument names a process, and 0 is the caller.
_ALLOWED_ON_ITSELF = "prlimit64 sched_getaffinity sched_setaffinity sched_getparam sched_getscheduler getpgid getsid"
_SUPERVISED = """bind connect chmod fchmod fchmodat truncate utimensat link linkat unlink unlinkat kill tkill tgkill
    fork vfork"""
_SUPERVISED_BY_ARGUMENTS = "clone mkdir mkdirat mmap open openat rt_sigaction socket"
_EXTENDED_ATTRIBUTES = [f"{on}{verb}xattr" for on in ("", "l", "f") for verb in ("get", "set", "list", "remove")]

# The commands of fcntl, which have these numbers on every 64-bit Linux. Python does not name them all.
_DUPLICATE_AND_FLAGS = (0, 1, 2, 3, 4, 1030)
_SET_A_LOCK = (6, 7, 37, 38)
_SEE_WHAT_OTHERS_DO = (5, 36, 1024, 1025, 1026)
# Those of prctl: the parent's death signal, the thread's name, reading the filter's state, and naming memory.
_HARMLESS_PRCTLS = (1, 2, 3, 15, 16, 21, 38, 39, 0x53564D41)
_TCGETS2 = 0x802C542A
_HARMLESS_IOCTLS = (termios.FIONREAD, termios.FIONBIO, termios.FIOCLEX, termios.FIONCLEX, termios.TCGETS, _TCGETS2)


class _Condition(ctypes.Structure):
    """libseccomp's `struct scmp_arg_cmp`, which is a test of one argument of a system call."""

    _fields_ = (
        ("argument", ctypes.c_uint),
        ("test", ctypes.c_int),
        ("mask", ctypes.c_uint64),
        ("value", ctypes.c_uint64),
    )


def _is(argument: int, value: int, mask: int = 0xFFFF_FFFF) -> _Condition:
    """The kernel reads only the lower half of an int, so the upper half must not hide its value."""
    return _Condition(argument, _MASKED_EQUAL, mask, value)


def _is_given(argument: int) -> _Condition:
    return _Condition(argument, _NOT_EQUAL, 0, 0)


@cache
def _library() -> ctypes.CDLL:
    library = ctypes.CDLL("libseccomp.so.2")
    library.seccomp_init.restype = ctypes.c_void_p
    return library


def _number_of(call: str) -> int:
    """It is negative for a call that this processor lacks, or that an old libseccomp does not know."""
    return int(_library().seccomp_syscall_resolve_name(call.encode()))


class _Filter:
    """Calls of another architecture, such as 32-bit ones, kill the thread."""

    def __init__(self, otherwise: int) -> None:
        self._rules = ctypes.c_void_p(_library().seccomp_init(otherwise))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        _library().seccomp_release(self._rules)

    def add(self, action: int, calls: str, *conditions: _Condition) -> None:
        array = (_Condition * len(conditions))(*conditions)
        for number in map(_number_of, calls.split()):
            if number != _UNKNOWN_CALL:
                self._check(_library().seccomp_rule_add_array(self._rules, action, number, len(conditions), array))

    def compiled(self) -> bytes:
        with tempfile.TemporaryFile() as file:
            self._check(_library().seccomp_export_bpf(self._rules, file.fileno()))
            file.seek(0)
            return file.read()

    def add_what_both_need(self, fixed_sigchld: bool) -> None:
        # A lock on a file that all bots can read would be a signal between them. Nothing else shares their own files.
        self.add(_PRETEND, "flock fadvise64")
        for command in _SET_A_LOCK:
            self.add(_PRETEND, "fcntl", _is(1, command))
        for command in _SEE_WHAT_OTHERS_DO:
            self.add(_FAIL_WITH | errno.EINVAL, "fcntl", _is(1, command))
        # A process that ignored SIGCHLD would have its children vanish, and without a cgroup their CPU time too.
        if fixed_sigchld:
            self.add(_PRETEND, "rt_sigaction", _is(0, signal.SIGCHLD), _is_given(1))

    @staticmethod
    def _check(result: int) -> None:
        if result < 0:
            raise OSError(-result, "libseccomp refused the filter")


def is_available() -> bool:
    try:
        return bool(_library())
    except OSError:
        return False


@cache
def filter_for_bubblewrap(fixed_sigchld: bool) -> bytes:
    with _Filter(otherwise=_ALLOW) as rules:
        rules.add_what_both_need(fixed_sigchld)
        rules.add(_MISSING, " ".join(_MISSED_BY_NAMESPACES))
        rules.add(_FAIL_WITH | errno.EPERM, "clone", _is(0, _NEW_USER_NAMESPACE, mask=_NEW_USER_NAMESPACE))
        return rules.compiled()


@cache
def filter_for_landlock(fixed_sigchld: bool) -> bytes:
    with _Filter(otherwise=_MISSING) as rules:
        rules.add_what_both_need(fixed_sigchld)
        rules.add(_ALLOW, " ".join(_ALLOWED.values()))
        rules.add(_SUPERVISE, _SUPERVISED)
        _add_rules_on_files(rules)
        _add_rules_on_processes(rules, fixed_sigchld)
        # A datagram can be sent to any address without being connected.
        for kind in (socket.SOCK_STREAM, socket.SOCK_SEQPACKET):
            rules.add(_SUPERVISE, "socket", _is(0, socket.AF_UNIX), _is(1, kind, mask=0xF))
            rules.add(_ALLOW, "socketpair", _is(0, socket.AF_UNIX), _is(1, kind, mask=0xF))
        for family in (socket.AF_INET, socket.AF_INET6):
            rules.add(_FAIL_WITH | errno.ENETUNREACH, "socket", _is(0, family))
        return rules.compiled()


@cache
def numbers_of_the_supervisors_calls() -> dict[str, int]:
    return {call: _number_of(call) for call in f"seccomp {_SUPERVISED} {_SUPERVISED_BY_ARGUMENTS}".split()}


def _add_rules_on_files(rules: _Filter) -> None:
    # Before Linux 6.2, Landlock lets whoever may read a file truncate it. The fourth access mode needs no right at all.
    for action, access, mask in (
        (_ALLOW, os.O_RDONLY, _ACCESS_MODE | os.O_TRUNC),
        (_ALLOW, os.O_WRONLY, _ACCESS_MODE),
        (_SUPERVISE, os.O_RDWR, _ACCESS_MODE),  # It may be in /dev/shm.
    ):
        for call, flags in ("open", 1), ("openat", 2):
            rules.add(action, call, _is(flags, access, mask=mask | _MAKES_A_FILE))
            rules.add(action, call, _is(flags, access, mask=mask), _is(flags + 1, 0o400, mask=0o400))
    # The watchdog must be able to look into every folder, and it cannot into a process that runs an unreadable file.
    for call, mode in ("creat", 1), ("mknod", 1), ("mknodat", 2):
        rules.add(_ALLOW, call, _is(mode, 0o400, mask=0o400))
    for call, mode in ("mkdir", 1), ("mkdirat", 2):
        for rights in range(0, 0o1000, 0o100):
            rules.add(_ALLOW if rights == 0o700 else _SUPERVISE, call, _is(mode, rights, mask=0o700))
    rules.add(_ALLOW, "umask", _is(0, 0, mask=0o700))
    rules.add(_PRETEND, "chown lchown fchown fchownat")
    rules.add(_FAIL_WITH | errno.EOPNOTSUPP, " ".join([*_EXTENDED_ATTRIBUTES, "fallocate"]))
    rules.add(_ALLOW, "close_range", _is(2, 0, mask=2))  # That flag would give a thread descriptors of its own.
    for command in _DUPLICATE_AND_FLAGS:
        rules.add(_ALLOW, "fcntl", _is(1, command))
    for request in _HARMLESS_IOCTLS:
        rules.add(_ALLOW, "ioctl", _is(1, request))


def _add_rules_on_processes(rules: _Filter, fixed_sigchld: bool) -> None:
    rules.add(_ALLOW, _ALLOWED_ON_ITSELF, _is(0, 0))
    rules.add(_ALLOW, "getpriority setpriority", _is(0, os.PRIO_PROCESS), _is(1, 0))
    rules.add(_SUPERVISE, "clone", _is(0, 0, mask=_ANY_NEW_NAMESPACE))
    # A negative clock is the CPU time of a process, or with the bit 4 of one of the caller's threads.
    for clock in (
        _is(0, 0, mask=1 << 31),
        _is(0, 1 << 31 | 4, mask=1 << 31 | 4),
        _is(0, 0xFFFF_FFF8, mask=0xFFFF_FFFC),
    ):
        rules.add(_ALLOW, "clock_gettime clock_getres clock_nanosleep timer_create", clock)
    for flags in (0, 0x01, 0x20, _SHARED_AND_ANONYMOUS):
        action = _SUPERVISE if flags == _SHARED_AND_ANONYMOUS else _ALLOW
        rules.add(action, "mmap", _is(3, flags, mask=_SHARED_AND_ANONYMOUS))
    for option in _HARMLESS_PRCTLS:
        rules.add(_ALLOW, "prctl", _is(0, option))
    for number in range(1, signal.NSIG):
        if number != signal.SIGCHLD:
            rules.add(_ALLOW, "rt_sigaction", _is(0, number))
    rules.add(_ALLOW, "rt_sigaction", _is(0, signal.SIGCHLD), _is(1, 0, mask=2**64 - 1))
    if not fixed_sigchld:
        rules.add(_SUPERVISE, "rt_sigaction", _is(0, signal.SIGCHLD), _is_given(1))
