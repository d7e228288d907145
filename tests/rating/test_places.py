"""Chances of being the best, ranges of places, and settling a podium in simulation."""

from itertools import combinations
from statistics import mean

import numpy as np
import pytest

from arena.competition.settling import next_round
from arena.rating.elo import Fit
from arena.rating.standing import podium_verdict
from arena.rating.sums import Sums
from benchmarks.settling import random_field, settle
from benchmarks.support.simulation import simulated_match


def fitted(elos, deals, more=()):
    rng = np.random.default_rng(1)
    tallies = [simulated_match(pair, elos, deals, rng) for pair in combinations(elos, 2)]
    return Fit(Sums.of([*tallies, *(simulated_match(pair, elos, 100_000, rng) for pair in more)]), None)


def test_of_two_bots_the_chance_of_being_best_is_that_of_being_above_the_other():
    first, second = fitted({"a": 20, "b": 0}, 50).ratings().values()
    assert first.chance_best == pytest.approx(first.above_next, abs=0.01)
    assert first.chance_best + second.chance_best == pytest.approx(1)


def test_a_range_of_places_spans_just_the_bots_that_are_not_surely_apart():
    fit = fitted({"a": 400, "b": 200, "c": 200, "d": 0}, 300)
    assert {bot: rating.place_range for bot, rating in fit.ratings().items()} == {
        "a": "1",
        "b": "2 to 3",
        "c": "2 to 3",
        "d": "4",
    }
    assert (fit.in_doubt(1), [sorted(group) for group in fit.in_doubt(2)]) == ([], [["b", "c"]])


def test_chances_and_places_are_among_the_listed_bots():
    ratings = fitted({"old": 400, "b": 200, "c": 0}, 300).ratings(listed={"b", "c"})
    assert [(r.chance_best, r.best_place) for r in ratings.values()] == [(None, None), (1, 1), (0, 2)]


def test_games_among_a_few_neither_lift_nor_sink_them_together():
    elos = {"a": 210, "b": 200, "c": 100, "d": 0}
    before, after = (fitted(elos, 50, more).ratings() for more in ([], [("a", "b")]))
    assert after["a"].elo + after["b"].elo == pytest.approx(before["a"].elo + before["b"].elo, abs=2)


@pytest.mark.slow
@pytest.mark.parametrize("spread", [1, 100])
def test_a_podium_that_is_called_sure_is_right_and_the_ranges_hold_the_true_places(spread):
    rng = np.random.default_rng(spread)
    runs = [settle(random_field(spread, rng, bots=12), rng) for _ in range(40)]
    assert sum(run.sure and not run.right for run in runs) <= 2
    assert sum(run.sure for run in runs) >= (15 if spread == 100 else 0)
    assert mean(run.covered_at_first for run in runs) >= 0.93
    assert max(run.games for run in runs) <= 66 * 20 + 20_000


def test_only_bots_in_doubt_play_on_unless_a_table_needs_their_neighbours():
    nobody = [None] * 6
    assert next_round([[0, 1], [3, 4]], nobody, 2, 0, 10_000).tables == [(0, 1), (3, 4)]
    assert next_round([[2, 3]], nobody, 4, 0, 10_000).tables == [(1, 2, 3, 4)]
    assert next_round([[0, 1]], [7, 7, 8], 2, 0, 10_000).tables == [(0, 2), (1, 2)]


def test_the_rounds_grow_and_together_spend_the_budget_exactly():
    left, sizes = 20_000, []
    while planned := next_round([[0, 1]], [None] * 2, 2, len(sizes), left):
        sizes.append(planned.deals)
        left -= 2 * planned.deals
    assert (len(sizes), sizes == sorted(sizes), left) == (10, True, 0)


def test_a_doubt_about_second_place_does_not_call_the_first_too_close():
    verdict = podium_verdict(2, [["b", "c"]])
    assert verdict == "The first 2 places are not 99.5% sure. The order of b, c is too close to call."
