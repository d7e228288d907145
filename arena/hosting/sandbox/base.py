"""What both sandboxes share: their limits, what a program may read, and its environment."""

import os
import site
import sys
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar, NamedTuple

from arena.hosting.sandbox.toolkit import SYSTEM_PATH, Toolkit
from arena.reasons import Reason

SYSTEM_FOLDERS = tuple(map(Path, ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64")))
OPEN_FILES = 256

_SYSTEM_SETTINGS = ("alternatives", "ld.so.cache", "java-*", "ssl/openssl.cnf", "python3*/sitecustomize.py")


@dataclass(frozen=True)
class Limits:
    memory_mib: int = 1024
    processes: int = 128
    """The most processes and threads, counted together."""
    scratch_mib: int = 64
    scratch_files: int = 10_000

    def for_a_build(self) -> "Limits":
        return replace(self, memory_mib=2 * self.memory_mib, scratch_mib=512, scratch_files=50_000)


class Program(NamedTuple):
    """A bot or a build that is to be confined."""

    command: Sequence[str]
    files: Path
    starts_in_files: bool
    env: Mapping[str, str]
    socket: Path | None
    folder: Path
    """A private folder for this one run. A line is written to its file `ready` just before the command starts."""
    fixed_sigchld: bool
    """Whether it must be kept from ignoring SIGCHLD: see seccomp.py."""


class ScratchUse(NamedTuple):
    files: int
    size: int
    """In bytes."""


@dataclass(frozen=True, kw_only=True)
class Sandbox(ABC):
    name: ClassVar[str]

    toolkit: Toolkit
    private: Sequence[Path] = ()
    """Files and folders to hide, in case they lie inside a folder that bots may read."""
    limits: Limits = Limits()

    @abstractmethod
    def what_is_missing(self) -> Reason | None:
        """Return what to install, if this sandbox cannot even be tried here."""

    @abstractmethod
    def path_of(self, files: Path) -> str:
        """Return the path at which a program sees its own files."""

    @abstractmethod
    def wrap(self, program: Program) -> list[str]:
        """Return the command line that runs the program in the sandbox."""

    @abstractmethod
    def scratch_use(self, folder: Path, pids: Sequence[int]) -> list[ScratchUse]:
        """Measure the scratch folder and the shared memory of the run in this folder, which has these processes."""

    def _readable(self) -> list[Path]:
        """Return the system's files and folders that a program may read. Its Python packages are in the toolkit."""
        system = [folder for folder in SYSTEM_FOLDERS if folder.exists() and not folder.is_symlink()]
        settings = [path for pattern in _SYSTEM_SETTINGS for path in Path("/etc").glob(pattern)]
        return [*system, Path(sys.base_prefix).resolve(), *self.toolkit.folders, *settings]

    def _hidden_in_the_system(self) -> list[Path]:
        unneeded = map(Path, ["/usr/src", "/usr/local/etc", *site.getsitepackages([sys.base_prefix])])
        return [*unneeded, *self.private, *self.toolkit.withheld.values()]

    def _hidden_in_the_packages(self) -> list[Path]:
        # Someone who runs commands inside the package's own folder leaves backups, records and data there.
        package = self.toolkit.importable["arena"]
        strays = [entry for entry in package.iterdir() if not _is_code(entry)]
        return [*(path for path in self.private if path.resolve() != package.resolve()), *strays]

    def _environment(self, python_folder: str, packages: str, scratch: str) -> dict[str, str]:
        # The JVM and Go size themselves by the whole machine unless told.
        java = f"-XX:MaxRAM={self.limits.memory_mib}m -XX:MaxRAMPercentage=60 -XX:ActiveProcessorCount=1"
        return {
            "PATH": ":".join([python_folder, *(f"{folder}/bin" for folder in self.toolkit.folders), SYSTEM_PATH]),
            "PYTHONPATH": packages,
            "HOME": scratch,
            "TMPDIR": scratch,
            "LANG": "C.UTF-8",
            "JAVA_TOOL_OPTIONS": f'{java} -XX:-UsePerfData "-Djava.io.tmpdir={scratch}"',
            "GOMAXPROCS": "2",
        }


def base_interpreter() -> str:
    """Return the Python that a virtual environment was made from, which has none of the arena's other packages."""
    return os.path.realpath(getattr(sys, "_base_executable", sys.executable))


def _is_code(entry: Path) -> bool:
    return (
        entry.suffix in (".py", ".typed")
        or entry.name in ("__pycache__", "examples")
        or (entry / "__init__.py").exists()
    )
