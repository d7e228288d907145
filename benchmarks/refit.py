"""How long the scheduler takes to refit a large pool: reading its matches, the fit, and storing the ratings."""

import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np
from sqlalchemy import insert

from arena.competition.pool import Pool
from arena.game.rules import Rules
from arena.hosting.bot_source import BotSource
from arena.service import pools
from arena.service.bots import versions
from arena.service.games import tables
from arena.service.permissions import OPERATOR
from arena.service.rankings.reports import ranking
from arena.service.tournaments.standings import refit_pools_and_tournaments
from arena.settings import Settings
from arena.store.database import Store
from arena.store.models import DEFAULT_CONTEST_ID, JobRow, MatchRow
from arena.store.packing import pack_sums
from benchmarks.support.simulation import simulated_match

BOTS = 500
GAMES = 10_000_000
GAMES_A_MATCH = 100


def fill(store: Store, pool: Pool, rng: np.random.Generator) -> None:
    """Matches at random tables, stored as workers store them, but without their games, which no fit reads."""
    seats = pool.rules.players
    deals, elos = GAMES_A_MATCH // seats, {f"bot{number}": rng.normal(0, 200) for number in range(BOTS)}
    lineups = [[f"bot{n}" for n in rng.choice(BOTS, seats, replace=False)] for _ in range(GAMES // GAMES_A_MATCH)]
    with store.write(exclusive=True) as session:
        stored = {name: versions.ensure_ownerless(session, name, BotSource(name), DEFAULT_CONTEST_ID) for name in elos}
        shared = {
            "pool_id": pools.ensure(session, pool, DEFAULT_CONTEST_ID).id,
            "secret": "bench",
            "rated": True,
            "deals_unplanned": 0,
        }
        ids = tables.create(session, "ladder", [[(n, stored[n]) for n in names] for names in lineups], deals, **shared)
        done = {"first_deal": 0, "deals": deals, "rated": True, "serial": 1}
        job = {"kind": "ladder", "priority": 0, "needs_sandbox": False, "state": "done"}
        session.execute(insert(JobRow), [job | {"id": table_id} for table_id in ids])
        sums = (pack_sums([stored[n].id for n in names], simulated_match(names, elos, deals, rng)) for names in lineups)
        session.execute(
            insert(MatchRow), [done | {"table_id": t, "job_id": t, "sums": s} for t, s in zip(ids, sums, strict=True)]
        )


def timed_refit(store: Store) -> float:
    with store.write() as session:
        pools.mark_changed(session)
    began = time.perf_counter()
    refit_pools_and_tournaments(store, at_once=True)
    return time.perf_counter() - began


if __name__ == "__main__":
    for rules in (Rules("duel", 2), Rules("classic", 4)):
        with (
            tempfile.TemporaryDirectory() as folder,
            closing(Store.open(Settings(data=Path(folder), database_url=None))) as store,
        ):
            fill(store, Pool(rules), np.random.default_rng(1))
            first, *later = (timed_refit(store) for _ in range(4))
            ranked = ranking(store, OPERATOR, Pool(rules))
            assert (len(ranked.standings), ranked.games) == (BOTS, GAMES)
            print(
                f"{rules}: {len(ranked.standings)} bots and {ranked.games:,} games refitted in {first:.2f} s, "
                f"then in {min(later):.2f} to {max(later):.2f} s, at most {max(later) / 2:.2f} of the 2 s allowed",
                flush=True,
            )
