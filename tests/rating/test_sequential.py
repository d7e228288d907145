import numpy as np
import pytest

from arena.rating.sequential import IDENTICAL_DEALS, MIN_DEALS, FieldTest, Hypotheses, SequentialTest
from benchmarks.support.simulation import simulated_comparison, simulated_field_comparison


def fed(scores, identical=False):
    test = SequentialTest(Hypotheses())
    for score in scores:
        test.add(score, identical)
    return test


@pytest.mark.parametrize("seats", [2, 4])
@pytest.mark.parametrize(("lead", "wrong"), [(0, "better"), (20, "not-better")])
def test_the_error_rates_are_kept(seats, lead, wrong):
    rng = np.random.default_rng(5)
    conclusions = [simulated_comparison(Hypotheses(elo1=20), lead, seats, rng).conclusion for _ in range(400)]
    # The minimum sample and the variance floor make short tests err less often than they may.
    assert 0 < conclusions.count(wrong) / 400 < 0.075


@pytest.mark.parametrize(("seats", "field"), [(2, [-300, 0, 200]), (4, [300])])
@pytest.mark.parametrize(("lead", "wrong"), [(0, "better"), (30, "not-better")])
def test_the_error_rates_are_kept_against_a_field(seats, field, lead, wrong):
    rng = np.random.default_rng(5)
    tests = [simulated_field_comparison(Hypotheses(elo1=30), lead, field, seats, rng) for _ in range(300)]
    assert 0 < [test.conclusion for test in tests].count(wrong) / 300 < 0.075


def test_an_equal_bot_is_rarely_called_surely_ahead_and_a_better_one_mostly():
    rng = np.random.default_rng(5)

    def share_called_ahead(chance, runs):
        tests = [FieldTest(Hypotheses(), opponents=1) for _ in range(runs)]
        for test in tests:
            for new, old in (rng.binomial(2, [chance, 0.6], size=(50, 2)) / 2).tolist():
                test.add_shares([(new, old)])
        return sum(test.is_surely_ahead for test in tests) / runs

    assert share_called_ahead(0.6, runs=3000) < 0.01
    assert share_called_ahead(0.85, runs=100) > 0.85


def test_the_same_lead_against_a_weak_and_a_strong_opponent_is_that_lead_against_the_field():
    test = FieldTest(Hypotheses(), opponents=2)
    for _ in range(10_000):
        test.add_shares([(18 / 19, 9 / 10), (1 / 3, 1 / 5)])  # NEW has twice OLD's odds, which is 120.4 Elo.
    assert [each.difference.elo for each in (test, *test.by_opponent)] == pytest.approx([120.4] * 3, abs=0.2)


def test_even_a_perfect_record_takes_the_minimum_sample_and_has_a_finite_interval():
    assert fed([1] * (MIN_DEALS - 1)).conclusion == "undecided"
    test = fed([1] * MIN_DEALS)
    assert test.conclusion == "better"
    assert 500 < test.difference.low < test.difference.elo < test.difference.high < 2000


def test_one_lucky_deal_among_even_ones_decides_nothing():
    assert fed([0.5] * (MIN_DEALS - 1) + [1]).conclusion == "undecided"


def test_identical_moves_end_the_test_after_1000_deals_and_no_sooner():
    conclusions = [fed([0.5] * deals, identical=True).conclusion for deals in (IDENTICAL_DEALS - 1, IDENTICAL_DEALS)]
    assert conclusions == ["undecided", "not-better"]


def test_three_wins_in_four_are_191_elo():
    elo, low, high = fed([1, 0.5] * 5000).difference
    assert (elo, high - low) == pytest.approx((190.8, 15.2), abs=0.1)


def test_the_interval_holds_the_truth_although_the_test_stops_on_a_lucky_run():
    rng, hypotheses = np.random.default_rng(1), Hypotheses(elo0=0, elo1=60)
    intervals = [simulated_comparison(hypotheses, 30, 2, rng).difference for _ in range(300)]
    assert np.mean([low <= 30 <= high for _, low, high in intervals]) >= 0.95
