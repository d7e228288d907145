"""Printing what went wrong with a bot: a validation's verdict, and the commands that show a fault."""

import os
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from textwrap import indent
from typing import Any

from arena.cli.options import shell_path
from arena.game.records import Fault, Record
from arena.hosting.bot_source import BotSource
from arena.hosting.scratch import cache_folder
from arena.lab.debug import runs_in_process
from arena.text import printable

_SECTIONS = {"position": "The position", "output": "Its last output", "build_log": "The build log"}
KEPT_FAULTS = 100


def print_verdict(headline: str, report: Mapping[str, Any], source: BotSource | None = None, *, passed: bool) -> None:
    print(printable(f"{headline} {report['summary']}"))
    for key, title in _SECTIONS.items():
        if not passed and report[key].strip():
            print(f"\n{title}:\n{indent(printable(report[key]).rstrip(), '    ')}")
    if report["record"]:
        record = Record.from_json(report["record"])
        print("", *commands_for(record, record.faults[0], source), sep="\n")


def commands_for(
    record: Record, fault: Fault, source: BotSource | None, kept: tuple[str, int] | None = None
) -> list[str]:
    """Return lines that say how to replay and debug the fault.

    `kept` is a file that has the game, with the game's number in it. Without one, the game is saved in the cache.
    """
    try:
        file, game = kept or (_save_in_cache(record), 1)
    except OSError:
        return []
    where = f"{shell_path(file)} --game {game}"
    lines = [f"See it with: arena replay {where}"]
    if source and source.path:
        debug = f"arena debug {shell_path(source.argument or source.path)} {where} --move {fault.move}"
        lines.append(
            f"Debug it with: {debug}" if runs_in_process(source) else f"Get its input with: {debug} --emit-input"
        )
    return lines


def _save_in_cache(record: Record) -> str:
    folder = cache_folder()
    with suppress(FileNotFoundError):  # Another command is clearing up too.
        for old in sorted(folder.glob("fault-*.jsonl"), key=os.path.getmtime, reverse=True)[KEPT_FAULTS - 1 :]:
            old.unlink()
    with tempfile.NamedTemporaryFile("w", prefix="fault-", suffix=".jsonl", dir=folder, delete=False) as file:
        file.write(record.to_json() + "\n")
    return file.name
