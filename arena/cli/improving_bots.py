"""The commands for making a bot stronger: review, compare, tune and diff."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from arena.bots import QUICK
from arena.cli import options as o
from arena.competition.pool import DEFAULT_CONTEST
from arena.competition.terms import MAX_TABLE_DEALS
from arena.errors import InputError
from arena.game.records import Record
from arena.rating.sequential import FieldTest, Hypotheses, SequentialTest
from arena.referee.clock import DEFAULT_CLOCK

if TYPE_CHECKING:
    from arena.hosting.bot_source import BotSource

# Any bot beats `random`, so games against it tell candidates apart least.
_USUAL_FIELD = [name for name in QUICK if name != "random"]
_MAX_TUNING_GAMES = 100_000_000
_MAX_DIFF_GAMES = 5000
_MAX_MISTAKES = 100_000

New = Annotated[str, typer.Argument(metavar="NEW", help="The bot that may be better.")]


def compare(
    new: New,
    old: Annotated[str, typer.Argument(metavar="OLD", help="The bot that takes every other seat, without --against.")],
    against: Annotated[
        list[str] | None, typer.Option(metavar="BOT", help="Let both play this bot, and not each other. Repeatable.")
    ] = None,
    players: o.Players = 2,
    rules: o.RuleSet = None,
    option: o.Options = None,
    deals: Annotated[
        int, typer.Option(metavar="N", min=1, max=MAX_TABLE_DEALS, help="The most deals to play at a table.")
    ] = 20_000,
    elo0: Annotated[float, typer.Option(metavar="E", help="A lead that counts as not better.")] = Hypotheses.elo0,
    elo1: Annotated[float, typer.Option(metavar="E", help="A lead that counts as better.")] = Hypotheses.elo1,
    alpha: Annotated[float, typer.Option(metavar="P", help="The chance of a wrong yes.")] = Hypotheses.alpha,
    beta: Annotated[float, typer.Option(metavar="P", help="The chance of a wrong no.")] = Hypotheses.beta,
    seed: o.Seed = None,
    clock: o.Clock = DEFAULT_CLOCK,
    out: o.Out = None,
    as_json: o.Json = False,
    contest: o.VersionsContest = DEFAULT_CONTEST,
) -> None:
    """Play on all cores until it is clear whether NEW is better."""
    from arena.cli.bot_arguments import named_bots
    from arena.cli.output import comparison
    from arena.cli.output.game_log import game_log
    from arena.cli.output.progress import live_line
    from arena.lab.build_and_check import build_and_check
    from arena.lab.compare import compare_against_field, compare_bots
    from arena.settings import load_settings

    pool, hypotheses = o.pool_from(rules, players, option, clock), Hypotheses(elo0, elo1, alpha, beta)
    o.check_seed(seed)
    cores, field = load_settings().workers, _copies(against or [], players)
    sources = build_and_check(named_bots([new, old, *field] if field else [new, *[old] * (players - 1)], contest))
    opponents = _one_of_each(sources[2:], players) if field else []
    test = FieldTest(hypotheses, len(opponents)) if field else SequentialTest(hypotheses)
    with game_log(out) as log, live_line(f"{pool}: playing the first deals") as show:

        def on_deal(records: list[Record]) -> None:
            log.add(records)
            show(comparison.progress(test))

        if isinstance(test, FieldTest):
            compare_against_field(test, pool, sources, deals, seed, cores, on_deal)
        else:
            compare_bots(test, pool, sources, deals, seed, cores, on_deal)
    log.print_faults(sources)
    games = test.deals * players * (2 * len(opponents) or 1)
    if as_json:
        print(
            json.dumps(
                pool.as_json() | {"verdict": test.conclusion, "games": games} | comparison.as_json(test, opponents)
            )
        )
    else:
        print(comparison.conclusion(test, sources[0].name, sources[1].name))
        print(f"The difference is {comparison.difference(test)}, from {games:,} games of {pool}.")
        if isinstance(test, FieldTest):
            print(f"\n{comparison.by_opponent(test, opponents, 'NEW', 'OLD')}")


def tune(
    bot: Annotated[str, typer.Argument(metavar="BOT", help="A bot with parameters. Those in BOT:size=0.7 are held.")],
    against: Annotated[
        list[str] | None,
        typer.Option(metavar="BOT", help=f"An opponent. Repeatable. Default: {', '.join(_USUAL_FIELD)}."),
    ] = None,
    games: Annotated[
        int, typer.Option(metavar="N", min=1, max=_MAX_TUNING_GAMES, help="The games in all, with the final test.")
    ] = 20_000,
    write: Annotated[bool, typer.Option("--write", help="If the result is better, write it into the bot.")] = False,
    restart: Annotated[bool, typer.Option("--restart", help="Do not go on with the same command's last run.")] = False,
    players: o.Players = 2,
    rules: o.RuleSet = None,
    option: o.Options = None,
    seed: o.Seed = None,
    clock: o.Clock = DEFAULT_CLOCK,
    as_json: o.Json = False,
    contest: o.VersionsContest = DEFAULT_CONTEST,
) -> None:
    """Search a bot's parameters on all cores, and test the result against its defaults.

    After Ctrl-C, the same command goes on where it stopped.
    """
    from arena.cli.bot_arguments import named_bots
    from arena.cli.output import tuning
    from arena.cli.output.game_log import GameLog
    from arena.lab.build_and_check import build_and_check, declared_params
    from arena.lab.tuning import saved_run, write_back
    from arena.lab.tuning.space import Space, searchable
    from arena.lab.tuning.tuner import Budget, Tuner
    from arena.referee.deals import new_secret
    from arena.settings import load_settings

    pool = o.pool_from(rules, players, option, clock)
    o.check_seed(seed)
    source, *field = build_and_check(named_bots([bot, *_copies(against or _USUAL_FIELD, players)], contest))
    opponents, declared = _one_of_each(field, players), declared_params(source)[1]
    searched = searchable(declared, held=source.settings, say=lambda news: print(news, file=sys.stderr))
    defaults = {name: param.default for name, param in searched.items()}
    if write:
        write_back.files_with_defaults(source, {**source.settings, **defaults})  # It had better fail before the games.
    budget = Budget.of(games, len(opponents) * players, len(Space(searched).defaults))
    ranges = [(name, vars(param)) for name, param in searched.items()]
    path = saved_run.path_for(list(map(saved_run.code_of, (source, *field))), ranges, pool.as_json(), budget, seed)
    run, log = None if restart else saved_run.SavedRun.load(path), GameLog(None, has_out_flag=False)
    with tuning.progress(budget, run) as on_step:
        tuner = Tuner(searched, budget, run or saved_run.SavedRun(seed or new_secret()), path, on_step, log.add)
        tuned = tuner.tune(pool, source, field, load_settings().workers)
    log.print_faults([source, *field])
    values, written = {**source.settings, **tuned.params}, []
    try:
        if write and tuned.is_better:
            written = write_back.write_defaults(source, values)
    finally:
        report = tuning.Report(source, pool, opponents, budget, defaults, values, tuned, written)
        print(json.dumps(report.as_json()) if as_json else report.as_text())


def diff(
    new: New,
    old: Annotated[str, typer.Argument(metavar="OLD", help="The bot to set it beside.")],
    records: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Take the positions from these games. Default: play some.")
    ] = None,
    deals: Annotated[int, typer.Option(metavar="N", min=1, max=_MAX_DIFF_GAMES, help="The most games to take.")] = 100,
    limit: Annotated[int, typer.Option(metavar="N", min=0, help="How many positions to show.")] = 5,
    players: o.Players = 2,
    rules: o.RuleSet = None,
    option: o.Options = None,
    seed: o.Seed = None,
    clock: o.Clock = DEFAULT_CLOCK,
    out: o.Out = None,
    as_json: o.Json = False,
    contest: o.VersionsContest = DEFAULT_CONTEST,
) -> None:
    """Show the positions in which two bots choose differently."""
    from arena.cli.bot_arguments import named_bots
    from arena.cli.output.disagreements import print_diff
    from arena.cli.output.game_log import game_log
    from arena.lab.build_and_check import build_and_check
    from arena.lab.diff import diff_bots
    from arena.lab.match import play_one_rotation
    from arena.lab.record_checks import finished_games

    pool = o.pool_from(rules, players, option, clock)
    o.check_seed(seed)
    if records and (out or rules or option or seed or players != 2):
        raise InputError("with --records no games are played: leave out --out, --players, --rules, --option and --seed")
    sources = build_and_check(named_bots([new, *[old] * (players - 1)], contest))
    with game_log(out) as log:
        games = finished_games(records, deals) if records else play_one_rotation(pool, sources, deals, seed)
        log.add([] if records else games)
    log.print_faults(sources)
    found = diff_bots(sources[0], sources[1], games, pool.control)
    print_diff(found, sources[0].name, sources[1].name, games, records or out, limit, as_json)


def _copies(opponents: Sequence[str], players: int) -> list[str]:
    """Return each opponent as often as it takes to fill the other seats of its table."""
    from arena.lab.field import MAX_OPPONENTS

    if len(opponents) > MAX_OPPONENTS:
        raise InputError(f"a field has at most {MAX_OPPONENTS} opponents")
    return [opponent for opponent in opponents for _ in range(players - 1)]


def _one_of_each(copies: Sequence["BotSource"], players: int) -> list[str]:
    return [source.name for source in copies[:: players - 1]]


def review(
    file: o.Records,
    bot: Annotated[str | None, typer.Option(metavar="NAME", help="Whose moves. Default: a line for each bot.")] = None,
    limit: Annotated[
        int, typer.Option(metavar="N", min=0, max=_MAX_MISTAKES, help="How many of the worst moves to show.")
    ] = 5,
    as_json: o.Json = False,
) -> None:
    """Show which moves and habits lose a bot's games. Exits 1 if something had to be left out."""
    from arena.cli.output.left_out import LeftOut
    from arena.cli.output.progress import live_line
    from arena.cli.output.review import print_overview, print_review
    from arena.lab.review.files import review_file

    leave_out = LeftOut()
    with live_line("Reviewing") as show:
        summaries = review_file(file, bot, limit, lambda game: show(f"Reviewing game {game:,}"), leave_out)
    reports = [{"bot": name, **summary.as_json()} for name, summary in summaries.items()]
    reports.sort(key=lambda report: -report["score"])
    if as_json:
        print(json.dumps({"bots": reports} if bot is None else reports[0]))
    elif bot is None:
        print_overview(reports)
    else:
        print_review(reports[0], file)
    raise typer.Exit(1 if leave_out.count else 0)
