"""`arena tournament`."""

import os
import re
import sys

from arena.cli import options as o
from arena.competition.round_robin import table_count
from arena.errors import ArenaError
from arena.referee.clock import DEFAULT_CLOCK


def tournament(
    bots: o.Bots,
    players: o.Players = 2,
    rules: o.RuleSet = None,
    option: o.Options = None,
    deals: o.Deals = o.DEFAULT_DEALS,
    seed: o.Seed = None,
    clock: o.Clock = DEFAULT_CLOCK,
    out: o.Out = None,
    as_json: o.Json = False,
) -> None:
    """Play a stored, rated round-robin on the arena's workers.

    A BOT may also be a submitted one, as OWNER/NAME. If no workers are running, some are started for the occasion.
    """
    from arena.cli.arena_store import open_arena
    from arena.cli.game_log import game_log
    from arena.cli.progress import progress_bar
    from arena.cli.standings import print_standings
    from arena.hosting.bot_source import find_bots
    from arena.operations import tournament_report
    from arena.operations.await_tournament import await_tournament
    from arena.operations.check_bots import prepared
    from arena.operations.start_tournament import start_tournament
    from arena.store.results import tournament_records

    local = [argument for argument in bots if not _names_a_submitted_bot(argument)]
    sources = find_bots(local)
    pool = o.pool_from(rules, players, option, clock)
    table_count(len(bots), players, deals)  # Refuses an impossible size before any bot is built.
    o.check_seed(seed)
    ready = iter(prepared(sources, for_workers=True))
    entrants = [next(ready) if argument in local else argument for argument in bots]
    with open_arena() as (settings, store), game_log(out) as log:
        print(f"Using the arena in {store.url if settings.database_url else settings.data.absolute()}", file=sys.stderr)
        number = start_tournament(store, pool, entrants, deals, seed)
        scheduled = tournament_report.summary(store, number)
        assert scheduled is not None
        games = scheduled.games_scheduled
        title = f"Tournament {number} ({pool})"
        try:
            with progress_bar(title, games) as on_progress:
                report = await_tournament(settings, store, number, on_progress)
        except KeyboardInterrupt:
            print(f"Interrupted. Tournament {number} is stored, and `arena up` plays the rest.", file=sys.stderr)
            raise
        if out or any(standing.forfeits for standing in report.standings):
            log.add(tournament_records(store, number))
    log.print_faults()
    summary = report.summary
    if not summary.rated:
        print("This seed was used before, so these games do not count in the pool's ranking.", file=sys.stderr)
    print_standings(title, summary.games, report.standings, as_json, tournament=number, **pool.as_json())
    if summary.failed_matches:
        missing = f"{games - summary.games:,} of {games:,} games could not be played"
        raise ArenaError(f"{missing}, through no fault of a bot: {report.last_failure}")


def _names_a_submitted_bot(argument: str) -> bool:
    looks_like_it = re.fullmatch("[a-z0-9][a-z0-9_-]+/[^/]+", argument) and not argument.endswith((".py", ".zip"))
    return bool(looks_like_it) and not os.path.exists(argument)
