"""`arena match`."""

from arena.cli import options as o
from arena.competition.terms import DEFAULT_DEALS
from arena.errors import InputError
from arena.game.rules import TABLE_SIZES
from arena.referee.clock import DEFAULT_CLOCK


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
    from arena.lab.match import play_local_match
    from arena.lab.prepare import prepared

    sources = find_bots(bots)
    if len(sources) < min(TABLE_SIZES):
        raise InputError(f"too few bots: a match needs at least 2, as in: arena match {bots[0]} greedy")
    if len(sources) > max(TABLE_SIZES):
        raise InputError(f"too many bots: a table seats at most 5, not {len(sources)}. Use arena tournament.")
    pool = o.pool_from(rules, len(sources), option, clock)
    o.check_seed(seed)
    sources = prepared(sources)
    games = deals * len(sources)
    with game_log(out) as log, progress_bar(str(pool), games) as on_progress:
        results = play_local_match(pool, sources, deals, seed, log.add, on_progress)
    log.print_faults(sources)
    print_standings(str(pool), games, results, as_json, details, **pool.as_json())
