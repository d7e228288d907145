"""The commands for writing and trying bots: new, match, compare, check and debug."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli import options as o
from arena.cli.options import shell_path
from arena.competition.entered_games import EnteredGames
from arena.competition.terms import DEFAULT_DEALS, MAX_TABLE_DEALS
from arena.errors import InputError
from arena.game.records import Record
from arena.game.rules import TABLE_SIZES
from arena.rating.sequential import Hypotheses, SequentialTest
from arena.referee.clock import DEFAULT_CLOCK, parse_clock

if TYPE_CHECKING:
    from arena.game.engine import Game


def new(
    name: Annotated[Path, typer.Argument(metavar="NAME", help="The folder to make, or NAME.py for a single file.")],
    language: Annotated[str, typer.Option(metavar="L", help="python, javascript, javascript-grpc or cpp.")] = "python",
) -> None:
    """Write a working bot to start from."""
    from arena.lab.new_bot import language_of, missing_program, new_bot

    language = language_of(language)
    file, bot = new_bot(name, language), shell_path(name)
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
) -> None:
    """Play 2 to 5 bots at one table and rate them, storing nothing."""
    from arena.cli.output.game_log import game_log
    from arena.cli.output.progress import progress_bar
    from arena.cli.output.standings import print_standings
    from arena.hosting.bot_source import find_bots
    from arena.lab.build_and_check import build_and_check
    from arena.lab.match import play_local_match

    sources = find_bots(bots)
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


def compare(
    new: Annotated[str, typer.Argument(metavar="NEW", help="The bot that may be better.")],
    old: Annotated[str, typer.Argument(metavar="OLD", help="The bot that takes every other seat.")],
    players: o.Players = 2,
    rules: o.RuleSet = None,
    option: o.Options = None,
    deals: Annotated[
        int, typer.Option(metavar="N", min=1, max=MAX_TABLE_DEALS, help="The most deals to play.")
    ] = 20_000,
    elo0: Annotated[float, typer.Option(metavar="E", help="A lead that counts as not better.")] = Hypotheses.elo0,
    elo1: Annotated[float, typer.Option(metavar="E", help="A lead that counts as better.")] = Hypotheses.elo1,
    alpha: Annotated[float, typer.Option(metavar="P", help="The chance of a wrong yes.")] = Hypotheses.alpha,
    beta: Annotated[float, typer.Option(metavar="P", help="The chance of a wrong no.")] = Hypotheses.beta,
    seed: o.Seed = None,
    clock: o.Clock = DEFAULT_CLOCK,
    out: o.Out = None,
    as_json: o.Json = False,
) -> None:
    """Play on all cores until it is clear whether NEW is better."""
    from arena.cli.output.game_log import game_log
    from arena.cli.output.progress import live_line
    from arena.hosting.bot_source import find_bots
    from arena.lab.build_and_check import build_and_check
    from arena.lab.compare import compare_bots
    from arena.settings import load_settings

    pool, test = o.pool_from(rules, players, option, clock), SequentialTest(Hypotheses(elo0, elo1, alpha, beta))
    o.check_seed(seed)
    cores = load_settings().workers
    sources = build_and_check(find_bots([new, *[old] * (players - 1)]))
    with game_log(out) as log, live_line(f"{pool}: playing the first deals") as show:

        def on_deal(records: list[Record]) -> None:
            log.add(records)
            lower, upper = test.hypotheses.bounds
            evidence = f"evidence {test.log_likelihood_ratio:+.2f}, deciding at {lower:+.2f} or {upper:+.2f}"
            show(f"deal {test.deals:,}: {_describe_difference(test)}; {evidence}")

        compare_bots(test, pool, sources, deals, seed, cores, on_deal)
    log.print_faults(sources)
    games = test.deals * players
    if as_json:
        result = {"verdict": test.conclusion, "games": games, **test.difference._asdict(), "identical": test.identical}
        print(json.dumps(pool.as_json() | result))
    else:
        print(_describe_conclusion(test, sources[0].name, sources[1].name))
        print(f"The difference is {_describe_difference(test)}, from {games:,} games of {pool}.")


def _describe_difference(test: SequentialTest) -> str:
    elo, low, high = test.difference
    return f"{elo:+.0f} Elo (95% interval {low:+.0f} to {high:+.0f})"


def _describe_conclusion(test: SequentialTest, new: str, old: str) -> str:
    if test.identical:
        return f"No difference was seen: {new} and {old} made the same moves in all {test.deals:,} deals."
    elo0, elo1 = test.hypotheses.elo0, test.hypotheses.elo1
    return {
        "better": f"{new} is better than {old}." if elo0 >= 0 else f"{new} is less than {-elo0:g} Elo behind {old}.",
        "not-better": f"{new} is not better than {old}" + (f", or by less than {elo1:g} Elo." if elo1 > 0 else "."),
        "undecided": f"It is still open whether {new} is better than {old}. Allow more with --deals.",
    }[test.conclusion]


def check(bot: o.OwnBot, rules: o.EnteredRules = None, players: o.EnteredPlayers = None) -> None:
    """Build and test a bot here, as an arena does after an upload."""
    from arena.cli.client import own_bot
    from arena.cli.output.faults import print_verdict
    from arena.hosting.sandbox.setup import sandbox_from, sandbox_problem
    from arena.lab.validate import validate
    from arena.settings import load_settings

    source, entered = own_bot(bot), EnteredGames().changed(rules or None, players or None)
    sandbox = sandbox_from(load_settings())
    if problem := sandbox_problem(sandbox):
        print(f"Testing without a sandbox, so without its limits. To get one, {problem}", file=sys.stderr)
    # The deals are always the same, so that a fault comes again until it is mended.
    verdict = validate(source, entered, None if problem else sandbox, "check")
    print_verdict(
        f"{source.name} {'passed' if verdict.passed else 'failed'}.", vars(verdict), source, passed=verdict.passed
    )
    raise typer.Exit(0 if verdict.passed else 1)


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
    from arena.lab.debug import bring_to_decision, load_in_process
    from arena.lab.record_files import read_game
    from arena.sdk.bot import take_note
    from arena.sdk.loader import authors_traceback
    from arena.text import printable

    source, record, control = find_bot(bot), read_game(file, game), parse_clock(clock)
    if move is None and not record.faults:
        raise InputError(f"game {game} has no fault, so say which decision with --move. `arena replay` lists them.")
    if move is None:
        # Prefer this bot's own fault. Its name may tell which that is, and in a download only its own has a reason.
        ours = {seat for seat, name in enumerate(record.names) if name.rpartition("/")[2] == source.name}
        move = max(record.faults, key=lambda fault: (fault.seat in ours, bool(fault.reason))).move
    position = game_before(record, move)
    if position.over:
        raise InputError(f"game {game} is over by then: its moves are 0 to {move - 1}")
    bot_class, seat = load_in_process(source), position.to_move
    print(printable(f"Game {game}, move {move}: the decision of {record.names[seat]} at seat {seat}."))
    if record.seeds is None:
        print("The record has no seeds, so self.rng starts from 0.")
    try:
        instance, view, differences = bring_to_decision(bot_class, record, move, control.bank if control else None)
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
