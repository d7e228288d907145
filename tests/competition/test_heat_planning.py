"""Which tables share a heat, how large their matches are, and how long it all takes."""

from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena import Rules
from arena.competition.duration import Work, estimate_seconds, seconds_at_worst
from arena.competition.heats import (
    FEWEST_DEALS,
    MAX_MATCH_DEALS,
    Costs,
    HeatLimits,
    OpenTable,
    fair_share,
    match_deals,
    plan_heat,
)
from arena.competition.round_robin import round_robin
from arena.referee.clock import TimeControl
from arena.referee.pace import Pace
from tests.support.bots import DUEL


def all_heats(count, deals, rules=DUEL, limits=HeatLimits(), **paces):  # noqa: B008
    names = [f"b{number}" for number in range(count)]
    costs = Costs(rules, dict.fromkeys(names, Pace()) | paces)
    schedule = round_robin(count, rules.players, deals)
    left = {n: OpenTable(n, tuple(names[bot] for bot in table), deals) for n, table in enumerate(schedule)}
    heats = []
    while left:
        heats.append(plan_heat(list(left.values()), costs, limits))
        for match in heats[-1]:
            if (rest := left.pop(match.id).deals - match.deals) > 0:
                left[match.id] = match._replace(deals=rest)
    return heats, costs


def bots_of(heat):
    return {bot for match in heat for bot in match.bots}


@pytest.mark.parametrize(
    ("count", "seats", "saving"), [(12, 2, 10), (100, 2, 18), (40, 3, 15), (40, 4, 10), (20, 5, 20)]
)
def test_every_deal_is_planned_once_on_far_fewer_starts_than_a_table_at_a_time(count, seats, saving):
    heats, _ = all_heats(count, 10, Rules.of(None, seats))
    planned = Counter((match.id, match.deals) for heat in heats for match in heat)
    assert planned == Counter((number, 10) for number in range(len(round_robin(count, seats, 10))))
    assert sum(len(bots_of(heat)) for heat in heats) * saving <= len(planned) * seats


@given(st.integers(1, 100_000), st.floats(0, 5000), st.booleans())
def test_no_small_remainder_gets_a_match_of_its_own(deals, wanted, evenly):
    first = match_deals(deals, wanted, evenly=evenly)
    assert min(deals, FEWEST_DEALS) <= first <= MAX_MATCH_DEALS
    assert not 0 < deals - first < FEWEST_DEALS


@pytest.mark.parametrize(
    ("unplanned", "under_way", "slots", "share"),
    [(40, [], 2, 20), (20, [10], 2, 15), (20, [10, 2], 2, 14), (20, [10, 2, 12], 2, 12), (6, [100], 3, 3)],
)
def test_a_fair_share_ends_when_the_other_workers_do(unplanned, under_way, slots, share):
    assert fair_share(unplanned, under_way, slots) == share


def test_twenty_slow_starters_share_one_heat():
    heats, _ = all_heats(20, 10, **{f"b{n}": Pace(start_seconds=2) for n in range(20)})
    assert [len(heat) for heat in heats] == [190]


def test_a_remote_bot_gets_large_matches_however_slow_it_seems():
    assert [match_deals(deals, 1, remote=True) for deals in (10, 100, 1000)] == [10, 100, 100]


def test_a_heat_fits_the_memory_unless_one_table_does_not():
    heats, costs = all_heats(20, 10, limits=HeatLimits(memory_mib=400), b0=Pace(memory_mib=500))
    for heat in heats:
        assert sum(costs.pace(bot).memory_mib for bot in bots_of(heat)) <= 400 or len(heat) == 1


def test_a_slow_bot_shares_no_heat_with_tables_of_quick_ones():
    heats, _ = all_heats(10, 10, b3=Pace(move_seconds=0.01))
    assert all(len({"b3" in match.bots for match in heat}) == 1 for heat in heats)


def test_the_matches_of_a_bot_that_is_not_measured_yet_are_small():
    tables = [OpenTable(0, ("a", "b"), 800)]
    assert plan_heat(tables, Costs(DUEL, {"a": Pace()}), HeatLimits())[0].deals == FEWEST_DEALS
    assert plan_heat(tables, Costs(DUEL, {"a": Pace(), "b": Pace()}), HeatLimits())[0].deals == 800


@pytest.mark.parametrize(
    ("count", "deals", "seats", "pace"),
    [
        (2, 5000, 2, Pace()),
        (12, 10, 2, Pace()),
        (100, 10, 2, Pace()),
        (20, 10, 2, Pace(start_seconds=2)),
        (6, 100, 2, Pace(move_seconds=0.05)),
        (40, 2, 4, Pace()),
        (100, 10, 4, Pace()),
    ],
)
def test_the_estimate_is_near_the_cost_of_the_heats_that_are_planned(count, deals, seats, pace):
    heats, costs = all_heats(count, deals, Rules.of(None, seats), **{f"b{n}": pace for n in range(count)})
    play = sum(match.deals * costs.deal_seconds(match.bots) for heat in heats for match in heat)
    starts = seats * sum(costs.start_seconds(bot) for heat in heats for bot in bots_of(heat))
    tables = len(round_robin(count, seats, deals))
    work = Work(dict.fromkeys(costs.paces, tables * deals * seats * seats / count), tables)
    assert estimate_seconds(work, costs, HeatLimits()) == pytest.approx(play + starts, rel=0.3)


def test_the_worst_case_has_an_increment_for_every_move_and_no_bound_without_a_clock():
    work, costs = Work({"a": 1000, "b": 1000}, tables=1), Costs(DUEL, {})
    assert seconds_at_worst(work, costs, TimeControl(5, 0.1)) > 2000 * 35 * 0.1
    assert seconds_at_worst(work, costs, None) is None
