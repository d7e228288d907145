"""The bubblewrap command line that runs untrusted code in a sandbox. docs/sandbox.md says what it promises."""

import os
import secrets
import site
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from arena.hosting.sandbox.toolkit import SYSTEM_PATH, Toolkit

# These are paths inside the sandbox.
FILES = "/bot"
SCRATCH = "/tmp"
SHARED_MEMORY = "/dev/shm"
SOCKET = "/arena/bot.sock"
PYTHON_FOLDER = "/arena/bin"
PYTHON = f"{PYTHON_FOLDER}/python"

_SITE = "/arena/site"
_SYSTEM_FOLDERS = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64")
_SYSTEM_SETTINGS = ("alternatives", "ld.so.cache", "java-*", "ssl/openssl.cnf")
_OPEN_FILES = 256
# No account has these ids. Each bot gets its own, because the kernel counts processes by user.
_SPARE_USER_IDS = range(0x7000_0000, 0x7F00_0000)


@dataclass(frozen=True)
class Limits:
    memory_mib: int = 1024
    processes: int = 128
    """The most processes and threads, counted together."""
    scratch_mib: int = 64
    scratch_files: int = 10_000

    def for_a_build(self) -> "Limits":
        return replace(self, memory_mib=2 * self.memory_mib, scratch_mib=512, scratch_files=50_000)


@dataclass(frozen=True)
class Sandbox:
    bwrap: str
    toolkit: Toolkit
    private: Sequence[Path] = ()
    """Files and folders to hide, in case they lie inside a folder that bots may read."""
    limits: Limits = Limits()

    def wrap(
        self,
        command: Sequence[str],
        files: Path,
        socket: Path | None,
        cwd: str,
        env: Mapping[str, str],
        control_folder: Path,
    ) -> list[str]:
        """Return the command line that runs `command` in the sandbox.

        `control_folder` must hold the system call filter as the file `seccomp`. A line is written to its file `ready`
        once the sandbox is set up, just before the command starts.
        """
        limits = self.limits
        path = ":".join([PYTHON_FOLDER, *(f"{folder}/bin" for folder in self.toolkit.folders), SYSTEM_PATH])
        env = {
            **env,
            "PATH": path,
            "PYTHONPATH": _SITE,
            "HOME": SCRATCH,
            "TMPDIR": SCRATCH,
            "LANG": "C.UTF-8",
            # These runtimes size themselves by the whole machine unless told.
            "JAVA_TOOL_OPTIONS": f"-XX:MaxRAM={limits.memory_mib}m -XX:MaxRAMPercentage=60 -XX:ActiveProcessorCount=1",
            "GOMAXPROCS": "2",
        }
        as_root = os.geteuid() == 0
        user = secrets.choice(_SPARE_USER_IDS)
        drop_privileges = f"setpriv --reuid {user} --regid {user} --clear-groups --inh-caps -all --no-new-privs"
        return [
            *("/bin/sh", "-c", 'exec "$@" 8<"$0/seccomp" 9>>"$0/ready"', str(control_folder), self.bwrap),
            *([] if as_root else ["--unshare-user"]),
            *("--unshare-ipc", "--unshare-pid", "--unshare-net", "--unshare-uts", "--unshare-cgroup-try"),
            *("--hostname", "arena", "--new-session", "--die-with-parent", "--seccomp", "8"),
            *self._mounts(files, socket),
            *("--chdir", cwd),
            *(drop_privileges.split() if as_root else []),
            *("prlimit", f"--data={limits.memory_mib << 20}", f"--nproc={limits.processes}"),
            *([] if _can_size_a_tmpfs(self.bwrap) else [f"--fsize={limits.scratch_mib << 20}"]),
            *(f"--nofile={_OPEN_FILES}", "--core=0", "--"),
            # If the machine runs short of memory, the kernel picks a bot and not the worker.
            *("sh", "-c", 'echo 1000 >/proc/self/oom_score_adj; echo >&9; exec "$@" 9>&-', "sh"),
            *("env", "-i", *(f"{name}={value}" for name, value in env.items())),
            *command,
        ]

    def _mounts(self, files: Path, socket: Path | None) -> Iterator[str]:
        """Yield the arguments of bubblewrap that build the sandbox's file system."""
        yield from ("--proc", "/proc", "--dev", "/dev")
        # Before version 0.7, bubblewrap cannot bound a tmpfs. The watchdog and a limit on each file then do.
        size = ("--size", str(self.limits.scratch_mib << 20)) if _can_size_a_tmpfs(self.bwrap) else ()
        for folder in (SCRATCH, SHARED_MEMORY):
            yield from ("--perms", "1777", *size, "--tmpfs", folder)
        readable = [Path(sys.base_prefix).resolve(), *self.toolkit.folders]
        for system in filter(Path.exists, map(Path, _SYSTEM_FOLDERS)):
            if system.is_symlink():
                yield from ("--symlink", os.readlink(system), str(system))
            else:
                readable.insert(0, system)
        readable += [path for pattern in _SYSTEM_SETTINGS for path in Path("/etc").glob(pattern)]
        for path in readable:
            yield from _read_only(path, str(path))
        python_extras = site.getsitepackages([sys.base_prefix])
        unneeded = map(Path, ["/usr/src", "/usr/local/etc", *python_extras])
        yield from _hide_inside({path: path for path in readable}, [*unneeded, *self.private])
        for program in sorted(set(self.toolkit.withheld.values())):
            yield from _hide(program, program)
        importable = {Path(_SITE, name): path for name, path in self.toolkit.importable.items()}
        for target, path in importable.items():
            yield from _read_only(path, str(target))
        # Someone who runs commands inside the package's own folder leaves backups, records and data there.
        package = self.toolkit.importable["arena"]
        strays = [entry for entry in package.iterdir() if not _is_code(entry)]
        private = [path for path in self.private if path.resolve() != package.resolve()]
        yield from _hide_inside(importable, [*private, *strays])
        interpreter = os.path.realpath(getattr(sys, "_base_executable", sys.executable))
        yield from ("--dir", PYTHON_FOLDER)
        yield from ("--symlink", interpreter, PYTHON, "--symlink", interpreter, PYTHON + "3")
        yield from _read_only(files, FILES)
        if socket:
            yield from _read_only(socket, SOCKET)
        yield from ("--remount-ro", "/dev", "--remount-ro", "/")


@cache
def _can_size_a_tmpfs(bwrap: str) -> bool:
    return "--size" in subprocess.run([bwrap, "--help"], capture_output=True, text=True).stdout


def _is_code(entry: Path) -> bool:
    return (
        entry.suffix in (".py", ".typed")
        or entry.name in ("__pycache__", "examples")
        or (entry / "__init__.py").exists()
    )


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
