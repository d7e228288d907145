"""Setting up the sandbox from the settings, and testing that it works here."""

import shutil
import sys
from pathlib import Path

from arena.bots import random as random_bot
from arena.hosting.bot_source import BotSource
from arena.hosting.sandbox.bubblewrap import Limits, Sandbox
from arena.hosting.sandbox.seccomp import seccomp_program
from arena.hosting.sandbox.toolkit import choose_toolkit
from arena.reasons import Code, Reason
from arena.referee.link import ArenaFailedError, startup_failure
from arena.settings import Settings


def sandbox_from(settings: Settings) -> Sandbox:
    """Return the sandbox that the settings describe. Raises InputError if a package or toolchain is missing."""
    toolchains = None if settings.bot_toolchains is None else _split_list(settings.bot_toolchains)
    toolkit = choose_toolkit(_split_list(settings.bot_packages), toolchains)
    private = [settings.data.expanduser(), *filter(None, [settings.tls_key])]
    return Sandbox(
        bwrap=shutil.which(settings.bwrap) or settings.bwrap,
        toolkit=toolkit,
        private=private,
        limits=Limits(memory_mib=settings.bot_memory_mib),
    )


def sandbox_problem(sandbox: Sandbox) -> Reason | None:
    """Start a real SDK bot in the sandbox. Return what is wrong and what to do about it, or None if it works."""
    if sys.platform != "linux":
        return Reason(Code.SANDBOX_NEEDS_LINUX)
    if not shutil.which(sandbox.bwrap):
        return Reason(Code.BUBBLEWRAP_MISSING)
    try:
        seccomp_program()
    except OSError:
        return Reason(Code.LIBSECCOMP_MISSING)
    with BotSource("test", files={"bot.py": Path(random_bot.__file__).read_bytes()}).unpacked(sandbox) as bot:
        try:
            failure = startup_failure(bot)
        except ArenaFailedError as error:
            failure = str(error)
    if failure is None:
        return None
    return Reason(Code.SANDBOX_TEST_FAILED, output=failure.splitlines()[-1])


def _split_list(setting: str) -> list[str]:
    """Split a setting at its commas. "none" stands for an empty list."""
    return [word for word in map(str.strip, setting.split(",")) if word not in ("", "none")]
