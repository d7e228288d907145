"""Telling an author what to do about the failures that ordinary bots meet, from what the bot or its build printed.

Each function returns a clause to put in brackets after the failure, or None if it has nothing to say.
"""

import os
import re
from pathlib import Path

from arena.hosting.launch import RunLocation
from arena.hosting.sandbox.base import Sandbox
from arena.reasons import Code, Reason
from arena.text import quote

_MISSING_MODULE = re.compile(r"ModuleNotFoundError: No module named '([^'.\n]+)")
_MISSING_FILE = re.compile(r"No such file or directory: '([^'\n]+)'|FileNotFoundError: (\S+) not found")
_MISSING_COMMAND = re.compile(r"(?:^|: )([\w+.-]+): (?:command )?not found$", re.MULTILINE)
_WRITE_REFUSED = re.compile(r"\[Errno 13\]|EACCES|\(Permission denied\)|os error 13")
_OWN_FOLDER_BY_PATH = re.compile(r"(?<![\w./-])/bot\b")
_NO_MORE_PROCESSES = re.compile(r"Resource temporarily unavailable|can't start new thread")
_OUT_OF_MEMORY = re.compile(r"MemoryError|bad_alloc|[Oo]ut of memory|Cannot allocate memory|memory allocation of")


def advice_on_running(how: Reason, output: str, location: RunLocation) -> Reason | None:
    """Advise on a bot that failed in `location`, given how it failed and the end of its output."""
    trouble = f"{how}\n{output}"
    if location.original_file and (advice := advice_on_neighbours(trouble, location.original_file)):
        return advice
    if _MISSING_MODULE.search(trouble) and location.files and (location.files / "requirements.txt").is_file():
        if location.sandbox is None:
            return Reason(Code.REQUIREMENTS_NOT_INSTALLED_HERE)
        return Reason(Code.REQUIREMENTS_NOT_INSTALLED, packages=", ".join(location.sandbox.toolkit.packages))
    if location.sandbox is None:
        return None
    if _MISSING_MODULE.search(trouble):
        return Reason(Code.PACKAGES_ON_OFFER, packages=", ".join(location.sandbox.toolkit.packages))
    if location.files_path != "/bot" and _OWN_FOLDER_BY_PATH.search(trouble):
        return Reason(Code.NO_FIXED_FOLDER)
    if "Read-only file system" in trouble or _WRITE_REFUSED.search(trouble):
        return Reason(Code.WRITE_TO_SCRATCH, folder="$TMPDIR")
    if how.code is Code.OUT_OF_MEMORY or _OUT_OF_MEMORY.search(trouble):
        return Reason(Code.LOWER_MAX_GAMES, mib=location.sandbox.limits.memory_mib)
    if _NO_MORE_PROCESSES.search(trouble):
        return Reason(Code.PROCESSES_ON_OFFER, processes=location.sandbox.limits.processes)
    return advice_on_commands(trouble, location.sandbox)


def advice_on_neighbours(trouble: str, file: Path) -> Reason | None:
    """Advise on a bot that was given as one Python file, and that missed a file or module that lies beside it."""
    modules = [name for module in _MISSING_MODULE.findall(trouble) for name in (f"{module}.py", module)]
    # The bot may have made an absolute path from its own, which then leads into a copy of its folder.
    paths = [Path(name).parts for found in _MISSING_FILE.findall(trouble) for name in found if name]
    endings = [os.path.join(*parts[first:]) for parts in paths for first in range(len(parts)) if parts[first] != "/"]
    for name in (*modules, *endings):
        if os.path.exists(file.parent / name):
            return Reason(Code.GIVE_THE_FOLDER, name=quote(name), file=file.name)
    return None


def advice_on_commands(trouble: str, sandbox: Sandbox) -> Reason | None:
    """Advise on a command that the sandbox does not have, or withholds."""
    if _MISSING_COMMAND.search(trouble) or any(f"{name}: Permission" in trouble for name in sandbox.toolkit.withheld):
        return Reason(Code.TOOLCHAINS_ON_OFFER, toolchains=", ".join(["python", *sandbox.toolkit.toolchains]))
    if re.search(r"/tmp/.*Permission denied", trouble):
        return Reason(Code.WRITE_TO_SCRATCH, folder="$TMPDIR")
    return None
