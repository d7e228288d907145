"""`arena new`."""

from pathlib import Path
from typing import Annotated

import typer

from arena.cli.options import word


def new(
    name: Annotated[Path, typer.Argument(metavar="NAME", help="The folder to make, or NAME.py for a single file.")],
    language: Annotated[str, typer.Option(metavar="L", help="python, javascript, javascript-grpc or cpp.")] = "python",
) -> None:
    """Write a working bot to start from."""
    from arena.lab.new_bot import language_of, missing_program, new_bot

    language = language_of(language)
    file, bot = new_bot(name, language), word(name)
    print(f"Wrote {name}. Its moves are chosen in {file}.")
    if program := missing_program(language):
        print(f"It needs {program}, which is not installed here.")
    steps = {f"(cd {bot} && npm install)": "get gRPC, once"} if language == "javascript-grpc" else {}
    steps |= {
        f"arena match {bot} greedy --out games.jsonl": "play 200 games",
        "arena replay games.jsonl --game 1": "watch one of them",
        f"arena compare {bot} greedy": "learn whether it is better",
        f"arena submit {bot} --server URL": "enter it in an arena",
    }
    print("\nNext:")
    for command, purpose in steps.items():
        print(f"  {command:<{max(map(len, steps))}}  # {purpose}")
