"""The sandbox on Landlock and seccomp, which needs no root, package or namespace. supervisor.py sets it up."""

import ctypes
import errno
import marshal
import os
import stat
import sys
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from arena.hosting.sandbox import seccomp, supervisor
from arena.hosting.sandbox.base import OPEN_FILES, Program, Sandbox, ScratchUse, base_interpreter
from arena.hosting.sandbox.supervisor import EXECUTE, LIST, READ, WRITE
from arena.reasons import Code, Reason

OLDEST_ABI = 2
"""That of Linux 5.19 to 6.1. Before it, Landlock lets no program move a file from one folder to another."""

_CREATE_RULESET, _ASK_FOR_THE_VERSION = 444, 1
_ABOUT_THE_MACHINE = (
    "/dev/zero",
    "/dev/random",
    "/dev/urandom",
    "/proc/cpuinfo",
    "/proc/meminfo",
    "/sys/devices/system/cpu",
)
# The rest of /proc/self also tells of other processes, such as the paths of their sockets.
_ABOUT_ITSELF = tuple(f"/proc/self/{name}" for name in ("maps", "stat", "statm"))
# A deleted file that is only mapped cannot be measured. Some libraries load their native code like that.
_MOST_UNMEASURED_FILES = 4


@cache
def kernel_abi() -> int:
    """Return the version of this kernel's Landlock, or 0 if it has none."""
    return max(int(ctypes.CDLL(None).syscall(_CREATE_RULESET, None, 0, _ASK_FOR_THE_VERSION)), 0)


@dataclass(frozen=True, kw_only=True)
class Landlock(Sandbox):
    name = "landlock"

    newest_abi: int = 6
    """What the kernel offers beyond this version is not used."""

    @property
    def abi(self) -> int:
        return min(kernel_abi(), self.newest_abi)

    def what_is_missing(self) -> Reason | None:
        return None if self.abi >= OLDEST_ABI else Reason(Code.LANDLOCK_MISSING)

    def path_of(self, files: Path) -> str:
        return str(files)

    def wrap(self, program: Program) -> list[str]:
        folder, limits = program.folder.resolve(), self.limits
        scratch, shared_memory, python = folder / "tmp", folder / "shm", folder / "python"
        for each in (scratch, shared_memory):
            each.mkdir()
        self._link_python(python)
        _forget_what_was_read(program.files)
        env = {**program.env, **self._environment(f"{python}/bin", f"{python}/site", str(scratch))}
        if program.socket:
            env["ARENA_ADDRESS"] = f"unix:{program.socket}"
        own = [(str(python), READ | LIST), (str(program.files), READ | LIST | EXECUTE)]
        plan = supervisor.Plan(
            abi=self.abi,
            grants=[*self._grants, *own],
            scratch=str(scratch),
            shared_memory=str(shared_memory),
            socket=str(program.socket.resolve()) if program.socket else "",
            ready=str(folder / "ready"),
            cwd=str(program.files if program.starts_in_files else scratch),
            env=env,
            rlimits={"DATA": limits.memory_mib << 20, "FSIZE": limits.scratch_mib << 20, "NOFILE": OPEN_FILES},
            processes=limits.processes,
            filter=seccomp.filter_for_landlock(program.fixed_sigchld),
            calls=seccomp.numbers_of_the_supervisors_calls(),
        )
        (folder / "plan").write_bytes(marshal.dumps(vars(plan)))
        return [sys.executable, "-I", "-S", supervisor.__file__, str(folder / "plan"), *program.command]

    def scratch_use(self, folder: Path, pids: Sequence[int]) -> list[ScratchUse]:
        scratch, most = str(folder.resolve() / "tmp"), self.limits.scratch_files
        sizes = _sizes_inside(scratch, most)
        still_open = {inode: size for pid in pids for inode, size in _deleted_but_open(pid)}
        unmeasured = {inode for pid in pids for inode in _deleted_but_mapped(pid, scratch)} - still_open.keys()
        sizes += [*still_open.values(), *[self.limits.scratch_mib << 20] * (len(unmeasured) - _MOST_UNMEASURED_FILES)]
        return [ScratchUse(len(each), sum(each)) for each in (sizes, _sizes_inside(str(folder / "shm"), most))]

    @cached_property
    def _grants(self) -> list[tuple[str, int]]:
        """The rights that every program gets, by path."""
        grants = [(path, READ | LIST) for path in (*_ABOUT_THE_MACHINE, *_ABOUT_ITSELF)]
        grants.append(("/dev/null", READ | WRITE))
        for readable, hidden in (
            (self._readable(), self._hidden_in_the_system()),
            (list(self.toolkit.importable.values()), self._hidden_in_the_packages()),
        ):
            hidden_paths = {path.resolve() for path in hidden}
            for path in readable:
                grants += _grants_around(path.resolve(), hidden_paths)
        return grants

    def _link_python(self, folder: Path) -> None:
        """Make a virtual environment that has only the chosen packages."""
        interpreter = Path(base_interpreter())
        links = {f"site/{name}": path for name, path in self.toolkit.importable.items()}
        for name, target in {"bin/python": interpreter, "bin/python3": interpreter, **links}.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).symlink_to(target)
        (folder / "pyvenv.cfg").write_text(f"home = {interpreter.parent}\ninclude-system-site-packages = false\n")


def _grants_around(path: Path, hidden: Collection[Path]) -> Iterator[tuple[str, int]]:
    """Landlock cannot take a right back, so a folder with anything hidden in it is granted entry by entry."""
    inside = [each for each in hidden if each.is_relative_to(path)]
    if not inside:
        yield str(path), READ | LIST | EXECUTE
    elif path not in inside:
        yield str(path), LIST  # Python finds no module in a folder that it cannot list.
        with suppress(PermissionError, FileNotFoundError, NotADirectoryError):
            for entry in path.iterdir():
                if not entry.is_symlink():
                    yield from _grants_around(entry, inside)


def _forget_what_was_read(files: Path) -> None:
    """By reading some of its own files and not others, a bot could leave a message in their access times."""
    for folder, _, names in os.walk(files, topdown=False):
        for path in (*(os.path.join(folder, name) for name in names), folder):
            changed = os.stat(path).st_mtime_ns
            os.utime(path, ns=(changed, changed))


def _sizes_inside(folder: str, most: int) -> list[int]:
    """Return the size of each entry, but stop soon after `most`. A tree too deep to follow counts as too many."""
    sizes, folders = list[int](), [folder]
    while folders and len(sizes) <= most:
        try:
            with os.scandir(folders.pop()) as entries:
                for entry in entries:
                    with suppress(FileNotFoundError):
                        is_a_folder = entry.is_dir(follow_symlinks=False)
                        sizes.append(0 if is_a_folder else entry.stat(follow_symlinks=False).st_blocks * 512)
                        folders += [entry.path] if is_a_folder else []
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError as error:
            if error.errno != errno.ENAMETOOLONG:
                raise
            return [0] * (most + 1)
    return sizes


def _deleted_but_open(pid: int) -> Iterator[tuple[int, int]]:
    """Yield the inode and the size of each such file."""
    with suppress(OSError):
        for link in (f"/proc/{pid}/fd/{number}" for number in os.listdir(f"/proc/{pid}/fd")):
            with suppress(OSError):
                if stat.S_ISREG((found := os.stat(link)).st_mode) and found.st_nlink == 0:
                    yield found.st_ino, found.st_blocks * 512


def _deleted_but_mapped(pid: int, scratch: str) -> set[int]:
    with suppress(OSError):
        if b" (deleted)\n" in (maps := Path(f"/proc/{pid}/maps").read_bytes()):
            own = os.fsencode(f" {scratch}/")
            return {int(line.split()[4]) for line in maps.split(b"\n") if own in line and line.endswith(b" (deleted)")}
    return set()
