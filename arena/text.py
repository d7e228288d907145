"""Handling text that came from someone else, before it goes into a message, a terminal or the database."""

import json
import re
from collections.abc import Iterable

from arena.errors import InputError
from arena.messages import Message, any_of

_MOST_GUESSES = 3
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def encoding_of(data: bytes) -> str:
    """Return the codec that the file's byte order mark names, or else UTF-8. It drops the mark, and writes it again."""
    return json.detect_encoding(data[:3])  # Given more than a mark's length, it would guess from zero bytes.


def quote(text: str) -> str:
    """Put the text in double quotes for a message, cut to 60 characters and with unprintable ones escaped."""
    shown = text if len(text) <= 60 else text[:57] + "..."
    return '"' + "".join(c if c.isprintable() else ascii(c)[1:-1] for c in shown) + '"'


def printable(text: str) -> str:
    """Remove control characters other than tabs and newlines, since terminals obey them and databases refuse some."""
    return _CONTROL_CHARACTERS.sub("", text)


def did_you_mean(typed: str, names: Iterable[str]) -> str:
    """Return an ending for a message, such as ": did you mean greedy?", or "" if no name is close to `typed`.

    A bot's OWNER/NAME is also suggested for its owner or its own name alone.
    """
    from difflib import get_close_matches  # Every bot imports this module at each start, and none needs difflib.

    meaning: dict[str, list[str]] = {}
    for name in sorted(names):
        for spelling in {name.casefold(), *name.casefold().split("/")}:
            meaning.setdefault(spelling, []).append(name)
    near = get_close_matches(typed[:100].strip().casefold(), meaning, n=1, cutoff=0.7)
    return Message(": did you mean {names}?", names=any_of(meaning[near[0]][:_MOST_GUESSES])) if near else ""


def one_line(typed: str, what: str, most: int, *, required: bool = True) -> str:
    """Return typed text with each run of white space as one space. Raises InputError, which calls it `what`."""
    text = " ".join(typed.split())
    if len(text) > most or printable(text) != text or (required and not text):
        raise InputError("give {what} of up to {most} printable characters", what=what, most=most)
    return text
