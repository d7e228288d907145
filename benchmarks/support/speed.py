"""Decisions a second under random play at four-seat classic: the engine, the referee, and a whole tournament."""

import os
import random
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import get_context
from pathlib import Path

import numpy as np

import arena
from arena import Game, Rules, rl
from arena.bots import random as random_bot
from arena.bots import search
from arena.competition.pool import Pool
from arena.competition.terms import Terms
from arena.hosting.hosted_bot import HostedBot
from arena.native import library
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


def native_engine(seconds: float) -> float:
    rng = random.Random(0)
    return rate(lambda: library.play_at_random(library.rules_code(POOL.rules), 1000, rng.getrandbits(64)), seconds)


def vector_env(seconds: float) -> float:
    """Steps of the Duel with observations and masks. Choosing the actions is left out, as that is the caller's work."""
    env, rng = rl.VectorEnv("duel"), np.random.default_rng(0)
    step, steps, spent = env.reset(), 0, 0.0
    while spent < seconds / 4:
        actions = (step.masks * rng.integers(1, 128, step.masks.shape[1], np.int8)).argmax(axis=1)
        began = time.perf_counter()
        step = env.step(actions)
        steps, spent = steps + env.games, spent + time.perf_counter() - began
    return steps / spent


def after_moves(seconds: float) -> float:
    """Positions a second from `VectorEnv.after_moves`, along 512 Duels of random play."""
    env, rng = rl.VectorEnv("duel"), np.random.default_rng(0)
    positions, spent = 0, 0.0
    env.reset()
    while spent < seconds / 4:
        began = time.perf_counter()
        after = env.after_moves()
        positions, spent = positions + len(after.rows), spent + time.perf_counter() - began
        env.step(after.actions[after.best(rng.random(len(after.rows)))])
    return positions / spent


def after_moves_in_python(seconds: float) -> float:
    """The same by copying the game for each move, which does not even keep new cards face down."""
    rng, rules = random.Random(0), Rules("duel", 2)

    def play() -> int:
        game, positions = Game(rules, rng.sample(rules.deck, len(rules.deck))), 0
        while not game.over:
            for move in (moves := game.legal_moves()):
                (moved := game.copy()).apply(move)
                rl.observe(moved.view(game.to_move))
            positions += len(moves)
            game.apply(rng.choice(moves))
        return positions

    return rate(play, seconds)


def pettingzoo_env(seconds: float) -> float:
    env, rng = rl.env("duel"), random.Random(0)

    def play() -> int:
        env.reset()
        while not env.unwrapped.game.over:
            env.step(rng.choice(np.flatnonzero(env.last()[0]["action_mask"])))
        return len(env.unwrapped.game.moves)

    return rate(play, seconds)


def playouts(seconds: float, *, native: bool) -> float:
    """Playouts a second by the habits of `search`, 20 for each move of each decision of a Duel, with their sampling."""
    rng, rules = random.Random(0), Rules("duel", 2)
    game, views = Game(rules, rng.sample(rules.deck, len(rules.deck))), []
    while not game.over:
        views.append(game.view(game.to_move))
        game.apply(search.habit(game))

    def play() -> int:
        for view in views[::8]:
            if native:
                arena.playouts(view, rng, 20)
                continue
            for number in range(20):
                world = view.sample(rng)
                for move in view.legal:
                    search.play_out(world.copy(), move, alert=number % 2 == 1)
        return sum(20 * len(view.legal) for view in views[::8])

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
