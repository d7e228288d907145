"""The real sandboxes."""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass, fields, replace
from functools import cache
from pathlib import Path

import pytest

import arena
from arena.hosting import cgroup
from arena.hosting.bot_source import BotSource
from arena.hosting.sandbox import seccomp
from arena.hosting.sandbox.landlock import Landlock
from arena.hosting.sandbox.setup import choose_sandbox
from arena.settings import Settings
from tests.support.bots import bot_text

ORDINARY_USER = 54321
LANDLOCK_OF_LINUX = {"6.1": 2, "6.8": 4, "today": Landlock.newest_abi}
# It loads the filter in the file that is named first, and runs the rest.
_UNDER_A_FILTER = """
import ctypes, os, struct, sys
code, prctl = open(sys.argv[1], "rb").read(), ctypes.CDLL(None).prctl
program = struct.pack("HP", len(code) // 8, ctypes.addressof(held := ctypes.create_string_buffer(code)))
assert prctl(38, 1, 0, 0, 0) == prctl(22, 2, program, 0, 0) == 0
os.execv(sys.argv[2], sys.argv[2:])
"""


@cache
def working(kind):
    sandbox, problem = choose_sandbox(Settings(sandbox=kind))
    if problem:
        pytest.skip(f"there is no sandbox: {problem}")
    return sandbox


@pytest.fixture(scope="session")
def sandbox():
    return working("auto")


@pytest.fixture(scope="session")
def bubblewrap():
    return working("bubblewrap")


@dataclass(frozen=True, kw_only=True)
class LandlockWithoutNamespaces(Landlock):
    """It starts where user namespaces are forbidden, as in a container."""

    def wrap(self, program):
        with seccomp._Filter(otherwise=seccomp._ALLOW) as rules:
            rules.add(seccomp._MISSING, "unshare clone3")
            rules.add(
                seccomp._MISSING, "clone", seccomp._is(0, seccomp._NEW_USER_NAMESPACE, seccomp._NEW_USER_NAMESPACE)
            )
            (program.folder / "container").write_bytes(rules.compiled())
        under_it = [sys.executable, "-I", "-S", "-c", _UNDER_A_FILTER, str(program.folder / "container")]
        return [*under_it, *super().wrap(program)]


def landlock_of(linux):
    sandbox = working("landlock")
    as_it_is = LandlockWithoutNamespaces(**{field.name: getattr(sandbox, field.name) for field in fields(sandbox)})
    return replace(as_it_is, newest_abi=LANDLOCK_OF_LINUX[linux])


@cache
def _others_can_run_the_arena():
    try:
        trial = [sys.executable, "-c", f"open({arena.__file__!r})"]
        return subprocess.run(trial, user=ORDINARY_USER, cwd="/", capture_output=True).returncode == 0
    except PermissionError:
        return False


@contextmanager
def as_an_ordinary_user(monkeypatch):
    """Root gives up its rights, unless Python or the clone lies in its home. New temporary files are that user's."""
    if os.geteuid() != 0 or not _others_can_run_the_arena():
        yield
        return
    os.chown(home := tempfile.mkdtemp(prefix=""), ORDINARY_USER, ORDINARY_USER)
    monkeypatch.setattr(tempfile, "tempdir", home)
    monkeypatch.setattr(cgroup, "usable_parent", lambda: None)
    monkeypatch.setenv("PATH", os.defpath)
    os.setresgid(ORDINARY_USER, ORDINARY_USER, 0)
    os.setresuid(ORDINARY_USER, ORDINARY_USER, 0)
    try:
        yield
    finally:
        os.setresuid(0, 0, 0)
        os.setresgid(0, 0, 0)
        shutil.rmtree(home)


@pytest.fixture(params=["bubblewrap", *(f"landlock-{linux}" for linux in LANDLOCK_OF_LINUX)])
def each_sandbox(request, monkeypatch):
    if request.param == "bubblewrap":
        yield working("bubblewrap")
        return
    sandbox = landlock_of(request.param.removeprefix("landlock-"))
    with as_an_ordinary_user(monkeypatch):
        reachable = [folder for folder in sandbox.toolkit.folders if os.access(folder, os.R_OK)]
        private = [path for path in sandbox.private if os.access(path.parent, os.X_OK)]
        yield replace(sandbox, toolkit=replace(sandbox.toolkit, folders=reachable), private=private)


@pytest.fixture
def outside(each_sandbox):
    """A folder of the user who runs the arena."""
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


def python_source(on_choose="", on_import="", name="tester"):
    return BotSource(name, files={"bot.py": bot_text(on_choose, on_import).encode()})
