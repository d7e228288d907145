"""The commands that show a fault."""

import os
import tempfile
from contextlib import suppress
from pathlib import Path

from arena.cli.options import word
from arena.game.records import Fault, Record
from arena.hosting.bot_source import BotSource
from arena.lab.debug import runs_in_process

KEPT_FAULTS = 100


def commands_for(
    record: Record, fault: Fault, source: BotSource | None, kept: tuple[str, int] | None = None
) -> list[str]:
    """`kept` is the file that has the game, and its number there. Without one, the game is saved for the purpose."""
    try:
        file, game = kept or (_saved(record), 1)
    except OSError:
        return []
    where = f"{word(file)} --game {game}"
    lines = [f"See it with: arena replay {where}"]
    if source and source.path and runs_in_process(source):
        lines.append(f"Debug it with: arena debug {word(source.path)} {where} --move {fault.move}")
    return lines


def _saved(record: Record) -> str:
    folder = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "arena")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with suppress(FileNotFoundError):  # Another command is clearing up too.
        for old in sorted(folder.glob("fault-*.jsonl"), key=os.path.getmtime, reverse=True)[KEPT_FAULTS - 1 :]:
            old.unlink()
    with tempfile.NamedTemporaryFile("w", prefix="fault-", suffix=".jsonl", dir=folder, delete=False) as file:
        file.write(record.to_json() + "\n")
    return file.name
