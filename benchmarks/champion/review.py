"""Whether the review's chances come true, whether it finds blunders and weak bots, and how long it takes."""

import os
import random
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from statistics import median

import numpy as np

from arena import playouts
from arena.bots import REVISIONS
from arena.competition.pool import DEFAULT_CONTEST
from arena.game.records import Record
from arena.game.rules import Rules
from arena.lab.rate import tally_games
from arena.lab.review.game import review_game
from arena.lab.review.summary import Summary
from arena.native.game import NativeGame, python_game
from arena.rating.elo import results_of
from arena.rating.sums import Sums
from arena.service.contests.requests import ContestChange
from arena.service.contests.settings import change_contest
from arena.service.permissions import OPERATOR
from benchmarks.pages import arena_of, milliseconds
from benchmarks.search_strength import ARENA
from benchmarks.support.house_games import house_record

_DUEL = Rules("duel", 2)
_TABLES = [_DUEL, *(Rules("classic", players) for players in range(2, 6))]
_OTHER_HOUSE_BOTS = [name for name in REVISIONS if name != "champion"]
_SELF_PLAY_GAMES, _HOUSE_GAMES = 4000, 1500
# A planted move is worse than the best by at least this share of wins in playouts, which use no network.
_BLUNDER_GAP = 0.3


def calibration() -> None:
    print("By tenth of the chance given, the share of wins less that chance, in points:")
    for rules in _TABLES:
        rng = random.Random(str(rules))
        tables = {
            "self-play": [["champion"] * rules.players] * _SELF_PLAY_GAMES,
            "house bots": [rng.sample(_OTHER_HOUSE_BOTS, rules.players) for _ in range(_HOUSE_GAMES)],
        }
        for name, lineups in tables.items():
            gaps = _gaps_by_tenth(house_record(rules, rng.getrandbits(64), bots) for bots in lineups)
            print(f"{rules!s:<17}{name:<11}" + "".join(f"{100 * gap:+6.1f}" for gap in gaps), flush=True)


def _gaps_by_tenth(records: Iterable[Record]) -> list[float]:
    gaps = defaultdict(list)
    for review in map(review_game, records):
        assert review.scores
        for reviewed in review.moves:
            gaps[min(int(10 * reviewed.chance), 9)].append(review.scores[reviewed.seat] - reviewed.chance)
    return [float(np.mean(gaps[tenth])) for tenth in range(10)]


class _Planter:
    """Replaces one of seat 0's moves in a game, the first from `earliest` on for which playouts show a blunder."""

    def __init__(self, rng: random.Random) -> None:
        self._rng, self._earliest = rng, rng.randrange(60)
        self.planted: int | None = None

    def __call__(self, game: NativeGame, move: str) -> str:
        if game.to_move or self.planted is not None or len(game.moves) < self._earliest:
            return move
        view = python_game(game.rules, game.deck, game.moves).view(0)
        wins = {str(each): prospects.wins for each, prospects in playouts(view, self._rng, 200).items()}
        worst = min(wins, key=wins.__getitem__)
        if wins[move] - wins[worst] < _BLUNDER_GAP:
            return move
        self.planted = len(game.moves)
        return worst


def planted_blunders() -> None:
    for rules in (_DUEL, Rules("classic", 2), Rules("classic", 4)):
        for bot in ("champion", "search"):
            rng, summary, planted, ranks = random.Random(1), Summary(20), set(), list[int]()
            while len(ranks) < 100:
                planter = _Planter(rng)
                review = review_game(house_record(rules, rng.getrandbits(64), [bot] * rules.players, planter))
                if planter.planted is not None:
                    loss = review.moves[planter.planted].loss
                    ranks.append(sum(other.loss >= loss for other in review.own_moves(0)))
                    planted.add((len(ranks), planter.planted))
                    summary.add(len(ranks), review, 0)
            on_top = sum((found["game"], found["move"]) in planted for found in summary.as_json()["mistakes"])
            print(
                f"{rules}, {bot}: of 100 blunders, {ranks.count(1)} are their game's worst move and "
                f"{sum(rank <= 3 for rank in ranks)} among its three worst; they are {on_top} of the 20 worst of all",
                flush=True,
            )


def order_of_the_house_bots() -> None:
    for rules, games in (_DUEL, 150), (Rules("classic", 2), 200), (Rules("classic", 4), 60):
        rng, summaries = random.Random(1), {name: Summary(0) for name in REVISIONS}
        tables = [table for table in combinations(REVISIONS, rules.players) for _ in range(games)]
        records = [house_record(rules, rng.getrandbits(64), rng.sample(table, len(table))) for table in tables]
        for review in map(review_game, records):
            for seat, name in enumerate(review.record.names):
                summaries[name].add(0, review, seat)
        print(f"{rules}, a round-robin of {len(records):,} games:")
        for rated in results_of(Sums.of(tally_games(records)), 0).standings:
            report = summaries[rated.bot].as_json()
            figures = ", ".join(
                f"{key} {100 * report[key]:.1f}" for key in ("loss", "loss_error", "net_loss", "luck", "rest")
            )
            print(f"  {rated.bot:<9} Elo {rated.low:.0f} to {rated.high:.0f}, {figures}", flush=True)


def speed() -> None:
    with ExitStack() as stack:
        file = Path(stack.enter_context(tempfile.TemporaryDirectory()), "games.jsonl")
        records = [replace(house_record(_DUEL, seed, ["search"] * 2), bots=("a", "b")) for seed in range(100)]
        file.write_text("".join(record.to_json() + "\n" for record in records))
        one_core, began = {min(os.sched_getaffinity(0))}, time.perf_counter()
        command = [str(ARENA), "review", str(file), "--bot", "a"]
        subprocess.run(command, check=True, capture_output=True, preexec_fn=lambda: os.sched_setaffinity(0, one_core))
        moves = sum(len(record.moves) for record in records)
        print(
            f"`arena review` of 100 Duels with {moves:,} moves takes {time.perf_counter() - began:.1f} s on one core."
        )

        on, off = (arena_of(stack, [(5, 5000, 5)]) for _ in range(2))
        change_contest(off.store, OPERATOR, DEFAULT_CONTEST, ContestChange(review=False))
        requests = (on.browser, on.game), (off.browser, off.game), (on.browser, f"/api/v1{on.game}/review")
        times = [[milliseconds(*request) for request in requests] for _ in range(200)]
        with_review, without, afterwards = map(median, zip(*times, strict=True))
        print(
            f"A replay's page takes {with_review:.1f} ms, which is {with_review / without:.2f} times as long as with "
            f"review off. The review, which it fetches afterwards, takes {afterwards:.1f} ms."
        )
