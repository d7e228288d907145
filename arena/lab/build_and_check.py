"""Building local bots and making sure that they can start, before anything is played or stored."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path

from arena.errors import InputError
from arena.hosting.bot_source import BotSource
from arena.hosting.build import BuildError, build
from arena.hosting.bundle import Files
from arena.hosting.hosted_bot import HostedBot
from arena.referee.trial_start import startup_failure


def build_and_check(sources: Sequence[BotSource], *, for_workers: bool = False) -> list[BotSource]:
    """Build the bots, check that each one starts, and return them with their built files. Raises InputError.

    Workers get only the files that are stored, so with `for_workers` a bot must start from a copy of those.
    """
    built: dict[Path | None, Files] = {None: {}}
    for source in sources:
        if source.path not in built:
            try:
                built[source.path] = build(source.files, None).files
            except BuildError as error:
                raise InputError(f"{source.path} cannot be built: {error}") from None
            _check_start(replace(source, built=built[source.path]), for_workers)
    return [replace(source, built=built[source.path]) for source in sources]


def _check_start(source: BotSource, for_workers: bool) -> None:
    copy_failure = None
    if for_workers and source.is_python_file:
        copy_failure = _try_start(source.unpacked())
        if not copy_failure:
            return
    # The original is tried even if the copy failed, since its error has the author's own paths.
    if failure := _try_start(source.in_place()):
        raise InputError(f"{source.path} cannot start: {failure}")
    if copy_failure:
        raise InputError(
            f"{source.path} needs files beside it, but a tournament stores that one file. "
            f"Give a folder with a bot.toml instead. Without them, {copy_failure}"
        )


def _try_start(hosted: AbstractContextManager[HostedBot]) -> str | None:
    """Return why the bot does not start, or None if it does."""
    with hosted as bot:
        return startup_failure(bot)
