"""What a bot is called, and how a name that is repeated at a table is made unique."""

import re
from pathlib import PurePath
from unicodedata import normalize

from arena.bots import MAX_BOT_NAME
from arena.errors import InputError
from arena.hosting.bundle import Files
from arena.hosting.manifest import manifest_of
from arena.text import quote

_COPY_MARKS = re.compile(r"(?: ?\([0-9]{1,3}\)| - (?:Copy|コピー)| copy(?: [0-9]{1,3})?|のコピー){1,4}$")


def name_of(files: Files, filename: str) -> str:
    """Return the bot's name: the one in its bot.toml, or else that of its file or folder."""
    # Zipping mybot.py gives mybot.py.zip, which is still the same bot.
    stem = re.sub(
        r"(?<=.)(\.py(\.txt)?)?(\.zip)?$", "", PurePath(filename.replace("\\", "/")).name, flags=re.IGNORECASE
    )
    return normalize("NFC", manifest_of(files).name or stem)


def without_copy_marks(stem: str) -> str:
    """Remove what browsers and file managers add to the name of a second copy, as in "mybot (1)" or "mybot - Copy"."""
    return _COPY_MARKS.sub("", stem[:300]) or stem


def claim_name(base: str, taken: set[str]) -> str:
    """Return the first of `base`, `base#2`, `base#3` and so on that is not in `taken`, and add it to `taken`."""
    name, number = base, 1
    while name in taken:
        number += 1
        name = f"{base}#{number}"
    taken.add(name)
    return name


def checked_bot_name(typed: str) -> str:
    """Return the name for a submitted bot, without its owner's. Raises InputError."""
    name = normalize("NFC", typed).strip()
    if not (name.isprintable() and name.strip(".") and len(name) <= MAX_BOT_NAME) or set(name) & set("/\\"):
        raise InputError(
            "bad bot name {name}: give 1 to {limit} printable characters, without slashes",
            name=quote(name),
            limit=MAX_BOT_NAME,
        )
    return name
