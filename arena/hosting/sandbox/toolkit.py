"""The Python packages and toolchains that the organiser lets bots use."""

import os
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

import arena
from arena.errors import InputError

SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"

_SDK_NEEDS = ("grpcio", "protobuf")
_TOOLCHAINS = {
    "gcc": ("gcc", "g++", "cc", "c++"),
    "clang": ("clang", "clang++"),
    "go": ("go",),
    "java": ("java", "javac"),
    "node": ("node",),
    "rust": ("rustc", "cargo"),
}


@dataclass(frozen=True)
class Toolkit:
    packages: list[str]
    """The name and version of each Python package, as shown to authors."""
    toolchains: list[str]
    """The commands of the toolchains, as shown to authors."""
    importable: dict[str, Path]
    """The files and folders to mount in the bots' site-packages, by their names there."""
    folders: list[Path]
    """The toolchains outside /usr, each with its commands in `bin`."""
    withheld: dict[str, Path]
    """The programs of the system's toolchains that were not chosen, by their commands. The sandbox hides them."""


def choose_toolkit(packages: Sequence[str], toolchains: Sequence[str] | None) -> Toolkit:
    """Find the packages and toolchains on the system. Raises InputError if one is not installed.

    `toolchains` holds names or folders, and None stands for all the known toolchains that are installed.
    """
    importable = {"arena": Path(arena.__file__).parent}
    for name in (*_SDK_NEEDS, *packages):
        _add_package(name, importable, set())
    installed = {
        name: {
            command: Path(found).resolve() for command in commands if (found := shutil.which(command, path=SYSTEM_PATH))
        }
        for name, commands in _TOOLCHAINS.items()
    }
    chosen = [name for name in installed if installed[name]] if toolchains is None else toolchains
    folders, commands = [], set()
    # rustup keeps Rust in the user's home. Its own commands only pass on to those of a toolchain there.
    wants_rust = toolchains is None or "rust" in toolchains
    from_rustup = [entry for entry in chosen if os.path.isabs(entry) and Path(entry, "bin/rustup").exists()]
    rustup = f"{from_rustup[0]}/bin/rustup" if from_rustup else shutil.which("rustup") if wants_rust else None
    if rustup and (rust := _default_rust(rustup)):
        folders.append(rust)
        commands |= set(_TOOLCHAINS["rust"])
        chosen = [entry for entry in chosen if entry not in ("rust", *from_rustup)]
    for entry in chosen:
        if installed.get(entry):
            commands |= installed[entry].keys()
        elif os.path.isabs(entry) and Path(entry, "bin").is_dir() and entry not in from_rustup:
            folders.append(Path(entry).resolve())
            commands |= {program.name for program in Path(entry, "bin").iterdir()}
        else:
            raise InputError(
                f"bad setting ARENA_BOT_TOOLCHAINS: {entry} is not installed. "
                f"Give names from {', '.join(_TOOLCHAINS)}, or the full path of a folder with a bin folder."
            )
    programs = {command: path for toolchain in installed.values() for command, path in toolchain.items()}
    linker = ["cc"] if "rustc" in commands else []
    needed = {programs.get(command) for command in (*commands, *linker)}
    return Toolkit(
        packages=[f"{name} {metadata.version(name)}" for name in (*_SDK_NEEDS, *packages)],
        toolchains=sorted(commands),
        importable=importable,
        folders=folders,
        withheld={command: path for command, path in programs.items() if path not in needed},
    )


def _default_rust(rustup: str) -> Path | None:
    """Return the folder of rustup's default toolchain, or None if it has none."""
    # In another folder, a project's own choice of toolchain would count, and might be downloaded.
    env = os.environ | {"RUSTUP_AUTO_INSTALL": "0"}
    found = subprocess.run([rustup, "which", "rustc"], cwd="/", env=env, capture_output=True, text=True)
    return Path(found.stdout.strip()).resolve().parents[1] if found.returncode == 0 else None


def _add_package(name: str, importable: dict[str, Path], seen: set[str]) -> None:
    """Add the top-level files and folders of a package, and of all that it requires, to `importable`."""
    try:
        distribution = metadata.distribution(name)
    except metadata.PackageNotFoundError:
        raise InputError(f"bad setting ARENA_BOT_PACKAGES: {name} is not installed beside the arena") from None
    seen.add(name)
    # The bytecode of single-file modules lies in a folder that all packages share.
    top_level = {str(file) if file.parts[0] == "__pycache__" else file.parts[0] for file in distribution.files or ()}
    for top in top_level - {".."}:
        if (path := Path(str(distribution.locate_file(top)))).exists():
            importable[top] = path
    for needed in map(Requirement, distribution.requires or ()):
        if needed.name not in seen and (needed.marker is None or needed.marker.evaluate({"extra": ""})):
            _add_package(needed.name, importable, seen)
