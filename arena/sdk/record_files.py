"""Reading a file of records, with whichever stray lines people save in it."""

import io
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from os import PathLike
from pathlib import Path
from typing import TextIO

from arena.errors import InputError
from arena.game.records import MalformedRecordError, Record
from arena.text import encoding_of

MAX_LINE_CHARACTERS = 1 << 20
# After this many lines or characters without a record, the input is taken to be endless, as /dev/zero is.
MAX_SKIPPED_LINES = 10_000
MAX_SKIPPED_CHARACTERS = 16 << 20


def read_game(path: Path, number: int) -> Record:
    """Return the file's game with this number, counting from 1."""
    games = 0
    for games, (line_number, line) in enumerate(game_lines(path), 1):
        if games == number:
            return _parse_numbered(path, line_number, line)
    noun = "game" if games == 1 else "games"
    raise InputError(f"{path} holds {games:,} {noun}, so there is no game {number:,}")


def read_records(path: str | PathLike[str]) -> Iterator[Record]:
    """Yield the games in a file of records, as they were written down. Raises ValueError at a line that is broken.

    A line that does not even begin like a record, such as a comment, is skipped, but a file of only such lines is
    refused.
    """
    return (record for _, record in numbered_records(Path(path)))


def numbered_records(path: Path) -> Iterator[tuple[int, Record]]:
    """Yield each game with the number of its line."""
    for number, line in game_lines(path):
        yield number, _parse_numbered(path, number, line)


def game_lines(path: Path) -> Iterator[tuple[int, str]]:
    """Yield the lines that count as games, with their numbers. Raises InputError if there are only other lines."""
    has_games = has_lines = False
    for number, line in numbered_lines(path):
        has_lines = True
        if _begins_like_a_record(line):
            has_games = True
            yield number, line
    if has_lines and not has_games:
        raise InputError(f"{path} holds no games. A file of records has one JSON object on each line.")


def _parse_numbered(path: Path, number: int, line: str) -> Record:
    try:
        return parse_line(line)
    except MalformedRecordError as error:
        raise InputError(f"line {number} of {path} is no record: {error}") from None


def _begins_like_a_record(line: str) -> bool:
    return line.lstrip(" \t").startswith("{")


def parse_line(line: str) -> Record:
    if len(line) > MAX_LINE_CHARACTERS:
        raise MalformedRecordError(f"it is over the limit of {MAX_LINE_CHARACTERS:,} characters")
    try:
        line.encode()
    except UnicodeEncodeError:
        raise MalformedRecordError("not UTF-8 text: save the file as UTF-8") from None
    return Record.from_json(line)


def numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    """Yield each line that is not blank, with its number."""
    if str(path) == "-" and sys.stdin is None:
        raise InputError("cannot read standard input: it is closed")
    try:
        with nullcontext(sys.stdin.buffer) if str(path) == "-" else path.open("rb") as file:
            assert isinstance(file, io.BufferedReader)
            text = io.TextIOWrapper(file, encoding_of(file.peek()), errors="surrogateescape")
            for number, line in enumerate(_bounded_lines(text, path), 1):
                if len(line) > MAX_LINE_CHARACTERS or line.strip():
                    yield number, line
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeError:
        raise InputError(f"{path} is not UTF-8 text: save it as UTF-8") from None


def _bounded_lines(text: TextIO, path: Path) -> Iterator[str]:
    """Yield the lines without their endings, and only the start of a line that is over the limit.

    Raises InputError if the input goes on for too long without a record.
    """
    lines = characters = 0
    while line := text.readline(MAX_LINE_CHARACTERS + 1):
        lines, characters, part = lines + 1, characters + len(line), line
        while part and not part.endswith("\n") and characters <= MAX_SKIPPED_CHARACTERS:
            part = text.readline(MAX_LINE_CHARACTERS)
            characters += len(part)
        # Files that were joined carry their byte order marks into the middle.
        line = line.removesuffix("\n").lstrip("\ufeff")
        if len(line) <= MAX_LINE_CHARACTERS and _begins_like_a_record(line):
            lines = characters = 0
        elif lines > MAX_SKIPPED_LINES or characters > MAX_SKIPPED_CHARACTERS:
            gap = (
                f"{MAX_SKIPPED_LINES:,} lines"
                if lines > MAX_SKIPPED_LINES
                else f"{MAX_SKIPPED_CHARACTERS:,} characters"
            )
            raise InputError(f"{path} is not a file of records: it goes on for over {gap} without one")
        yield line
