"""The commands that show a fault."""

import tempfile

from arena.cli.options import word
from arena.game.records import Fault, Record
from arena.hosting.bot_source import BotSource
from arena.operations.debug_bot import runs_in_process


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
    with tempfile.NamedTemporaryFile("w", prefix="fault-", suffix=".jsonl", delete=False) as file:
        file.write(record.to_json() + "\n")
    return file.name
