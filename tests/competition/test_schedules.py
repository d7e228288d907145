from collections import Counter
from itertools import combinations
from math import comb, factorial

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from arena import Rules
from arena.competition.gauntlet import gauntlet, gauntlet_size
from arena.competition.round_robin import round_robin
from arena.errors import InputError
from arena.referee.deals import Dealer


@pytest.mark.parametrize("seats", [2, 3, 4, 5])
def test_in_a_round_robin_every_pair_meets_equally_often(seats):
    meetings = Counter(pair for table in round_robin(7, seats, 1) for pair in combinations(table, 2))
    assert len(meetings) == 21
    assert len(set(meetings.values())) == 1


@settings(max_examples=30)
@given(st.integers(16, 110), st.integers(3, 5))
@example(100, 4)
@pytest.mark.slow
def test_in_a_large_field_pairs_seats_and_neighbours_are_balanced(bots, seats):
    tables = round_robin(bots, seats, 1)
    assert len(tables) < max(500 + bots, bots**2 / 2)
    assert all(len(set(table)) == seats for table in tables)
    meetings = Counter(pair for table in tables for pair in combinations(table, 2))
    assert len(meetings) == comb(bots, 2)
    assert max(meetings.values()) - min(meetings.values()) <= 2

    dealer, orders = Dealer(Rules("classic", seats), "s", 0), factorial(seats - 1)
    seatings = [dealer.seating(deal, rotation) for deal in range(orders) for rotation in range(seats)]
    games = [[table[position] for position in seating] for table in tables for seating in seatings]
    sittings = Counter(sitting for game in games for sitting in enumerate(game))
    assert (len(sittings), len(set(sittings.values()))) == (bots * seats, 1)
    left_of = Counter((game[0], game[1]) for game in games)
    assert all(left_of[a, b] == left_of[b, a] == met * orders // (seats - 1) for (a, b), met in meetings.items())


@pytest.mark.parametrize(
    ("size", "cause"),
    [((3, 4, 1), "too few bots"), ((400, 2, 1), "79,800 tables"), ((10**6, 5, 1), "tables"), ((20, 2, 10**6), "games")],
)
def test_an_impossible_size_is_refused(size, cause):
    with pytest.raises(InputError, match=cause):
        round_robin(*size)


@settings(max_examples=30)
@given(st.integers(1, 3), st.integers(4, 110), st.integers(2, 5))
def test_in_a_gauntlet_all_challengers_get_the_same_tables_and_meet_everyone_equally_often(challengers, field, seats):
    tables = gauntlet(challengers, field, seats, 1)
    assert len(tables) == gauntlet_size(challengers, field, seats, 1) <= challengers * (100 + field)
    assert all(table[0] < challengers <= table[1] and len(set(table)) == seats for table in tables)
    rivals = [[table[1:] for table in tables if table[0] == own] for own in range(challengers)]
    assert rivals == [rivals[0]] * challengers
    meetings = Counter(rival for table in rivals[0] for rival in table)
    assert (len(meetings), len(set(meetings.values()))) == (field, 1)
