"""`arena debug`."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli import options as o
from arena.errors import InputError
from arena.referee.clock import DEFAULT_CLOCK, parse_clock

if TYPE_CHECKING:
    from arena.game.engine import Game


def debug(
    bot: Annotated[str, typer.Argument(metavar="BOT", help="A .py file, a Python bot's folder, or a house bot.")],
    file: o.Records,
    game: o.GameNumber = 1,
    move: Annotated[
        int | None, typer.Option(metavar="M", min=0, help="The decision, from 0. Default: that of its fault.")
    ] = None,
    use_pdb: Annotated[bool, typer.Option("--pdb", help="Stop in the debugger as the decision begins.")] = False,
    clock: Annotated[str, typer.Option(metavar="B+I", help="Its bank is the view's time_left.")] = DEFAULT_CLOCK,
) -> None:
    """Run a bot in this process on one decision of a recorded game, where breakpoint() works.

    Exits 1 if it raises an error or answers illegally.
    """
    import pdb
    from bdb import BdbQuit

    from arena.game.replay import game_before
    from arena.hosting.bot_source import find_bot
    from arena.lab.debug import load_here, rehearse
    from arena.lab.record_files import read_game
    from arena.sdk.bot import take_note
    from arena.sdk.loader import authors_traceback
    from arena.text import printable

    source, record, control = find_bot(bot), read_game(file, game), parse_clock(clock)
    if move is None and not record.faults:
        raise InputError(f"game {game} has no fault, so say which decision with --move. `arena replay` lists them.")
    if move is None:
        # Its own fault, if the name says which that is. A download has reasons only for one's own.
        ours = {seat for seat, name in enumerate(record.names) if name.rpartition("/")[2] == source.name}
        move = max(record.faults, key=lambda fault: (fault.seat in ours, bool(fault.reason))).move
    position = game_before(record, move)
    if position.over:
        raise InputError(f"game {game} is over by then: its moves are 0 to {move - 1}")
    bot_class, seat = load_here(source), position.to_move
    print(printable(f"Game {game}, move {move}: the decision of {record.names[seat]} at seat {seat}."))
    if record.seeds is None:
        print("The record has no seeds, so self.rng starts from 0.")
    try:
        instance, view, differences = rehearse(bot_class, record, move, control.bank if control else None)
        if differences:
            print(printable(f"This bot does not repeat the game: {differences[0]}. It is given the record's moves."))
        print(view, end="\n\n", flush=True)
        answer = pdb.runcall(instance.choose, view) if use_pdb else instance.choose(view)
        if use_pdb and answer is None:  # That is how runcall says that the user quit.
            raise BdbQuit
    except BdbQuit:
        raise typer.Exit(1) from None
    except Exception as error:
        print(authors_traceback(error), file=sys.stderr)
        raise typer.Exit(1) from None
    if note := take_note(instance):
        print(f"Its note: {printable(note)}")
    if not _is_legal(position, str(answer)):
        raise typer.Exit(1)
    if move < len(record.moves):
        by_stand_in = any(fault.seat == seat and fault.move <= move for fault in record.faults)
        print(printable(f'The record has "{record.moves[move]}"{", by the stand-in" * by_stand_in}.'))


def _is_legal(position: "Game", answer: str) -> bool:
    from arena.game.cards import NotationError
    from arena.game.engine import IllegalMoveError

    try:
        position.apply(answer)
    except (NotationError, IllegalMoveError) as error:
        print(f"That would be a fault: {error}", file=sys.stderr)
        return False
    print(f'It chooses "{position.moves[-1]}".')
    return True
