"""What a BOT on the command line stands for: PATH, NAME@3 or PATH@REVISION, each perhaps with :size=0.7,depth=3."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from arena.competition.pool import DEFAULT_CONTEST
from arena.errors import InputError
from arena.hosting.bot_names import without_copy_marks
from arena.hosting.bot_source import BotSource, find_bot, with_unique_names
from arena.lab.build_and_check import declared_params
from arena.lab.git_versions import bot_at_revision
from arena.sdk.params import ParamError, checked_values, spell_all
from arena.text import quote

_STORED_VERSION = re.compile(r"(.+)@([0-9]{1,6})")
# A longer name would not fit in a table of results.
_MAX_LABEL = 60


def named_bots(arguments: Sequence[str], contest: str = DEFAULT_CONTEST) -> list[BotSource]:
    """Return each argument's bot, under a name that is unique among them. Raises InputError."""
    found = {argument: named_bot(argument, contest) for argument in dict.fromkeys(arguments)}
    return with_unique_names([found[argument] for argument in arguments])


def own_bot(argument: str, contest: str = DEFAULT_CONTEST) -> BotSource:
    """Return a bot that is to be entered in an arena, under its plain name."""
    source = named_bot(argument, contest)
    if source.house_name:
        raise InputError(f"{argument} is a house bot: give a file or folder of your own")
    return replace(source, name=without_copy_marks(source.own_name))


def named_bot(argument: str, contest: str = DEFAULT_CONTEST) -> BotSource:
    code, typed = split_settings(argument)
    source = replace(_code_named(code, contest), argument=code)
    if typed:
        source, declared = declared_params(source)
        try:
            values = checked_values(declared, typed)
        except ParamError as error:
            raise InputError(f"in {code}, {error}") from None
        label = spell_all(values)
        source = source.with_settings(values)
        source = replace(source, name=f"{source.name}:{label if len(label) <= _MAX_LABEL else source.digest[:6]}")
    return replace(source, argument=argument)


def split_settings(argument: str) -> tuple[str, dict[str, str]]:
    """Return what names the bot's code, and the values as they were typed. A file with the whole name wins."""
    code, _, text = argument.rpartition(":")
    if not code or os.path.exists(argument) or not ("=" in text or os.path.exists(code)):
        return argument, {}
    typed = {}
    for setting in text.split(","):
        name, equals, value = (part.strip() for part in setting.partition("="))
        if not (name and equals):
            raise InputError(f"{quote(setting)} sets no parameter: write {code}:size=0.7,depth=3")
        if name in typed:
            raise InputError(f"the parameter {quote(name)} is set twice")
        typed[name] = value
    return code, typed


def _code_named(argument: str, contest: str) -> BotSource:
    if os.path.exists(argument) or "@" not in argument[1:] or argument.lower().endswith((".py", ".zip")):
        return find_bot(argument)
    stored = _STORED_VERSION.fullmatch(argument)
    if stored and not stored[1].lower().endswith((".py", ".zip")):
        from arena.cli.stored_versions import stored_version

        return stored_version(stored[1].removesuffix("/"), int(stored[2]), contest)
    # A revision may hold an @ too, as in HEAD@{1}, and so may a path.
    splits = [(argument[:at], argument[at + 1 :]) for at in range(1, len(argument)) if argument[at] == "@"]
    path, revision = next((split for split in reversed(splits) if os.path.exists(split[0])), splits[0])
    return bot_at_revision(Path(path), revision)
