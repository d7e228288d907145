"""The system calls that a sandboxed bot may not make, compiled by libseccomp."""

import ctypes
import errno
import tempfile
from functools import cache

_ALLOW = 0x7FFF0000
_FAIL_WITH = 0x00050000
_MASKED_EQUAL = 7
_CLONE_NEWUSER = 0x10000000

# These are reported as missing, so that runtimes fall back on older calls.
_DENIED = (
    # Memory that no process is seen to hold.
    *("memfd_create", "memfd_secret", "shmget", "msgget", "semget", "mq_open"),
    # Keys would outlive the process, and carry cards into the next rotation.
    *("add_key", "request_key", "keyctl"),
    # In a user namespace of its own, a bot could mount a disk of any size. clone3 hides its flags from a filter.
    *("unshare", "setns", "clone3"),
    # Large parts of the kernel that no card game needs.
    *("bpf", "io_uring_setup", "perf_event_open", "userfaultfd", "syslog"),
)


class _Condition(ctypes.Structure):
    _fields_ = (
        ("argument", ctypes.c_uint),
        ("test", ctypes.c_int),
        ("mask", ctypes.c_uint64),
        ("value", ctypes.c_uint64),
    )


@cache
def seccomp_program() -> bytes:
    """Raises OSError without libseccomp."""
    library = ctypes.CDLL("libseccomp.so.2")
    library.seccomp_init.restype = ctypes.c_void_p
    rules = ctypes.c_void_p(library.seccomp_init(_ALLOW))

    def check(result: int) -> None:
        if result < 0:
            raise OSError(-result, "libseccomp refused the filter")

    def deny(call: str, code: int, *conditions: _Condition) -> None:
        number = library.seccomp_syscall_resolve_name(call.encode())
        if number != -1:  # Unknown to an old library.
            array = (_Condition * len(conditions))(*conditions)
            check(library.seccomp_rule_add_array(rules, _FAIL_WITH | code, number, len(conditions), array))

    try:
        for call in _DENIED:
            deny(call, errno.ENOSYS)
        deny("clone", errno.EPERM, _Condition(0, _MASKED_EQUAL, _CLONE_NEWUSER, _CLONE_NEWUSER))
        with tempfile.TemporaryFile() as file:
            check(library.seccomp_export_bpf(rules, file.fileno()))
            file.seek(0)
            return file.read()
    finally:
        library.seccomp_release(rules)
