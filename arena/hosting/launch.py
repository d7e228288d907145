"""Starting a bot's program or its build, in the sandbox or without one."""

import os
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from arena.hosting.kept_process import KeptProcess, Streams
from arena.hosting.process_tree import ProcessTree
from arena.hosting.sandbox import bubblewrap as inside
from arena.hosting.sandbox.bubblewrap import Limits, Sandbox
from arena.hosting.sandbox.seccomp import seccomp_program
from arena.reasons import Code, Reason

_WATCH_SECONDS = 0.1
_ENVIRONMENT = {
    "PYTHONUNBUFFERED": "1",
    "PYTHONHASHSEED": "0",
    "GRPC_ENABLE_FORK_SUPPORT": "0",
    "GRPC_VERBOSITY": "ERROR",
    # Idle threads of a maths library spin, and the bot would pay for that.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
}


@dataclass(frozen=True)
class Place:
    """Where a program runs: with which files, and whether shut in."""

    files: Path | None = None
    sandbox: Sandbox | None = None
    starts_in_files: bool = False

    @property
    def files_seen_as(self) -> str:
        return inside.FILES if self.sandbox else str(self.files)

    @property
    def python(self) -> str:
        return inside.PYTHON if self.sandbox else sys.executable


class Launched:
    """A running program with an empty scratch folder. In the sandbox, a watchdog holds it to its limits."""

    def __init__(
        self, command: Sequence[str], place: Place, folder: Path, streams: Streams, socket: Path | None = None
    ) -> None:
        self._overstep: Reason | None = None
        # Held open, since the folder goes when the program ends.
        self._ready = (folder / "ready").open("wb") if place.sandbox else None
        self._sandbox_failed, self._lock = False, threading.Lock()
        start = _start_shut_in if place.sandbox else _start_openly
        self._process = start(command, place, folder, streams, socket)
        self.tree = ProcessTree(self._process.keeper_pid)
        self._ended = threading.Event()
        if place.sandbox:
            threading.Thread(target=self._watch, args=[place.sandbox.limits], name="watchdog", daemon=True).start()

    def ending(self, timeout: float | None = 0) -> Reason | None:
        """How it ended, or None if it still runs after `timeout`."""
        ending = self._process.ending(timeout)
        return ending and (self._overstep or ending)

    def sandbox_failed(self) -> bool:
        """Whether the program, now ended, never ran at all. That is our failure, and no bot can feign it."""
        with self._lock:
            if self._ready and not self._ready.closed:
                with self._ready:
                    self._sandbox_failed = os.fstat(self._ready.fileno()).st_size == 0
            return self._sandbox_failed

    def kill(self) -> None:
        self._ended.set()
        self._process.kill()
        self.tree.kill_known()
        self.sandbox_failed()  # Closes the file, and keeps its answer.

    def _watch(self, limits: Limits) -> None:
        # The kernel's own limits are for each process, miss shared mappings, and do not count empty files.
        while not self._ended.wait(_WATCH_SECONDS):
            with suppress(OSError):  # Such as a moment without file descriptors, which must not end the watch.
                if self.tree.holds_more_than(limits.memory_mib << 20):
                    self._overstep = Reason(Code.OUT_OF_MEMORY, mib=limits.memory_mib)
                elif self.tree.files_in((inside.SCRATCH, inside.SHARED_MEMORY)) > limits.scratch_files:
                    self._overstep = Reason(Code.TOO_MANY_SCRATCH_FILES, files=limits.scratch_files)
            if self._overstep:
                self.kill()


def _start_openly(
    command: Sequence[str], place: Place, folder: Path, streams: Streams, socket: Path | None
) -> KeptProcess:
    scratch = folder / "scratch"
    scratch.mkdir()
    env = {name: value for name, value in os.environ.items() if not name.startswith("ARENA_")} | _ENVIRONMENT
    env |= {"TMPDIR": str(scratch), "PATH": os.pathsep.join([os.path.dirname(sys.executable), *os.get_exec_path()])}
    if socket:
        env["ARENA_ADDRESS"] = f"unix:{socket}"
    return KeptProcess(command, folder, env, place.files if place.starts_in_files else scratch, streams)


def _start_shut_in(
    command: Sequence[str], place: Place, folder: Path, streams: Streams, socket: Path | None
) -> KeptProcess:
    assert place.sandbox is not None
    assert place.files is not None
    env = dict(_ENVIRONMENT)
    if socket:
        socket.chmod(0o666)  # For the bot's user. Outside the sandbox, its folder keeps others away.
        env["ARENA_ADDRESS"] = f"unix:{inside.SOCKET}"
    for pipe in (streams.stdin, streams.stdout, streams.stderr):
        if pipe >= 0:
            os.fchmod(pipe, 0o666)  # Or the bot's user could not open /dev/stderr.
    (folder / "seccomp").write_bytes(seccomp_program())
    cwd = inside.FILES if place.starts_in_files else inside.SCRATCH
    wrapped = place.sandbox.wrap(command, place.files, socket, cwd, env, folder)
    # bubblewrap stays in the sandbox as its first process, so its own environment must hold nothing either.
    return KeptProcess(wrapped, folder, {"PATH": "/usr/bin:/bin"}, folder, streams)
