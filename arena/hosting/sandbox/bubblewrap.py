"""The sandbox on bubblewrap, which gives a program a file system, a network and a list of processes of its own."""

import os
import secrets
import shutil
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from arena.hosting.sandbox import seccomp
from arena.hosting.sandbox.base import OPEN_FILES, SYSTEM_FOLDERS, Program, Sandbox, ScratchUse, base_interpreter
from arena.reasons import Code, Reason

# These are paths inside the sandbox.
_FILES = "/bot"
_SCRATCH = "/tmp"
_SHARED_MEMORY = "/dev/shm"
_SOCKET = "/arena/bot.sock"
_PYTHON_FOLDER = "/arena/bin"
_SITE = "/arena/site"

_OLDEST_VERSION = "0.5"
# No account has these ids. Each bot gets its own, because the kernel counts processes by user.
_SPARE_USER_IDS = range(0x7000_0000, 0x7F00_0000)


@dataclass(frozen=True, kw_only=True)
class Bubblewrap(Sandbox):
    name = "bubblewrap"

    bwrap: str

    def what_is_missing(self) -> Reason | None:
        if not shutil.which(self.bwrap):
            return Reason(Code.BUBBLEWRAP_MISSING)
        if "--ro-bind" in _help_of(self.bwrap) and "--perms" not in _help_of(self.bwrap):
            return Reason(Code.BUBBLEWRAP_TOO_OLD, needed=_OLDEST_VERSION)
        return None

    def path_of(self, files: Path) -> str:
        return _FILES

    def wrap(self, program: Program) -> list[str]:
        (program.folder / "seccomp").write_bytes(seccomp.filter_for_bubblewrap(program.fixed_sigchld))
        limits, env = self.limits, {**program.env, **self._environment(_PYTHON_FOLDER, _SITE, _SCRATCH)}
        if program.socket:
            # The bot runs as another user, who needs access. The socket's private folder keeps everyone else out.
            program.socket.chmod(0o666)
            env["ARENA_ADDRESS"] = f"unix:{_SOCKET}"
        as_root = os.geteuid() == 0
        user = secrets.choice(_SPARE_USER_IDS)
        drop_privileges = f"setpriv --reuid {user} --regid {user} --clear-groups --inh-caps -all --no-new-privs"
        return [
            *("/bin/sh", "-c", 'exec "$@" 8<"$0/seccomp" 9>>"$0/ready"', str(program.folder), self.bwrap),
            *([] if as_root else ["--unshare-user"]),
            *("--unshare-ipc", "--unshare-pid", "--unshare-net", "--unshare-uts", "--unshare-cgroup-try"),
            *("--hostname", "arena", "--new-session", "--die-with-parent", "--seccomp", "8"),
            *self._mounts(program.files, program.socket),
            *("--chdir", _FILES if program.starts_in_files else _SCRATCH),
            *(drop_privileges.split() if as_root else []),
            *("prlimit", f"--data={limits.memory_mib << 20}", f"--nproc={limits.processes}"),
            *([] if self._can_size_a_tmpfs else [f"--fsize={limits.scratch_mib << 20}"]),
            *(f"--nofile={OPEN_FILES}", "--core=0", "--"),
            # If the machine runs short of memory, the kernel picks a bot and not the worker.
            *("sh", "-c", 'echo 1000 >/proc/self/oom_score_adj; echo >&9; exec "$@" 9>&-', "sh"),
            *("env", "-i", *(f"{name}={value}" for name, value in env.items())),
            *program.command,
        ]

    def scratch_use(self, folder: Path, pids: Sequence[int]) -> list[ScratchUse]:
        for root in (f"/proc/{pid}/root" for pid in reversed(pids)):
            with suppress(OSError):
                # A process without this folder is outside the sandbox, or the sandbox is not set up yet.
                if os.path.exists(root + _PYTHON_FOLDER):
                    disks = [os.statvfs(root + mount) for mount in (_SCRATCH, _SHARED_MEMORY)]
                    return [
                        ScratchUse(disk.f_files - disk.f_ffree, (disk.f_blocks - disk.f_bfree) * disk.f_frsize)
                        for disk in disks
                    ]
        return []

    @property
    def _can_size_a_tmpfs(self) -> bool:
        """Before version 0.7, bubblewrap cannot. The watchdog and a limit on each file then bound it."""
        return "--size" in _help_of(self.bwrap)

    def _mounts(self, files: Path, socket: Path | None) -> Iterator[str]:
        """Yield the arguments of bubblewrap that build the sandbox's file system."""
        yield from ("--proc", "/proc", "--dev", "/dev")
        size = ("--size", str(self.limits.scratch_mib << 20)) if self._can_size_a_tmpfs else ()
        for folder in (_SCRATCH, _SHARED_MEMORY):
            yield from ("--perms", "1777", *size, "--tmpfs", folder)
        for link in filter(Path.is_symlink, SYSTEM_FOLDERS):
            yield from ("--symlink", os.readlink(link), str(link))
        for mounts, hidden in (
            ({path: path for path in self._readable()}, self._hidden_in_the_system()),
            (
                {Path(_SITE, name): path for name, path in self.toolkit.importable.items()},
                self._hidden_in_the_packages(),
            ),
        ):
            for target, path in mounts.items():
                yield from _read_only(path, str(target))
            yield from _hide_inside(mounts, hidden)
        yield from ("--dir", _PYTHON_FOLDER)
        for name in ("python", "python3"):
            yield from ("--symlink", base_interpreter(), f"{_PYTHON_FOLDER}/{name}")
        yield from _read_only(files, _FILES)
        if socket:
            yield from _read_only(socket, _SOCKET)
        yield from ("--remount-ro", "/dev", "--remount-ro", "/")


@cache
def _help_of(bwrap: str) -> str:
    return subprocess.run([bwrap, "--help"], capture_output=True, text=True).stdout


def _hide_inside(mounts: Mapping[Path, Path], private: Sequence[Path]) -> Iterator[str]:
    """Yield the arguments that hide each private path wherever it shows. `mounts` has the sources by their targets."""
    existing = {path.resolve() for path in private if path.exists()}
    sources = {target: source.resolve() for target, source in mounts.items()}
    shown = {
        target / path.relative_to(source): path
        for target, source in sources.items()
        for path in existing
        if path.is_relative_to(source)
    }
    # What lies inside a hidden folder comes first, since nothing can be mounted there afterwards.
    for target in sorted(shown, reverse=True):
        yield from _hide(shown[target], target)


def _hide(path: Path, target: Path) -> tuple[str, ...]:
    """Return the arguments that mount an empty folder, or /dev/null, over `path`, which the bot sees at `target`."""
    if path.is_dir():
        return "--tmpfs", str(target), "--remount-ro", str(target)
    return "--ro-bind", "/dev/null", str(target)


def _read_only(source: Path, target: str) -> tuple[str, ...]:
    # Parent folders that bubblewrap makes by itself would be closed to the bot's user.
    return "--dir", os.path.dirname(target), "--ro-bind", str(source), target
