"""Printing the result of a validation."""

from collections.abc import Mapping
from textwrap import indent
from typing import Any

from arena.cli.output.faults import commands_for
from arena.game.records import Record
from arena.hosting.bot_source import BotSource
from arena.text import printable

_SECTIONS = {"position": "The position", "output": "Its last output", "build_log": "The build log"}


def print_verdict(headline: str, report: Mapping[str, Any], source: BotSource | None = None, *, passed: bool) -> None:
    print(printable(f"{headline} {report['summary']}"))
    for key, title in _SECTIONS.items():
        if not passed and report[key].strip():
            print(f"\n{title}:\n{indent(printable(report[key]).rstrip(), '    ')}")
    if report["record"]:
        record = Record.from_json(report["record"])
        print("", *commands_for(record, record.faults[0], source), sep="\n")
