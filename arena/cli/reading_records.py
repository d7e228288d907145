"""The commands that read files of records: replay, verify, rate and dataset."""

import json
import sys
from collections import Counter
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from arena.cli import options as o
from arena.cli.output.game_text import GameText
from arena.errors import ArenaError, InputError
from arena.game.records import Record
from arena.game.rules import Rules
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
    from arena.sdk.record_files import read_game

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


def verify(
    file: o.Records,
    seed: Annotated[str | None, typer.Option(metavar="S", help="Also check that the deals came from it.")] = None,
    seed_hash: Annotated[
        str | None, typer.Option(metavar="HEX", help="Also check the seed against the hash published at the start.")
    ] = None,
    as_json: o.Json = False,
) -> None:
    """Replay a file of records. Exits 0 if every game is legal, finished and scored right."""
    from arena.lab.record_checks import check_file
    from arena.referee import deals

    o.check_seed(seed)
    if seed_hash is not None:
        if seed is None:
            raise InputError("--seed-hash needs --seed, which a tournament's page shows once it is over")
        if deals.seed_hash(seed) != seed_hash.strip().lower():
            raise ArenaError(f"that is not the seed that was announced: its hash is {deals.seed_hash(seed)}")
    statuses: Counter[str] = Counter()
    for line in check_file(file, seed):
        statuses[line.result.status] += 1
        if as_json:
            print(json.dumps({"status": line.result.status, **asdict(line.result)}))
        elif line.result.status != "finished":
            print(line)
    if seed and set(statuses) == {"mismatch"}:
        print("No game fits. Is that the tournament's seed, and not its hash or another's?", file=sys.stderr)
    all_true = set(statuses) == {"finished"}
    if not as_json:
        counts = ", ".join(f"{count:,} {status}" for status, count in statuses.most_common())
        dealt = ", all dealt from that seed" if seed and all_true else ""
        print(f"{statuses.total():,} record{'s' if statuses.total() > 1 else ''}: {counts}{dealt}")
    raise typer.Exit(0 if all_true else 1)


def rate(
    file: o.Records,
    rules: Annotated[str | None, typer.Option(metavar="NAME", help="Only games of this rule set.")] = None,
    players: Annotated[int | None, typer.Option(metavar="K", help="Only games with this many seats.")] = None,
    option: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only games with just these options, or none. Repeatable.")
    ] = None,
    as_json: o.Json = False,
    details: o.Details = False,
    settle: Annotated[
        int | None, typer.Option(metavar="K", min=1, help="Say whether the first K places are sure.")
    ] = None,
    by_code: Annotated[bool, typer.Option("--by-code", help="Rate different code of one name apart.")] = False,
) -> None:
    """Rate the bots in a file of records. Exits 1 if some lines had to be left out."""
    from arena.cli.output.left_out import LeftOut
    from arena.cli.output.standings import print_standings
    from arena.lab.rate import rate_file

    options = set(option or ()) - {"none"}
    Rules.of(rules or "classic", players or 2, options)  # This refuses a misspelt filter.

    def wanted(game: Rules) -> bool:
        return (
            rules in (None, game.name)
            and players in (None, game.players)
            and (not option or options == set(game.options))
        )

    leave_out = LeftOut()
    rated, games, results = rate_file(file, wanted, leave_out, settle or 0, by_code)
    print_standings(str(rated), games, results, as_json, details, settle or 0)
    raise typer.Exit(1 if leave_out.count else 0)


def dataset(
    file: o.Records,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Default: dataset.npz, or dataset-2.npz if that exists.")
    ] = None,
    bot: Annotated[str | None, typer.Option(metavar="NAME", help="Only this bot's decisions.")] = None,
    limit: Annotated[int | None, typer.Option(metavar="N", min=1, help="Only the first N games.")] = None,
) -> None:
    """Write a file's decisions as NumPy arrays: observations, masks, actions and outcomes."""
    import numpy as np

    from arena import rl
    from arena.sdk.record_files import read_records

    out = out or o.unused_file("dataset", ".npz")
    if out.suffix.lower() != ".npz":
        raise InputError(f"--out {out} must end in .npz")
    arrays = rl.dataset(islice(read_records(file), limit and min(limit, sys.maxsize)), bot)
    if not len(arrays.actions):
        raise InputError(f"{file} holds no games" + (f" of {quote(bot)}" if bot else ""))
    try:
        with out.open("wb") as target:
            np.savez_compressed(target, **arrays._asdict())
    except OSError as error:
        raise InputError(f"cannot write to {out}: {error.strerror}") from None
    print(f"Wrote {len(arrays.actions):,} decisions of {len(np.unique(arrays.games)):,} games to {out}.")
