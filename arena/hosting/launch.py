"""Starting a bot's program or its build, in the sandbox or without one."""

import os
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from math import inf
from pathlib import Path
from typing import NamedTuple

from arena.hosting import cgroup
from arena.hosting.kept_process import KeptProcess, Streams
from arena.hosting.process_tree import ProcessTree
from arena.hosting.sandbox.base import Limits, Program, Sandbox
from arena.reasons import Code, Reason

_WATCH_SECONDS = 0.1
# In a large heat, watching bots that mostly wait would cost more than they do. So the watchdog skips a look if a recent
# reading of the clock shows that the bot has hardly run since the last one.
_RECENT_SECONDS, _HARDLY_ANY_CPU_SECONDS, _MOST_LOOKS_SKIPPED = 0.3, 0.02, 9
# A program that yields its core for ever is never charged, so a wait also ends after this many times its allowance.
_MOST_ALLOWANCES = 10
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
class RunLocation:
    """Where a program runs: the folder with its files, and the sandbox around it, if there is one."""

    files: Path | None = None
    sandbox: Sandbox | None = None
    starts_in_files: bool = False
    """Whether its working directory is the folder `files`, and not its scratch folder."""
    original_file: Path | None = None
    """Where its author keeps it, if it is a single Python file on this machine."""

    @property
    def files_path(self) -> str:
        """The path at which the program itself sees the folder `files`."""
        return self.sandbox.path_of(self.files) if self.sandbox and self.files else str(self.files)

    @property
    def python(self) -> str:
        """The command by which the program runs the Python interpreter."""
        return "python" if self.sandbox else sys.executable


class RunningProgram:
    """A running program with an empty scratch folder. In the sandbox, a watchdog holds it to its limits."""

    def __init__(
        self,
        command: Sequence[str],
        location: RunLocation,
        folder: Path,
        streams: Streams,
        socket: Path | None = None,
        *,
        on_a_clock: bool = False,
    ) -> None:
        """Start the program. One that is `on_a_clock` must not be able to hide any CPU time from `cpu_seconds`."""
        self._limit_exceeded: Reason | None = None
        self._cpu_seconds, self._cpu_read_at = 0.0, -inf
        # The sandbox writes a line into this file once it has started. The file is held open, since its folder is
        # removed when the program ends.
        self._ready_file = (folder / "ready").open("wb") if location.sandbox else None
        self._sandbox_failed, self._lock = False, threading.Lock()
        self._kills_before, parent = _kills_for_lack_of_memory(), cgroup.usable_parent()
        self._cgroup = cgroup.Cgroup(parent) if parent else None
        if location.sandbox and location.files:
            fixed_sigchld = on_a_clock and parent is None
            program = Program(
                command, location.files, location.starts_in_files, _ENVIRONMENT, socket, folder, fixed_sigchld
            )
            command, env, cwd = _prepare_sandboxed(location.sandbox, program, streams)
        else:
            assert location.sandbox is None
            command, env, cwd = _prepare_unsandboxed(command, location, folder, socket)
        self._process = KeptProcess(
            command, folder, env, cwd, streams, cgroup=self._cgroup.folder if self._cgroup else None
        )
        self.tree = ProcessTree(self._process.keeper_pid)
        self._ended = threading.Event()
        if location.sandbox:
            threading.Thread(
                target=self._enforce_limits, args=[location.sandbox, folder], name="watchdog", daemon=True
            ).start()

    def ending(self, timeout: float | None = 0) -> Reason | None:
        """Return how the program ended, or None if it still runs after `timeout`."""
        ending = self._process.ending(timeout)
        return ending and (self._limit_exceeded or ending)

    def killed_for_lack_of_memory(self) -> bool:
        """Return whether the kernel seems to have killed it because the whole machine ran out of memory."""
        killed = self.ending() == Reason(Code.KILLED, signal="SIGKILL")
        return killed and _kills_for_lack_of_memory() > self._kills_before

    def cpu_seconds(self) -> float:
        """Return the CPU time that all its processes have used so far."""
        self._cpu_seconds, self._cpu_read_at = (self._cgroup or self.tree).cpu_seconds(), time.monotonic()
        return self._cpu_seconds

    def wait_until(self, done_within: Callable[[float], object], seconds: float) -> bool:
        """Call `done_within` with a short timeout until it returns something true, and return whether it did.

        The program gets this many `seconds` for that, and the time in which it waits for a core does not count.
        """
        give_up, cpu_seconds = time.monotonic() + _MOST_ALLOWANCES * seconds, self.cpu_seconds()
        while not done_within(_WATCH_SECONDS):
            before, cpu_seconds = cpu_seconds, self.cpu_seconds()
            seconds -= _WATCH_SECONDS if self.tree.asleep() else min(cpu_seconds - before, _WATCH_SECONDS)
            if seconds <= 0 or time.monotonic() > give_up:
                return False
        return True

    def sandbox_failed(self) -> bool:
        """Return whether the sandbox failed to start, so that the program never ran. Call it only after the end.

        That is the arena's failure, and a bot cannot fake it.
        """
        with self._lock:
            if self._ready_file and not self._ready_file.closed:
                with self._ready_file:
                    self._sandbox_failed = os.fstat(self._ready_file.fileno()).st_size == 0
            return self._sandbox_failed

    def kill(self) -> None:
        self._ended.set()
        self._process.kill()
        self.tree.kill_known()
        if self._cgroup:
            self._cgroup.remove()
        self.sandbox_failed()  # This closes the ready file, and remembers what it said.

    def _enforce_limits(self, sandbox: Sandbox, folder: Path) -> None:
        # The kernel's limits are not enough: they apply to each process alone, miss shared mappings, and do not count
        # empty files. Only with a recent bubblewrap do they bound the scratch space.
        skipped, cpu_at_last_look = 0, 0.0
        while not self._ended.wait(_WATCH_SECONDS):
            is_recent = time.monotonic() - self._cpu_read_at < _RECENT_SECONDS
            has_hardly_run = is_recent and self._cpu_seconds - cpu_at_last_look < _HARDLY_ANY_CPU_SECONDS
            if has_hardly_run and skipped < _MOST_LOOKS_SKIPPED:
                skipped += 1
                continue
            skipped, cpu_at_last_look = 0, self._cpu_seconds
            # A passing error, such as a lack of file descriptors, must not end the watchdog.
            with suppress(OSError):
                self._limit_exceeded = self._check_processes(sandbox.limits)
                self._limit_exceeded = self._limit_exceeded or self._check_scratch(sandbox, folder)
            if self._limit_exceeded:
                self.tree.freeze()  # Otherwise a part of it could see another die, and report that as its own error.
                self.kill()

    def _check_processes(self, limits: Limits) -> Reason | None:
        if self.tree.memory_exceeds(limits.memory_mib << 20):
            return Reason(Code.OUT_OF_MEMORY, mib=limits.memory_mib)
        # Under Landlock, threads that fork at the same moment can get past the limit.
        if self.tree.thread_count() > 2 * limits.processes:
            return Reason(Code.TOO_MANY_PROCESSES, processes=limits.processes)
        return None

    def _check_scratch(self, sandbox: Sandbox, folder: Path) -> Reason | None:
        limits, disks = sandbox.limits, sandbox.scratch_use(folder, self.tree.pids())
        if sum(disk.files for disk in disks) > limits.scratch_files:
            return Reason(Code.TOO_MANY_SCRATCH_FILES, files=limits.scratch_files)
        if any(disk.size > limits.scratch_mib << 20 for disk in disks):
            return Reason(Code.OUT_OF_SCRATCH_SPACE, mib=limits.scratch_mib)
        return None


def _kills_for_lack_of_memory() -> int:
    """Return how many processes the kernel has killed for that so far, where it says so."""
    with suppress(OSError):
        return int(dict(map(str.split, Path("/proc/vmstat").read_text().splitlines())).get("oom_kill", 0))
    return 0


class _Launch(NamedTuple):
    command: Sequence[str]
    env: dict[str, str]
    cwd: Path | None


def _prepare_unsandboxed(command: Sequence[str], location: RunLocation, folder: Path, socket: Path | None) -> _Launch:
    scratch = folder / "scratch"
    scratch.mkdir()
    env = {name: value for name, value in os.environ.items() if not name.startswith("ARENA_")} | _ENVIRONMENT
    env |= {"TMPDIR": str(scratch), "PATH": os.pathsep.join([os.path.dirname(sys.executable), *os.get_exec_path()])}
    if socket:
        env["ARENA_ADDRESS"] = f"unix:{socket}"
    cwd = location.files if location.starts_in_files else scratch
    return _Launch(command, env, cwd)


def _prepare_sandboxed(sandbox: Sandbox, program: Program, streams: Streams) -> _Launch:
    for pipe in (streams.stdin, streams.stdout, streams.stderr):
        if pipe >= 0:
            os.fchmod(pipe, 0o666)  # Otherwise a bot that runs as another user could not open /dev/stderr.
    # bubblewrap stays in the sandbox as its first process, so its own environment must hold no secrets either.
    return _Launch(sandbox.wrap(program), env={"PATH": "/usr/bin:/bin"}, cwd=program.folder)
