"""`arena compare`."""

import json
from typing import Annotated

import typer

from arena.cli import options as o
from arena.competition.terms import MAX_TABLE_DEALS
from arena.game.records import Record
from arena.rating.sequential import Hypotheses, SequentialTest
from arena.referee.clock import DEFAULT_CLOCK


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
    from arena.lab.compare import compare_bots
    from arena.lab.prepare import prepared
    from arena.settings import load_settings

    pool, test = o.pool_from(rules, players, option, clock), SequentialTest(Hypotheses(elo0, elo1, alpha, beta))
    o.check_seed(seed)
    cores = load_settings().workers
    sources = prepared(find_bots([new, *[old] * (players - 1)]))
    with game_log(out) as log, live_line(f"{pool}: playing the first deals") as show:

        def on_deal(records: list[Record]) -> None:
            log.add(records)
            lower, upper = test.hypotheses.bounds
            evidence = f"evidence {test.log_likelihood_ratio:+.2f}, deciding at {lower:+.2f} or {upper:+.2f}"
            show(f"deal {test.deals:,}: {_difference(test)}; {evidence}")

        compare_bots(test, pool, sources, deals, seed, cores, on_deal)
    log.print_faults(sources)
    games = test.deals * players
    if as_json:
        result = {"verdict": test.conclusion, "games": games, **test.difference._asdict(), "identical": test.identical}
        print(json.dumps(pool.as_json() | result))
    else:
        print(_sentence(test, sources[0].name, sources[1].name))
        print(f"The difference is {_difference(test)}, from {games:,} games of {pool}.")


def _difference(test: SequentialTest) -> str:
    elo, low, high = test.difference
    return f"{elo:+.0f} Elo (95% interval {low:+.0f} to {high:+.0f})"


def _sentence(test: SequentialTest, new: str, old: str) -> str:
    if test.identical:
        return f"No difference was seen: {new} and {old} made the same moves in all {test.deals:,} deals."
    elo0, elo1 = test.hypotheses.elo0, test.hypotheses.elo1
    return {
        "better": f"{new} is better than {old}." if elo0 >= 0 else f"{new} is less than {-elo0:g} Elo behind {old}.",
        "not-better": f"{new} is not better than {old}" + (f", or by less than {elo1:g} Elo." if elo1 > 0 else "."),
        "undecided": f"It is still open whether {new} is better than {old}. Allow more with --deals.",
    }[test.conclusion]
