"""How busy the scheduler keeps 100 workers with 1,000 bots, on real PostgreSQL and Redis.

The workers are threads. They take their jobs from Redis, and claim, renew and commit them as real ones do, but in place
of playing they wait for as long as the games would take.
"""

import base64
import json
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import replace
from multiprocessing import get_context
from unittest.mock import patch

import numpy as np
import redis
from sqlalchemy import select

from arena.competition.heats import Costs
from arena.competition.terms import Terms
from arena.game.records import Record
from arena.hosting.sandbox.setup import sandboxes_for
from arena.referee.live_match import GameKey, LiveMatch
from arena.referee.pace import Pace
from arena.service.bots import paces
from arena.service.games import play_heat
from arena.service.job_handlers import run_job
from arena.service.jobs import heartbeats
from arena.service.jobs.held_lease import Worker
from arena.service.ladders.switching import switch_ladder
from arena.service.permissions import OPERATOR
from arena.service.tournaments.announce import TournamentRequest, announce
from arena.service.tournaments.export import full_records
from arena.settings import Settings
from arena.store.database import Store
from arena.store.models import BotRow, VersionRow
from arena_worker.app import QUEUE
from benchmarks.support.cluster import Cluster
from benchmarks.support.large_arena import POOL, fill

BOTS, WORKERS, GAMES, IN_THE_ROUND_ROBIN = 1000, 100, 100_000, 300
PACE = Pace(move_seconds=0.002)
WARM_UP_SECONDS, SECONDS = 45, 90
_PROCESSES = 10

playing: list[tuple[float, float]] = []
"""When each simulated heat began and ended."""


class SimulatedReferee:
    """Stands in for HeatReferee. Every game is a copy of `sample`, with a random winner."""

    sample: Record
    lag, players = 0.0, dict[str, object]()

    def __init__(self, *_: object, on_tick: Callable[[int], None], paces: Mapping[str, Pace], **__: object) -> None:
        self._on_tick, self._costs = on_tick, Costs(POOL.rules, paces)

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        pass

    def play_matches(self, matches: Sequence[LiveMatch]) -> None:
        starts = 2 * sum(map(self._costs.start_seconds, {name for match in matches for name in match.names}))
        began, rng = time.monotonic(), np.random.default_rng()
        end = began + starts + sum(len(match.deals) * self._costs.deal_seconds(match.names) for match in matches)
        playing.append((began, end))
        while (left := end - time.monotonic()) > 0:
            time.sleep(min(left, 0.5))
            self._on_tick(0)
        for match in matches:
            for key in (GameKey(deal, rotation) for deal in match.deals for rotation in (0, 1)):
                bots = tuple(match.names[:: 1 - 2 * key.rotation])
                places = (1, 2) if rng.random() < 0.5 else (2, 1)
                match.progress.finished[key] = replace(self.sample, bots=bots, deal=key.deal, places=places)


def work(worker: Worker, broker: redis.Redis, stop: threading.Event) -> None:
    while not stop.is_set():
        if message := broker.brpop([QUEUE], timeout=1):
            (job_id,), *_ = json.loads(base64.b64decode(json.loads(message[1])["body"]))
            run_job(worker, job_id)


def some_workers(settings: Settings, until: float) -> list[tuple[float, float]]:
    """Run one process's share of the workers until that `time.monotonic()`, and return when they played."""
    with ExitStack() as stack:
        store, stop = stack.enter_context(closing(Store(settings))), threading.Event()
        SimulatedReferee.sample = next(full_records(store, OPERATOR, 1))
        stack.enter_context(patch.object(play_heat, "HeatReferee", SimulatedReferee))
        stack.enter_context(patch.object(play_heat._PlayedHeat, "_make_runnable", lambda *_: None))
        broker = stack.enter_context(redis.Redis.from_url(settings.redis_url or ""))
        stack.enter_context(patch.object(play_heat._PlayedHeat, "_what_is_missing", lambda *_: None))
        worker = Worker(settings, store, sandboxes_for(settings)[0], stop.is_set)
        for _ in range(WORKERS // _PROCESSES):
            thread = threading.Thread(target=work, args=(worker, broker, stop))
            thread.start()
            stack.callback(thread.join)
        stack.callback(stop.set)
        time.sleep(until - time.monotonic())
    return playing


def busy_share(start_the_work: Callable[[Store], object]) -> str:
    with Cluster("servers", workers=()) as cluster, ProcessPoolExecutor(_PROCESSES, get_context("spawn")) as pool:
        store = cluster.store
        fill(store, BOTS, GAMES, in_tournament=2)
        with store.write(exclusive=True) as session:
            paces.record(session, POOL.rules, dict.fromkeys(session.scalars(select(VersionRow.id)), PACE))
        start_the_work(store)
        settings = Settings(service_name="simulated", database_url=cluster.postgresql.url, redis_url=cluster.redis.url)
        began = time.monotonic() + WARM_UP_SECONDS
        with heartbeats.heartbeat(store, heartbeats.Service("simulated", "worker", WORKERS, sandboxed=True)):
            shares = pool.map(some_workers, [settings] * _PROCESSES, [began + SECONDS] * _PROCESSES)
            heats = [heat for share in shares for heat in share]
        busy = sum(max(min(end, began + SECONDS) - max(start, began), 0) for start, end in heats)
        ((failures,),) = cluster.rows("SELECT sum(failures) FROM jobs")
        return f"{busy / (WORKERS * SECONDS):.1%} busy, {len(heats)} heats, {failures} failed attempts"


def start_a_round_robin(store: Store) -> None:
    with store.read() as session:
        names = session.scalars(select(BotRow.name).where(~BotRow.house).limit(IN_THE_ROUND_ROBIN)).all()
    announce(store, OPERATOR, TournamentRequest(POOL, Terms(10), list(names)))


if __name__ == "__main__":
    print(
        f"a ladder of {BOTS:,} bots: {busy_share(lambda store: switch_ladder(store, OPERATOR, POOL, 25))}", flush=True
    )
    print(f"a round-robin of {IN_THE_ROUND_ROBIN}: {busy_share(start_a_round_robin)}")
