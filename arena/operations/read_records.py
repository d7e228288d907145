"""Reading and checking a file of records, as people really save them."""

import codecs
import io
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import TextIO

from arena.errors import InputError
from arena.game.records import MalformedRecordError, Record
from arena.game.replay import Mismatch, Verdict, replay
from arena.referee.deals import not_dealt_from

MAX_LINE_CHARACTERS = 1 << 20


@dataclass(frozen=True)
class Malformed:
    reason: str
    status = "malformed"


@dataclass(frozen=True)
class CheckedLine:
    number: int
    record: Record | None
    verdict: Verdict | Malformed

    def __str__(self) -> str:
        return self.verdict.reason if isinstance(self.verdict, Malformed) else f"line {self.number}: {self.verdict}"


def check_file(path: Path, seed: str | None = None) -> Iterator[CheckedLine]:
    """Replay each line that is not blank. The path "-" is standard input. With a `seed`, deals must come from it."""
    found = False
    for number, line in _lines(path):
        found = True
        try:
            record = _parse(line)
        except MalformedRecordError as error:
            yield CheckedLine(number, None, Malformed(f"line {number}: {error}"))
        else:
            foreign = None if seed is None else not_dealt_from(seed, record)
            yield CheckedLine(number, record, Mismatch(foreign) if foreign else replay(record))
    if not found:
        raise InputError(f"{path} holds no records")


def read_game(path: Path, number: int) -> Record:
    """Games count from 1, and a line that does not even begin like a record, such as a comment, is none."""
    games = 0
    records = (numbered for numbered in _lines(path) if numbered[1].lstrip("\ufeff \t").startswith("{"))
    for games, (line_number, line) in enumerate(records, 1):
        if games == number:
            try:
                return _parse(line)
            except MalformedRecordError as error:
                raise InputError(f"line {line_number} of {path} is no record: {error}") from None
    raise InputError(f"{path} holds {games:,} game{'s' * (games != 1)}, so there is no game {number:,}")


def _parse(line: str) -> Record:
    if len(line) > MAX_LINE_CHARACTERS:
        raise MalformedRecordError(f"it is over the limit of {MAX_LINE_CHARACTERS:,} characters")
    try:
        line.encode()
    except UnicodeEncodeError:
        raise MalformedRecordError("not UTF-8 text: save the file as UTF-8") from None
    # Files that were joined carry their byte order marks into the middle.
    return Record.from_json(line.lstrip("\ufeff"))


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    try:
        with nullcontext(sys.stdin.buffer) if str(path) == "-" else path.open("rb") as file:
            assert isinstance(file, io.BufferedReader)
            # Windows PowerShell writes UTF-16 when output is redirected.
            wide = file.peek(2)[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
            text = io.TextIOWrapper(file, *(("utf-16", "replace") if wide else ("utf-8", "surrogateescape")))
            for number in count(1):
                if not (line := _read_line(text)):
                    return
                if line.replace("\ufeff", "").strip():
                    yield number, line
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def _read_line(text: TextIO) -> str:
    """A line, of which only the start is kept if it is over the limit."""
    line = part = text.readline(MAX_LINE_CHARACTERS + 1)
    while part and not part.endswith("\n"):
        part = text.readline(MAX_LINE_CHARACTERS)
    return line
