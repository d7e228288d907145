"""The commands for writing and trying bots: new, match, check and debug."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli import options as o
from arena.cli.options import shell_path
from arena.competition.entered_games import EnteredGames
from arena.competition.pool import DEFAULT_CONTEST
from arena.competition.terms import DEFAULT_DEALS
from arena.errors import InputError
from arena.game.rules import TABLE_SIZES
from arena.referee.clock import DEFAULT_CLOCK, parse_clock

if TYPE_CHECKING:
    from arena.game.engine import Game


def new(
    name: Annotated[Path, typer.Argument(metavar="NAME", help="The folder to make, or NAME.py for a single file.")],
    language: Annotated[
        str, typer.Option(metavar="L", help="python, javascript, javascript-grpc, cpp, rust, java or learning.")
    ] = "python",
) -> None:
    """Write a working bot to start from."""
    from arena.lab.new_bot import language_of, missing_program, new_bot

    language = language_of(language)
    file, bot = new_bot(name, language), shell_path(name)
    print(f"Wrote {name}. Its moves are chosen in {file}.")
    if program := missing_program(language):
        print(f"It needs {program}, which is not installed here.")
    steps = {f"(cd {bot} && npm install)": "get gRPC, once"} if language == "javascript-grpc" else {}
    if language == "learning":
        steps[f"python {shell_path(name / 'train.py')}"] = "train it, which the rest needs"
    steps |= {
        f"arena match {bot} greedy --out games.jsonl": "play 200 games",
        "arena replay games.jsonl --game 1": "watch one of them",
        f"arena compare {bot} greedy": "learn whether it is better",
        f"arena submit {bot} --server URL": "enter it in an arena",
    }
    print("\nNext:")
    for command, purpose in steps.items():
        print(f"  {command:<{max(map(len, steps))}}  # {purpose}")


def match(
    bots: o.Bots,
    rules: o.RuleSet = None,
    option: o.Options = None,
    deals: o.Deals = DEFAULT_DEALS,
    seed: o.Seed = None,
    clock: o.Clock = DEFAULT_CLOCK,
    out: o.Out = None,
    as_json: o.Json = False,
    details: o.Details = False,
    contest: o.VersionsContest = DEFAULT_CONTEST,
) -> None:
    """Play 2 to 5 bots at one table and rate them, storing nothing."""
    from arena.cli.bot_arguments import named_bots
    from arena.cli.output.game_log import game_log
    from arena.cli.output.progress import progress_bar
    from arena.cli.output.standings import print_standings
    from arena.lab.build_and_check import build_and_check
    from arena.lab.match import play_local_match

    sources = named_bots(bots, contest)
    if len(sources) < min(TABLE_SIZES):
        raise InputError(f"too few bots: a match needs at least 2, as in: arena match {bots[0]} greedy")
    if len(sources) > max(TABLE_SIZES):
        raise InputError(f"too many bots: a table seats at most 5, not {len(sources)}. Use arena tournament.")
    pool = o.pool_from(rules, len(sources), option, clock)
    o.check_seed(seed)
    sources = build_and_check(sources)
    games = deals * len(sources)
    with game_log(out) as log, progress_bar(str(pool), games) as on_progress:
        results = play_local_match(pool, sources, deals, seed, log.add, on_progress)
    log.print_faults(sources)
    print_standings(str(pool), games, results, as_json, details, **pool.as_json())


def check(
    bot: o.OwnBot,
    rules: o.EnteredRules = None,
    players: o.EnteredPlayers = None,
    contest: o.VersionsContest = DEFAULT_CONTEST,
) -> None:
    """Build and test a bot here, as an arena does after an upload."""
    from arena.cli.bot_arguments import own_bot
    from arena.cli.output.faults import print_verdict
    from arena.hosting.sandbox.setup import choose_sandbox
    from arena.lab.validate import validate
    from arena.settings import load_settings

    source, entered = own_bot(bot, contest), EnteredGames().changed(rules or None, players or None)
    sandbox, problem = choose_sandbox(load_settings())
    if problem:
        print(f"Testing without a sandbox, so without its limits. To get one, {problem}", file=sys.stderr)
    # The deals are always the same, so that a fault comes again until it is mended.
    verdict = validate(source, entered, None if problem else sandbox, "check")
    print_verdict(
        f"{source.name} {'passed' if verdict.passed else 'failed'}.", vars(verdict), source, passed=verdict.passed
    )
    raise typer.Exit(0 if verdict.passed else 1)


def debug(
    bot: Annotated[str, typer.Argument(metavar="BOT", help="A Python bot or a house bot. With --emit-input, any bot.")],
    file: o.Records,
    game: o.GameNumber = 1,
    move: Annotated[
        int | None, typer.Option(metavar="M", min=0, help="The decision, from 0. Default: that of its fault.")
    ] = None,
    use_pdb: Annotated[bool, typer.Option("--pdb", help="Stop in the debugger as the decision begins.")] = False,
    clock: Annotated[str, typer.Option(metavar="B+I", help="Its bank is the view's time_left.")] = DEFAULT_CLOCK,
    emit_input: Annotated[
        bool, typer.Option("--emit-input", help="Only print the JSON lines that a bot reads up to there.")
    ] = False,
    contest: o.VersionsContest = DEFAULT_CONTEST,
) -> None:
    """Run a bot in this process on one decision of a recorded game, where breakpoint() works.

    Exits 1 if it raises an error or answers illegally.
    """
    import pdb
    from bdb import BdbQuit

    from arena.cli.bot_arguments import named_bot
    from arena.game.replay import game_before
    from arena.lab.debug import bring_to_decision, input_lines, load_in_process, params_as_in_the_game
    from arena.sdk.bot import take_note
    from arena.sdk.loader import authors_traceback
    from arena.sdk.params import spell_all
    from arena.sdk.record_files import read_game
    from arena.text import printable

    source, record, control = named_bot(bot, contest), read_game(file, game), parse_clock(clock)
    if move is None and not record.faults:
        raise InputError(f"game {game} has no fault, so say which decision with --move. `arena replay` lists them.")
    if move is None:
        # Prefer this bot's own fault. Its name may tell which that is, and in a download only its own has a reason.
        ours = {seat for seat, name in enumerate(record.names) if name.rpartition("/")[2] == source.name}
        move = max(record.faults, key=lambda fault: (fault.seat in ours, bool(fault.reason))).move
    position = game_before(record, move)
    if position.over:
        raise InputError(f"game {game} is over by then: its moves are 0 to {move - 1}")
    seat = position.to_move
    params = params_as_in_the_game(source, record, seat)
    if emit_input:
        sys.stdout.writelines(input_lines(record, move, params, control))
        return
    bot_class = load_in_process(source)
    print(printable(f"Game {game}, move {move}: the decision of {record.names[seat]} at seat {seat}."))
    if params:
        print(printable(f"It is given {spell_all(params)}."))
    if record.seeds is None:
        print("The record has no seeds, so self.rng starts from 0.")
    try:
        instance, view, differences = bring_to_decision(
            bot_class, record, move, params, control.bank if control else None
        )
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
        author = ", by the stand-in" if by_stand_in else ""
        print(printable(f'The record has "{record.moves[move]}"{author}.'))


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
