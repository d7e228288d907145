"""Bringing a Python bot, in this process, to one decision of a recorded game."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import NamedTuple

from arena.errors import InputError
from arena.game.engine import View
from arena.game.records import Record
from arena.game.replay import game_before, replay_positions
from arena.hosting.bot_source import BotSource
from arena.hosting.manifest import manifest_of
from arena.sdk.bot import Bot, new_instance, take_note
from arena.sdk.loader import load_bot


class Rehearsal(NamedTuple):
    bot: Bot
    view: View
    differences: list[str]
    """Where the bot did not repeat the record on the way."""


def runs_in_process(source: BotSource) -> bool:
    if source.house_name or source.is_python_file:
        return True
    return bool(source.path and source.path.is_dir() and manifest_of(source.files).sdk_file)


def load_here(source: BotSource) -> type[Bot]:
    """From the author's own files, so that an editor's breakpoints hold. A folder becomes the working directory."""
    if not runs_in_process(source):
        raise InputError(
            f"{source.path} is not a Python file, or an unpacked folder whose bot.toml runs one, so it cannot run in "
            "this process. `arena replay` shows the position."
        )
    if source.path is None or source.is_python_file:
        return load_bot(str(source.path or f"arena.bots.{source.house_name}"))
    # A folder around everything is left out of a bot's files, so the file may lie deeper.
    name = manifest_of(source.files).sdk_file or ""
    found = (path for path in source.path.absolute().rglob("*.py") if path.as_posix().endswith(f"/{name}"))
    file = min(found, key=lambda path: len(path.parts), default=None)
    if file is None:
        raise InputError(f"{source.path} has no {name}: if its build makes that file, run the build there first")
    os.chdir(file.parents[name.count("/")])
    return load_bot(str(file))


def rehearse(bot_class: type[Bot], record: Record, move: int, time_left: float | None) -> Rehearsal:
    """An instance with the game's seed that has had the seat's earlier decisions, and the view that is next."""
    position = game_before(record, move)
    seat = position.to_move
    bot = new_instance(bot_class, record.seeds[seat] if record.seeds else 0)
    differences = []
    for index, (played, game) in enumerate(zip(record.moves[:move], replay_positions(record), strict=False)):
        if game.to_move == seat:
            try:
                with _undisturbed():
                    chosen = str(bot.choose(game.view(seat, time_left)))
            except Exception as error:
                differences.append(f"at move {index} it raises {type(error).__name__}")
            else:
                if sorted(chosen.lower().split()) != sorted(played.lower().split()):
                    differences.append(f'at move {index} it chooses "{chosen}", and the record has "{played}"')
            take_note(bot)
    return Rehearsal(bot, position.view(seat, time_left), differences)


@contextmanager
def _undisturbed() -> Iterator[None]:
    """The author wants to stop at, and read the output of, one decision."""
    hook, sys.breakpointhook = sys.breakpointhook, lambda *_, **__: None
    try:
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            yield
    finally:
        sys.breakpointhook = hook
