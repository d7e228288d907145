"""Finding the Bot class in an author's file."""

import importlib
import importlib.util
import os
import sys
import traceback
from importlib.machinery import SourceFileLoader
from types import MethodType, ModuleType

from arena.errors import InputError
from arena.sdk.bot import Bot, takes_batches

_ARENA_FOLDER = os.path.dirname(os.path.dirname(__file__)) + os.sep


class BotLoadError(InputError):
    """A file that holds no usable bot."""


def load_bot(source: str) -> type[Bot]:
    """Return the Bot class in `source`, the path of a .py file or the name of a module. Raises BotLoadError."""
    try:
        module = _run_file(source) if source.lower().endswith(".py") else importlib.import_module(source)
    except Exception as error:
        raise BotLoadError(authors_traceback(error)) from None
    return _find_bot_class(module, os.path.basename(source))


def authors_traceback(error: BaseException) -> str:
    """Format a traceback for a bot's author, without the frames of the arena and of the import machinery."""
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith((_ARENA_FOLDER, "<frozen"))]
    return "".join(report.format()).rstrip()


def _run_file(path: str) -> ModuleType:
    # The module is not named after the file, or a bot called random.py would replace the standard module.
    loader = SourceFileLoader("arena_bot", path)
    spec = importlib.util.spec_from_file_location(loader.name, path, loader=loader)
    assert spec is not None
    module = sys.modules[loader.name] = importlib.util.module_from_spec(spec)
    sys.path.insert(0, os.path.dirname(os.path.abspath(path)))
    sys.dont_write_bytecode = True
    loader.exec_module(module)
    return module


def _find_bot_class(module: ModuleType, name: str) -> type[Bot]:
    """Return the module's one Bot class, after checking that it can play. `name` is the file's name, for errors."""
    classes = (value for value in vars(module).values() if isinstance(value, type))
    bots = [bot for bot in dict.fromkeys(classes) if issubclass(bot, Bot) and bot is not Bot]
    # A class that the module defines is preferred to one that it imports, and a subclass to its base.
    bots = [bot for bot in bots if bot.__module__ == module.__name__] or bots
    bots = [bot for bot in bots if not any(bot in other.__mro__[1:] for other in bots)]
    if not bots:
        raise BotLoadError(f"{name} has no Bot class: define a subclass of arena.Bot with a method choose")
    if len(bots) > 1:
        names = ", ".join(bot.__name__ for bot in bots)
        raise BotLoadError(f"{name} has several Bot classes ({names}): keep one, and import the others")
    bot = bots[0]
    if takes_batches(bot) and not isinstance(bot.choose_batch, MethodType):
        raise BotLoadError(f"{bot.__name__}.choose_batch needs @classmethod above it")
    if bot.choose is Bot.choose and not takes_batches(bot):
        raise BotLoadError(f"the class {bot.__name__} in {name} has no method choose(self, view)")
    if not isinstance(bot.max_games, int) or not 1 <= bot.max_games < 2**32:
        raise BotLoadError(f"{bot.__name__}.max_games must be a whole number from 1 up")
    return bot
