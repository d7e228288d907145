import io
import json
import subprocess
import sys
from itertools import chain, repeat
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena import Rules
from arena.cli.main import app
from arena.errors import ArenaError, InputError
from arena.game.records import Fault, MalformedRecordError, Record
from arena.game.replay import replay
from arena.lab.record_checks import check_file
from arena.reasons import Code, Reason
from arena.sdk.record_files import MAX_LINE_CHARACTERS, read_game
from tests.malformed.inputs import assert_clear, damaged, examples, json_values, memory_under, mutated
from tests.support.positions import random_record
from tests.support.user import ARENA

pytestmark = pytest.mark.slow

WHY = Reason(Code.BOT_ENDED, how=Reason(Code.NOT_CONNECTED, seconds=30))
FAULT = Fault(1, 4, "error", "why", "printed", **WHY.as_json())
EXTRAS = {"deal": "0123456789ab-1-2", "notes": {3: "hm"}, "faults": (FAULT,)}
LINES = [
    random_record(Rules("duel", 2), 1, bots=("a", "b"), seeds=(1, 2), versions=(1, 1), **EXTRAS).to_json(),
    random_record(Rules("classic", 3, ("free-draw",)), 2, bots=("a", "b", "c"), seeds=(1, 2, 3), **EXTRAS).to_json(),
]
COMMANDS = [
    ["verify"],
    ["verify", "--json", "--seed", "s"],
    ["rate", "--details"],
    ["rate", "--json"],
    ["replay"],
    ["replay", "--seat", "1", "--move", "4"],
    ["debug", "greedy"],
]

values = json_values("seat", "move", "kind", "text", "code", "parameters")
lines = st.one_of(mutated(json.loads(line), values).map(json.dumps) for line in LINES)
files = lines.map(str.encode) | damaged(LINES[0].encode()) | damaged(LINES[0].encode("utf-16"))


@examples(150)
@given(lines)
def test_a_changed_record_is_refused_or_gets_a_verdict_and_reads_back(line):
    try:
        record = Record.from_json(line)
    except MalformedRecordError as error:
        assert_clear(error)
    else:
        assert_clear(replay(record))
        assert Record.from_json(record.to_json()) == record


def test_a_move_nested_to_any_depth_is_illegal_or_malformed():
    for depth in range(sys.getrecursionlimit() - 200, sys.getrecursionlimit()):
        try:
            record = Record.from_json(LINES[0].replace('"moves":[', f'"moves":[{"[" * depth}{"]" * depth},'))
        except MalformedRecordError as error:
            assert_clear(error)
        else:
            assert replay(record).status == "illegal"


@examples(15)
@given(content=files)
def test_every_command_answers_a_changed_record_without_a_crash_or_control_characters(tmp_path, capsys, content):
    (tmp_path / "games.jsonl").write_bytes(content)
    sys.stdout.reconfigure(errors="backslashreplace")  # As the real command does.
    for command in COMMANDS:
        try:
            status = app([*command, str(tmp_path / "games.jsonl")], standalone_mode=False)
        except ArenaError as error:
            assert_clear(error)
        else:
            assert status in (None, 0, 1)
        assert not {"\0", "\x1b", "\r"} & set("".join(capsys.readouterr()))


class Endless(io.RawIOBase):
    def __init__(self, start, piece):
        self.pieces, self.given = chain([start] if start else [], repeat(piece * (4096 // len(piece)))), 0

    def readable(self):
        return True

    def readinto(self, buffer):
        piece = next(self.pieces)
        self.given += len(piece)
        assert self.given < 64 * MAX_LINE_CHARACTERS, "it reads on for ever"
        buffer[: len(piece)] = piece
        return len(piece)


@pytest.mark.parametrize(
    "read", [lambda path: all(check_file(path)), lambda path: read_game(path, 2)], ids=["all", "2"]
)
@pytest.mark.parametrize(
    ("start", "piece"),
    [(b"", b"\0"), (b"", b" "), (b'{"deck": "', b"1 "), (b"\xff\xfe", b"a\0"), (b"", b"\n"), (b"", b"y\n")],
    ids=["zeros", "spaces", "record", "utf-16", "blank-lines", "other-lines"],
)
def test_endless_input_is_refused_in_little_memory(monkeypatch, read, start, piece):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(Endless(start, piece))))
    with memory_under(12), pytest.raises(InputError, match="is not a file of records"):
        read(Path("-"))


def test_a_line_over_the_limit_is_not_taken_for_blank_by_its_start(tmp_path):
    (tmp_path / "games.jsonl").write_text(f"{LINES[0]}\n{' ' * 2 * MAX_LINE_CHARACTERS}forged\n")
    assert [line.result.status for line in check_file(tmp_path / "games.jsonl")] == ["finished", "malformed"]


def test_a_line_of_just_the_limit_is_read(tmp_path):
    (tmp_path / "games.jsonl").write_text(f"{LINES[0].ljust(MAX_LINE_CHARACTERS)}\n{LINES[0]}")
    assert [line.result.status for line in check_file(tmp_path / "games.jsonl")] == ["finished", "finished"]


@pytest.mark.parametrize(("ending", "cause"), [("/dev/zero", "not a file of records"), ("- <&-", "is closed")])
def test_the_command_refuses_an_endless_file_and_a_closed_input(ending, cause):
    result = subprocess.run(
        ["sh", "-c", f'exec "$0" verify {ending}', ARENA], capture_output=True, text=True, timeout=20
    )
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert cause in result.stderr
