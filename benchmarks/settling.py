"""Whether a podium that is called sure is right, what settling it costs, and whether ranges of places hold."""

from collections.abc import Mapping
from itertools import combinations
from statistics import NormalDist, mean, median
from typing import NamedTuple

import numpy as np

from arena.competition.round_robin import round_robin
from arena.competition.settling import next_round, usual_budget
from arena.rating.elo import Fit
from arena.rating.sums import Sums
from arena.rating.tally import Tally, merged
from benchmarks.support.simulation import simulated_match

BOTS, DEALS, PLACES, RUNS = 40, 10, 3, 400


class Run(NamedTuple):
    sure: bool
    right: bool
    games: int
    covered_at_first: float
    covered_at_last: float
    """The share of bots whose range of places holds their true one."""


def random_field(spread: float, rng: np.random.Generator, bots: int = BOTS) -> dict[str, float]:
    return {f"bot{number:02}": rng.normal(0, spread) for number in range(bots)}


def settle(elos: Mapping[str, float], rng: np.random.Generator, seats: int = 2, budget: int | None = None) -> Run:
    """Play a simulated round-robin and its settling rounds, by the arena's own rule."""
    names, truth = list(elos), sorted(elos, key=lambda bot: -elos[bot])
    tables, deals, tallies, covered = round_robin(len(names), seats, DEALS), DEALS, list[Tally](), []
    budget = budget or usual_budget(len(tables) * deals * seats)
    for rounds_played in range(100):
        tallies = merged(tallies + [simulated_match(sorted(names[n] for n in t), elos, deals, rng) for t in tables])
        fit, games = Fit(Sums.of(tallies), None), sum(tally.games for tally in tallies)
        ratings, in_doubt = fit.ratings(), fit.in_doubt(PLACES)
        names = list(ratings)
        covered.append(
            mean((r.best_place or 0) <= truth.index(b) + 1 <= (r.worst_place or 0) for b, r in ratings.items())
        )
        groups = [[names.index(bot) for bot in group] for group in in_doubt]
        if not (planned := next_round(groups, [None] * len(names), seats, rounds_played, budget - games)):
            break
        tables, deals = planned
    return Run(not in_doubt, names[:PLACES] == truth[:PLACES], games, covered[0], covered[-1])


def even_games_needed(elos: Mapping[str, float], rng: np.random.Generator) -> float:
    """Return the games of an even round-robin that is as likely as not to make the true podium 95% sure at one look.

    The variances are measured in one simulated round-robin, and shrink in proportion to the number of deals.
    """
    deals, truth = 100, sorted(elos, key=lambda bot: -elos[bot])
    tallies = [simulated_match(pair, elos, deals, rng) for pair in combinations(sorted(elos), 2)]
    fit = Fit(Sums.of(tallies), None)
    leads = [
        (elos[bot] - elos[other]) / fit.spread_of_lead(bot, other)
        for place, bot in enumerate(truth[:PLACES])
        for other in truth[place + 1 : PLACES + 5]
    ]
    factor = DEALS / deals
    while sum(NormalDist().cdf(-lead * factor**0.5) for lead in leads) > 0.05:
        factor *= 1.05
    return factor * sum(tally.games for tally in tallies)


def report(label: str, spread: float, seats: int = 2, runs: int = RUNS) -> None:
    rng = np.random.default_rng(1)
    fields = [random_field(spread, rng) for _ in range(runs)]
    played = [settle(elos, rng, seats) for elos in fields]
    sure = [(elos, run) for elos, run in zip(fields, played, strict=True) if run.sure]
    print(f"{label}: {len(sure)} of {runs} podiums called sure, {sum(not run.right for _, run in sure)} of those wrong")
    first, last = (mean(run.covered_at_first for run in played), mean(run.covered_at_last for run in played))
    print(f"  ranges of places cover {first:.1%} after the round-robin, and {last:.1%} at the end", flush=True)
    if sure and seats == 2:
        games, even = [run.games for _, run in sure], [even_games_needed(elos, rng) for elos, _ in sure]
        ratios = [own / other for own, other in zip(games, even, strict=True)]
        print(
            f"  those took {mean(games):,.0f} games on average, and an even round-robin {mean(even):,.0f}: "
            f"ratio {sum(games) / sum(even):.3f}, median ratio {median(ratios):.3f}",
            flush=True,
        )


if __name__ == "__main__":
    report("Duel, strengths spread by 100 Elo", 100)
    report("Duel, spread by 30 Elo", 30)
    report("Duel, all but equal", 1, runs=200)
    report("Four seats, spread by 100 Elo", 100, seats=4, runs=100)
