"""What a BOT argument stands for: a house bot, or an author's files."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from pathlib import Path

from arena.bots import REVISIONS
from arena.errors import InputError, NotFoundError
from arena.game.param_values import ParamValues
from arena.hosting.archive import notes_on_path, read_path
from arena.hosting.bot_names import claim_name, name_of
from arena.hosting.bundle import BundleError, Files, folders_of, unpack
from arena.hosting.hosted_bot import HostedBot
from arena.hosting.manifest import SETTINGS_FILE, manifest_of
from arena.hosting.sandbox.base import Sandbox
from arena.hosting.scratch import private_folder
from arena.reasons import Reason
from arena.referee.link import Identity
from arena.sdk.params import Param, check_names, checked_values
from arena.text import quote

HASH_LENGTH = 12


@dataclass(frozen=True)
class BotSource:
    """A bot that is not running yet: either the name of a house bot, or the files of an author's bot."""

    name: str
    """Its name at the table, where it is unique."""
    house_name: str | None = None
    files: Files = field(default_factory=dict)
    built: Files = field(default_factory=dict)
    """The files that its build added or changed."""
    path: Path | None = None
    """Where the author keeps it, if that is on the same machine."""
    own_name: str = ""
    """Its name without the suffix, such as "#2", that makes a repeated name unique."""
    notes: Sequence[Reason] = ()
    """What its verdict should say about the way that its files were read."""
    sandbox: Sandbox | None = None
    """It is set for somebody else's code, which must run in a sandbox even on an author's own machine."""
    is_earlier_version: bool = False
    """Whether `path` is only a temporary copy of what git or an arena has."""
    argument: str = ""
    """How it was named on the command line."""

    @property
    def digest(self) -> str:
        """A hash of its files, or a house bot's revision, which tells one version from another."""
        if self.house_name:
            return f"house:{REVISIONS[self.house_name]}"
        listing = [(path, hashlib.sha256(content).hexdigest()) for path, content in sorted(self.files.items())]
        return hashlib.sha256(ascii(listing).encode()).hexdigest()

    @property
    def settings(self) -> ParamValues:
        """The values that were set for its parameters. Raises InputError if their file is not as the arena wrote it."""
        try:
            values = json.loads(self.files.get(SETTINGS_FILE, b"{}"))
            check_names(declared := {name: Param(value, choices=[value]) for name, value in values.items()})
        except (AttributeError, RecursionError, ValueError):
            raise BundleError(f"{SETTINGS_FILE} must hold a JSON object with the values of parameters") from None
        return {name: param.default for name, param in declared.items()}

    @property
    def identity(self) -> Identity:
        """Its hash, and the values to send it: all that bot.toml declares, or those that were set for a Python bot."""
        if self.house_name:
            return Identity()
        declared, values = manifest_of(self.files).params, self.settings
        if declared:
            values = {name: param.default for name, param in declared.items()} | checked_values(declared, values)
        return Identity(self.digest[:HASH_LENGTH], values)

    def check_settings(self) -> None:
        """Raise InputError if the values that were set cannot be read, or do not fit the parameters in bot.toml."""
        _ = self.identity

    def with_settings(self, values: ParamValues) -> "BotSource":
        """Return the bot with these values for its parameters, on top of any that it has."""
        text = json.dumps({**self.settings, **values}, sort_keys=True)
        return replace(self, files={**self.files, SETTINGS_FILE: text.encode()})

    @property
    def is_python_file(self) -> bool:
        return self.path is not None and self.path.suffix.lower() == ".py" and self.path.is_file()

    @contextmanager
    def unpacked(self, sandbox: Sandbox | None = None) -> Iterator[HostedBot]:
        """Provide the bot, ready to run from a temporary copy of its files, as it would on any worker."""
        if self.house_name:
            yield HostedBot.house(self.name, self.house_name)
            return
        folder = private_folder()
        try:
            unpack(_overlaid(self.files, self.built), folder / "bot")
            original_file = self.path if self.is_python_file else None
            sandbox = sandbox or self.sandbox
            bot = HostedBot.from_folder(self.name, manifest_of(self.files), folder / "bot", sandbox, original_file)
            yield replace(bot, identity=self.identity)
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    @contextmanager
    def in_place(self) -> Iterator[HostedBot]:
        """Provide the bot as `unpacked` does, but run a .py file where it is, so that it finds the files beside it."""
        if self.path and self.is_python_file:
            yield replace(HostedBot.python(self.name, self.path), identity=self.identity)
        else:
            with self.unpacked() as bot:
                yield bot


def find_bot(argument: str) -> BotSource:
    """Return the house bot or the local files that a command-line argument names. Raises InputError for neither."""
    is_own_champion = argument == "champion" and os.path.exists(argument)  # The manual promises that it goes first.
    if argument in REVISIONS and not is_own_champion:
        return BotSource(argument, house_name=argument)
    path = Path(argument)
    if argument and (path.suffix.lower() in (".py", ".zip") or os.path.exists(path)):
        files = read_path(path)
        name = name_of(files, os.path.abspath(path))
        if not name.isprintable():
            raise InputError(f"the bot's name {quote(name)} has characters that cannot be shown: rename it")
        return BotSource(name, files=files, path=path, own_name=name, notes=notes_on_path(path))
    guesses = [f"{argument}.py"] if os.path.isfile(f"{argument}.py") else []
    guesses += get_close_matches(argument.lower(), REVISIONS, n=1, cutoff=0.5)
    hint = f" Did you mean {guesses[0]}?" if guesses else ""
    raise NotFoundError(f"no file or house bot is called {quote(argument)}.{hint} House bots: {', '.join(REVISIONS)}.")


def with_unique_names(sources: Sequence[BotSource]) -> list[BotSource]:
    """Make repeated names unique with #2, #3 and so on.

    A house bot is the first to get its name, since the bot called `greedy` anchors the Elo scale.
    """
    named, taken = list(sources), set[str]()
    for index in sorted(range(len(named)), key=lambda index: named[index].house_name is None):
        named[index] = replace(named[index], name=claim_name(named[index].name, taken))
    return named


def _overlaid(files: Files, built: Files) -> Files:
    """Lay the built files over the author's, also where the build put a file in place of a folder or the reverse."""
    folders = {folder for path in built for folder in folders_of(path)}
    kept = {
        path: data for path, data in files.items() if path not in folders and built.keys().isdisjoint(folders_of(path))
    }
    return {**kept, **built}
