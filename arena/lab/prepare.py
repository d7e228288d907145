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
from arena.referee.link import startup_failure


def prepared(sources: Sequence[BotSource], *, for_workers: bool = False) -> list[BotSource]:
    """The same bots, built. Workers get only what is stored, so for them a copy must start."""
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
    in_a_copy = None
    if for_workers and source.is_python_file and not (in_a_copy := _failure(source.unpacked())):
        return
    # Tried at home even if the copy failed, since this message has the author's own paths.
    if in_place := _failure(source.in_place()):
        raise InputError(f"{source.path} cannot start: {in_place}")
    if in_a_copy:
        raise InputError(
            f"{source.path} needs files beside it, but a tournament stores that one file. "
            f"Give a folder with a bot.toml instead. Without them, {in_a_copy}"
        )


def _failure(hosted: AbstractContextManager[HostedBot]) -> str | None:
    with hosted as bot:
        return startup_failure(bot)
