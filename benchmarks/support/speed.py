"""Decisions a second under random play at four-seat classic: the engine, the referee, and a whole tournament."""

import os
import random
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import get_context
from pathlib import Path

from arena import Game, Rules
from arena.bots import random as random_bot
from arena.competition.pool import Pool
from arena.competition.terms import Terms
from arena.hosting.hosted_bot import HostedBot
from arena.referee.deals import Dealer
from arena.referee.match import Referee
from arena.service.permissions import OPERATOR
from arena.service.tournaments import reports
from arena.service.tournaments.announce import TournamentRequest, announce
from arena.service.tournaments.export import full_records
from benchmarks.support.cluster import WORKERS, Cluster
from benchmarks.support.peers import rate

POOL = Pool(Rules("classic", 4))
REFEREE_DEALS = 512
TOURNAMENT_DEALS = 2000


@contextmanager
def on_cores(count: int) -> Iterator[None]:
    """This thread, and all that it starts."""
    usual = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(usual)[:count])
    try:
        yield
    finally:
        os.sched_setaffinity(0, usual)


def engine(seconds: float) -> float:
    rules, rng = POOL.rules, random.Random(0)
    choice = rng.choice

    def play() -> int:
        game = Game(rules, sorted(rules.deck, key=lambda _: rng.random()))
        while not game.over:
            game.apply(choice(game.legal_moves()))
        return len(game.moves)

    return rate(play, seconds)


def engines(count: int) -> float:
    """Of so many that run at once and share nothing, which shows what the machine's second core is worth."""
    with ProcessPoolExecutor(count, mp_context=get_context("spawn")) as pool:
        return sum(pool.map(engine, [2] * count))


@on_cores(1)
def referee() -> float:
    """Wall time, with the bots' start-up."""
    bots, began = [HostedBot.house(f"random#{seat}", "random") for seat in range(4)], time.perf_counter()
    with Referee(Dealer(POOL.rules, "bench", 0), bots, POOL.control) as table:
        decisions = sum(len(record.moves) for deal in table.play(range(REFEREE_DEALS)) for record in deal)
    return decisions / (time.perf_counter() - began)


def tournament(workers: int) -> float:
    """Four uploaded bots, from the announcement to the final standings, with every service on as many cores."""
    with on_cores(workers), Cluster("embedded", WORKERS[:workers]) as cluster:
        store, bots = cluster.store, cluster.upload_bots(4, Path(random_bot.__file__).read_text(), POOL.rules)
        began = time.time()
        number = announce(
            store, OPERATOR, TournamentRequest(POOL, Terms(workers * TOURNAMENT_DEALS), bots, seed="bench")
        )
        while (finished := reports.summary(store, OPERATOR, number).finished_at) is None:
            time.sleep(2)
        return sum(len(record.moves) for record in full_records(store, OPERATOR, number)) / (finished - began)
