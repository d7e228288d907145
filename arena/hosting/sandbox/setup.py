"""Setting up the sandbox from the settings, and testing that it works here."""

import shutil
import sys
from pathlib import Path

from arena.bots import random as random_bot
from arena.hosting.bot_source import BotSource
from arena.hosting.sandbox.bubblewrap import Limits, Sandbox
from arena.hosting.sandbox.seccomp import seccomp_program
from arena.hosting.sandbox.toolkit import choose_toolkit
from arena.referee.link import ArenaFailedError, startup_failure
from arena.settings import Settings


def sandbox_from(settings: Settings) -> Sandbox:
    """Raises InputError if the settings name a package or toolchain that is missing."""
    toolchains = None if settings.bot_toolchains is None else _words(settings.bot_toolchains)
    toolkit = choose_toolkit(_words(settings.bot_packages), toolchains)
    private = [settings.data.expanduser(), *filter(None, [settings.tls_key])]
    return Sandbox(shutil.which(settings.bwrap) or settings.bwrap, toolkit, private, Limits(settings.bot_memory_mib))


def sandbox_problem(sandbox: Sandbox) -> str | None:
    """Starts a real SDK bot in it. Returns what is wrong and what to do, or None if it works."""
    if sys.platform != "linux":
        return "run a worker on a Linux machine with bubblewrap, since the sandbox needs Linux."
    if not shutil.which(sandbox.bwrap):
        return "install bubblewrap (on Debian and Ubuntu: apt install bubblewrap) and restart the worker."
    try:
        seccomp_program()
    except OSError:
        return "install libseccomp (on Debian and Ubuntu: apt install libseccomp2) and restart the worker."
    with BotSource("test", files={"bot.py": Path(random_bot.__file__).read_bytes()}).unpacked(sandbox) as bot:
        try:
            failure = startup_failure(bot)
        except ArenaFailedError as error:
            failure = str(error)
    if failure is None:
        return None
    last_line = failure.splitlines()[-1]
    return f"see docs/sandbox.md in the arena's source, as bubblewrap failed its test: {last_line}"


def _words(setting: str) -> list[str]:
    return [word for word in map(str.strip, setting.split(",")) if word not in ("", "none")]
