"""What the scheduler spends on each match when there are 1,000 bots and 100 workers, on PostgreSQL."""

import tempfile
import time
from contextlib import closing
from pathlib import Path

from sqlalchemy import select, update

from arena.competition.terms import Terms
from arena.service import pools
from arena.service.jobs import heartbeats
from arena.service.ladders.switching import switch_ladder
from arena.service.permissions import OPERATOR
from arena.service.scheduler.round import run_round
from arena.service.tournaments.announce import TournamentRequest, create
from arena.service.tournaments.standings import refit_pools_and_tournaments
from arena.settings import Settings
from arena.store.database import Store
from arena.store.models import BotRow, JobRow
from benchmarks.support.large_arena import POOL, fill
from benchmarks.support.servers import PostgreSQL

BOTS, WORKERS, GAMES = 1000, 100, 100_000
IN_THE_LARGEST_ROUND_ROBIN = 141


def seconds_a_match(store: Store) -> float:
    """In a round that finds every worker free."""
    with store.write() as session:
        session.execute(update(JobRow).where(JobRow.state == "queued").values(state="cancelled"))
        heartbeats.beat(session, heartbeats.Service("workers", "worker", WORKERS, sandboxed=True))
    sent: list[int] = []
    began = time.perf_counter()
    run_round(store, sent.append)
    return (time.perf_counter() - began) / len(sent)


def measure(store: Store) -> None:
    fill(store, BOTS, GAMES, in_tournament=2)
    with store.write() as session:
        session.execute(update(JobRow).values(worked_at=0))
        pools.mark_changed(session)
    began = time.perf_counter()
    refit_pools_and_tournaments(store, at_once=True)
    print(f"a refit of {BOTS:,} bots and {GAMES:,} games: {time.perf_counter() - began:.2f} s", flush=True)
    switch_ladder(store, OPERATOR, POOL, 5)
    print(f"planning a ladder's match: {1000 * seconds_a_match(store):.0f} ms", flush=True)
    switch_ladder(store, OPERATOR, POOL, None)
    with store.write(exclusive=True) as session:
        names = session.scalars(select(BotRow.name).where(~BotRow.house).limit(IN_THE_LARGEST_ROUND_ROBIN)).all()
        create(session, TournamentRequest(POOL, Terms(1000), list(names)))
    print(f"planning a match of the largest round-robin: {1000 * seconds_a_match(store):.0f} ms", flush=True)


if __name__ == "__main__":
    with (
        PostgreSQL() as server,
        tempfile.TemporaryDirectory() as folder,
        closing(Store.open(Settings(data=Path(folder), database_url=server.url))) as opened,
    ):
        measure(opened)
