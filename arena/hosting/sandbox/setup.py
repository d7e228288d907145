"""Setting up the sandbox from the settings, and testing that it works here."""

import shutil
import sys
import tempfile
from pathlib import Path

from arena.bots import random as random_bot
from arena.hosting.bot_source import BotSource
from arena.hosting.sandbox import seccomp
from arena.hosting.sandbox.base import Limits, Sandbox
from arena.hosting.sandbox.bubblewrap import Bubblewrap
from arena.hosting.sandbox.landlock import Landlock
from arena.hosting.sandbox.toolkit import choose_toolkit
from arena.native import weights
from arena.reasons import Code, Reason
from arena.referee.link import ArenaFailedError
from arena.referee.trial_start import startup_failure
from arena.settings import Settings

_SQLITE_URL = "sqlite:///"


def sandboxes_for(settings: Settings) -> list[Sandbox]:
    """Return those that the settings allow, best first. Raises InputError if a package or a toolchain is missing."""
    toolchains = None if settings.bot_toolchains is None else _split_list(settings.bot_toolchains)
    toolkit = choose_toolkit(_split_list(settings.bot_packages), toolchains)
    # Other bots' files are unpacked in the temporary folder.
    private = [
        weights.FOLDER,
        settings.data.expanduser(),
        Path(tempfile.gettempdir()),
        *filter(None, [settings.tls_key]),
    ]
    if (url := settings.database_url or "").startswith(_SQLITE_URL):
        private += [Path(url.removeprefix(_SQLITE_URL) + suffix) for suffix in ("", "-wal", "-shm")]
    limits, bwrap = Limits(memory_mib=settings.bot_memory_mib), shutil.which(settings.bwrap) or settings.bwrap
    both = [
        Bubblewrap(bwrap=bwrap, toolkit=toolkit, private=private, limits=limits),
        Landlock(toolkit=toolkit, private=private, limits=limits),
    ]
    return [sandbox for sandbox in both if settings.sandbox in ("auto", sandbox.name)]


def choose_sandbox(settings: Settings) -> tuple[Sandbox, Reason | None]:
    """Return the first sandbox that works here. If none does, return the one that came nearest, and what to do."""
    tried = []
    for sandbox in sandboxes_for(settings):
        if (problem := sandbox_problem(sandbox)) is None:
            return sandbox, None
        tried.append((sandbox, problem))
    return next((each for each in reversed(tried) if each[1].code is Code.SANDBOX_TEST_FAILED), tried[-1])


def sandbox_problem(sandbox: Sandbox) -> Reason | None:
    """Start a real SDK bot in the sandbox. Return what is wrong and what to do about it, or None if it works."""
    if sys.platform != "linux":
        return Reason(Code.SANDBOX_NEEDS_LINUX)
    if missing := sandbox.what_is_missing():
        return missing
    if not seccomp.is_available():
        return Reason(Code.LIBSECCOMP_MISSING)
    failure = _why_no_bot_starts(sandbox)
    return Reason(Code.SANDBOX_TEST_FAILED, sandbox=sandbox.name, output=failure) if failure else None


def require_that_bots_can_start(sandbox: Sandbox | None) -> None:
    """Raise ArenaFailedError unless a sound bot starts here. Call it before a bot is blamed for not starting."""
    if failure := _why_no_bot_starts(sandbox):
        raise ArenaFailedError(Reason(Code.NO_BOT_CAN_START, output=failure))


def _why_no_bot_starts(sandbox: Sandbox | None) -> str | None:
    """Start a copy of a house bot as if it were an upload. Return the last line about its failure, or None."""
    source = b"import grpc\n" + Path(random_bot.__file__).read_bytes()  # Bots without the SDK need that.
    with BotSource("test", files={"bot.py": source}).unpacked(sandbox) as bot:
        try:
            failure = startup_failure(bot)
        except ArenaFailedError as error:
            failure = str(error)
    return failure and failure.splitlines()[-1]


def _split_list(setting: str) -> list[str]:
    """Split a setting at its commas. "none" stands for an empty list."""
    return [word for word in map(str.strip, setting.split(",")) if word not in ("", "none")]
