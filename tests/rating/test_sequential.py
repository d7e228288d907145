import numpy as np
import pytest

from arena.rating.sequential import IDENTICAL_DEALS, MIN_DEALS, Hypotheses, SequentialTest
from benchmarks.support.simulation import simulated_comparison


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
    assert (elo, high - low) == pytest.approx((190.8, 9.1), abs=0.1)
