"""The system calls that a sandboxed bot may not make, compiled by libseccomp."""

import ctypes
import errno
import signal
import tempfile
from functools import cache

_ALLOW = 0x7FFF0000
_FAIL_WITH = 0x00050000
_NOT_EQUAL = 1
_MASKED_EQUAL = 7
_CLONE_NEWUSER = 0x10000000

# These are reported as missing, so that runtimes fall back on older calls.
_DENIED = (
    # These allocate memory that would not be counted against any process.
    *("memfd_create", "memfd_secret", "shmget", "msgget", "semget", "mq_open"),
    # Keys would outlive the process, and carry cards into the next rotation.
    *("add_key", "request_key", "keyctl"),
    # In a user namespace of its own, a bot could mount a disk of any size. clone3 hides its flags from a filter.
    *("unshare", "setns", "clone3"),
    # These open up large parts of the kernel that no card game needs.
    *("bpf", "io_uring_setup", "perf_event_open", "userfaultfd", "syslog"),
)


class _Condition(ctypes.Structure):
    """libseccomp's `struct scmp_arg_cmp`, which is a test of one argument of a system call."""

    _fields_ = (
        ("argument", ctypes.c_uint),
        ("test", ctypes.c_int),
        ("mask", ctypes.c_uint64),
        ("value", ctypes.c_uint64),
    )


@cache
def seccomp_program(fixed_sigchld: bool = False) -> bytes:
    """Return the filter as a BPF program for bubblewrap. Raises OSError if libseccomp is missing.

    With `fixed_sigchld`, a call that would change the action for SIGCHLD succeeds and does nothing. A process that
    ignored that signal would have its children vanish, and without a cgroup their CPU time would vanish with them.
    """
    library = ctypes.CDLL("libseccomp.so.2")
    library.seccomp_init.restype = ctypes.c_void_p
    rules = ctypes.c_void_p(library.seccomp_init(_ALLOW))

    def check(result: int) -> None:
        if result < 0:
            raise OSError(-result, "libseccomp refused the filter")

    def deny(call: str, code: int, *conditions: _Condition) -> None:
        number = library.seccomp_syscall_resolve_name(call.encode())
        if number != -1:  # An old libseccomp gives -1 for a call that it does not know.
            array = (_Condition * len(conditions))(*conditions)
            check(library.seccomp_rule_add_array(rules, _FAIL_WITH | code, number, len(conditions), array))

    try:
        for call in _DENIED:
            deny(call, errno.ENOSYS)
        deny(
            "clone", errno.EPERM, _Condition(argument=0, test=_MASKED_EQUAL, mask=_CLONE_NEWUSER, value=_CLONE_NEWUSER)
        )
        if fixed_sigchld:
            # The kernel reads only the lower half of the signal's number, so the upper half must not hide it.
            of_sigchld = _Condition(argument=0, test=_MASKED_EQUAL, mask=0xFFFF_FFFF, value=signal.SIGCHLD)
            deny("rt_sigaction", 0, of_sigchld, _Condition(argument=1, test=_NOT_EQUAL))
        with tempfile.TemporaryFile() as file:
            check(library.seccomp_export_bpf(rules, file.fileno()))
            file.seek(0)
            return file.read()
    finally:
        library.seccomp_release(rules)
