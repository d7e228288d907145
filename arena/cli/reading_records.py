"""`arena replay`."""

from typing import Annotated

import typer

from arena.cli import options as o
from arena.cli.output.game_text import GameText
from arena.errors import ArenaError, InputError
from arena.game.records import Record
from arena.text import printable, quote

_PROMPT = "Enter: next, b: back, a number: that move, q: quit > "


def replay(
    file: o.Records,
    game: o.GameNumber = 1,
    seat: Annotated[
        str | None,
        typer.Option(metavar="S", help="Show only what this seat saw: its number or its bot. Default: all cards open."),
    ] = None,
    move: Annotated[
        int | None, typer.Option(metavar="M", min=0, help="Show just the table before this move, counted from 0.")
    ] = None,
    step: Annotated[bool, typer.Option("--step", help="Go through it table by table, at the press of Enter.")] = False,
) -> None:
    """Show a recorded game move by move."""
    from arena.lab.record_files import read_game

    record = read_game(file, game)
    watcher = None if seat is None else _seat_of(record, seat)
    text = GameText(record, watcher)
    if move is not None and move > text.moves:
        raise InputError(text.problem or f"game {game} has the moves 0 to {text.moves - 1}, and no move {move}")
    _show(f"Game {game} ({record.rules}), {'with all cards open' if watcher is None else f'as seat {watcher} saw it'}")
    if step:
        _step_through(text, move or 0)
    elif move is not None:
        _show_decision(text, move)
    else:
        moves = "\n".join(map(text.move, range(text.moves)))
        _show(text.table(0), moves, text.table(text.moves), text.result())
    if text.problem:
        raise ArenaError(text.problem)


def _seat_of(record: Record, typed: str) -> int:
    numbers = [str(seat) for seat in range(record.rules.players)]
    for choices in (numbers, record.names, [name.partition("/")[2] for name in record.names]):
        if typed and choices.count(typed) == 1:
            return choices.index(typed)
    raise InputError(f"no seat is {quote(typed)}: give 0 to {numbers[-1]}, or {' or '.join(map(quote, record.names))}")


def _show(*blocks: str) -> None:
    for block in blocks:
        print(printable(block), end="\n\n")


def _show_decision(text: GameText, move: int) -> None:
    _show(text.table(move), text.move(move) if move < text.moves else text.result())


def _step_through(text: GameText, move: int) -> None:
    while move <= text.moves:
        _show_decision(text, move)
        try:
            key = input(_PROMPT).strip().lower()
        except EOFError:
            key = "q"
        print()
        if key == "q":
            return
        if key.isdecimal():
            move = min(int(key[:9]), text.moves)
        elif key == "b":
            move = max(move - 1, 0)
        else:
            move += 1
