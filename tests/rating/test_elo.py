import random
from dataclasses import replace
from itertools import permutations
from math import log, log10, sqrt

import choix
import numpy as np
import pytest

from arena.lab.rate import tally_games
from arena.rating.elo import Fit, fit
from arena.rating.sums import Sums
from arena.rating.tally import Placing, Tally, merged
from benchmarks.support.simulation import coverage, placing, simulated_deals, simulated_match, tallies_of
from tests.support.bots import DUEL
from tests.support.positions import random_record

ELOS = {"greedy": 1500, "a": 1250, "b": 1480, "c": 1620, "d": 1800}
WIN, LOSS, DRAW = map(placing, [(1, 2), (2, 1), (1, 1)])


def duels(deals, bots=("new", "greedy")):
    return [Tally.of_deal(bots, games) for games in deals]


def by_name(tallies):
    return {standing.bot: standing for standing in fit(tallies)}


def margin(standing):
    return (standing.high - standing.low) / 2


@pytest.mark.parametrize("seats", [2, 4])
def test_the_fit_agrees_with_choix_within_one_elo(seats):
    deals = list(simulated_deals(ELOS, seats, 200, np.random.default_rng(1)))
    names = list(ELOS)
    wins = [
        (names.index(bots[a]), names.index(bots[b]))
        for bots, games in deals
        for game in games
        for a, b in permutations(range(seats), 2)
        if game.places[a] < game.places[b]
    ]
    theirs = choix.ilsr_pairwise(len(names), wins) * 400 / log(10)
    ours = by_name(tallies_of(deals))
    assert [ours[name].elo for name in names] == pytest.approx(list(1500 + theirs - theirs[0]), abs=1)


def test_shuffling_the_results_changes_nothing():
    tallies = tallies_of(simulated_deals(ELOS, 3, 30, np.random.default_rng(2)))
    assert fit(random.Random(1).sample(tallies, len(tallies))) == fit(tallies)


def test_records_are_grouped_by_deal_in_any_order():
    records = [random_record(DUEL, n, deal=n // 2, bots=("a", "b")[:: (-1) ** n]) for n in range(20)]
    (tally,) = tally_games(random.Random(1).sample(records, 20))
    assert [tally] == tally_games(records)
    assert (tally.deals, tally.games_per_deal) == (10, 2)
    assert tally_games(replace(record, deal=None) for record in records)[0].deals == 20


def test_three_wins_in_four_are_191_elo_and_a_shared_place_is_half_a_win():
    tallies = duels([[WIN, DRAW]] * 1000)
    standings = by_name(tallies)
    assert standings["greedy"].elo == 1500
    assert standings["new"].elo == pytest.approx(1500 + 400 * log10(3), abs=0.1)
    assert Sums.of(tallies).head_to_head() == {("new", "greedy"): (2000, 1500), ("greedy", "new"): (2000, 500)}


def test_without_greedy_the_mean_is_1500():
    first, second = fit(duels([[WIN, DRAW]] * 10, ("a", "b")))
    assert first.elo + second.elo == pytest.approx(3000)


def test_independent_games_give_the_textbook_interval_for_the_lead_over_the_anchor():
    standings = by_name(duels([[WIN], [LOSS]] * 5000))
    of_the_difference = 1.96 * 400 / log(10) / sqrt(10_000 / 4)
    assert (margin(standings["new"]), margin(standings["greedy"])) == (pytest.approx(of_the_difference, abs=0.1), 0)


def test_the_deal_is_the_unit_so_games_that_agree_count_once():
    alone = fit(duels([[WIN], [LOSS]] * 200))[0]
    doubled = fit(duels([[WIN, WIN], [LOSS, LOSS]] * 200))[0]
    luck_cancelled = fit(duels([[WIN, LOSS]] * 300 + [[WIN, WIN], [LOSS, LOSS]] * 50))[0]
    assert margin(doubled) == pytest.approx(margin(alone), rel=0.02)
    assert margin(luck_cancelled) == pytest.approx(margin(alone) / 2, rel=0.03)


@pytest.mark.parametrize(
    "deals", [[[WIN, WIN]] * 2, [[WIN, LOSS]] * 2, [[DRAW, DRAW]], [[WIN, WIN]] * 100, [[WIN, WIN]] * 20_000]
)
def test_intervals_do_not_collapse_for_a_perfect_record_or_two_deals(deals):
    standing = by_name(duels(deals))["new"]
    assert 1500 <= standing.elo < 4000
    assert 300 < margin(standing) < 3000


def test_a_newcomer_does_not_widen_the_intervals_of_established_bots():
    known = tallies_of(simulated_deals(ELOS, 2, 100, np.random.default_rng(3)))
    before, after = by_name(known), by_name(known + duels([[WIN, WIN]]))
    assert margin(after["c"]) == pytest.approx(margin(before["c"]), abs=0.5)


@pytest.mark.parametrize("seats", [2, 4])
def test_the_intervals_cover_the_truth_about_95_times_in_100(seats):
    assert 0.93 <= coverage(ELOS, seats, deals=40, runs=400, rng=np.random.default_rng(4)) <= 0.97


def test_a_bot_that_meets_itself_learns_nothing_from_that():
    others = duels([[WIN, DRAW]] * 50)
    with_itself = by_name(others + duels([[WIN, WIN]] * 50, ("new", "new")))
    assert with_itself["new"].elo == by_name(others)["new"].elo


@pytest.mark.parametrize("seats", [2, 4])
def test_the_quick_simulation_sums_the_same_as_deal_by_deal(seats):
    elos = dict(sorted(ELOS.items())[:seats])
    (slow,) = merged(tallies_of(simulated_deals(elos, seats, 20, np.random.default_rng(5))))
    assert simulated_match(list(elos), elos, 20, np.random.default_rng(5)) == slow


def test_the_chance_of_being_above_the_next_comes_from_the_variance_of_the_difference():
    # 5,100 of 10,000 games is two standard errors above a half, and the two intervals do not overlap by much.
    first, last = fit(duels([[WIN]] * 5100 + [[LOSS]] * 4900))
    assert (first.above_next, last.above_next) == (0.977, None)


def test_bots_that_have_met_often_are_told_apart_though_their_intervals_overlap():
    tallies = duels([[WIN]] * 5300 + [[LOSS]] * 4700, ("a", "b")) + duels([[WIN], [LOSS]] * 20, ("b", "greedy"))
    tallies += duels([[WIN], [LOSS]] * 5000, ("c", "greedy"))
    a, b = (by_name(tallies)[name] for name in "ab")
    assert a.low < b.elo < a.elo < b.high
    assert Fit(Sums.of(tallies), anchor=None).chance_above("a", "b") == 1


def test_bots_that_no_chain_of_games_connects_are_marked_last_and_blur_nobody():
    known = duels([[WIN, DRAW]] * 50)
    standings = fit(known + duels([[WIN, WIN]] * 90 + [[LOSS, LOSS]] * 10, ("x", "y")))
    assert [(s.bot, s.comparable) for s in standings] == [("new", True), ("greedy", True), ("x", False), ("y", False)]
    assert standings[:2] == fit(known)
    assert standings[2].above_next > 0.99
    assert all(s.comparable for s in fit(known + duels([[WIN]], ("x", "y")) + duels([[WIN]], ("y", "new"))))


def test_a_bot_that_loses_everything_does_not_widen_the_others_intervals():
    known = tallies_of(simulated_deals(ELOS, 2, 300, np.random.default_rng(3)))
    before, after = by_name(known), by_name(known + duels([[LOSS, LOSS]] * 500))
    assert margin(after["c"]) == pytest.approx(margin(before["c"]), abs=0.5)


def test_win_rates_scores_faults_and_times_are_means_over_a_bots_games():
    games = [
        Placing((1, 2, 3), (False, False, True), (9, 3, -6), (0, 1, 2)),
        Placing((1, 1, 3), (False, False, False), (4, 4, 0), (1, 2, 0)),
    ]
    a, b, c = fit([Tally.of_deal("abc", games).timed([(10, 0.5), (4, 0.001), (0, 0)])])
    assert (a.win_rate, a.win_rate_by_seat, a.mean_score, a.seconds_per_move) == (0.75, (1, 0.5, None), 6.5, 0.05)
    assert (b.win_rate, b.win_rate_by_seat, b.seconds_per_move) == (0.25, (None, 0, 0.5), 0.00025)
    assert (c.mean_score, c.fault_rate, c.seconds_per_move) == (0, 0.5, None)


def test_a_tie_goes_to_fewer_faults_and_then_to_the_higher_mean_score():
    def order(scores, forfeited):
        return [s.bot for s in fit([Tally.of_deal("ab", [Placing((1, 1), forfeited, scores, (0, 1))])])]

    assert order((1, 2), (False, False)) == order((9, -2), (True, False)) == ["b", "a"]
