import numpy as np

from arena import Rules
from arena.competition.heats import Costs
from arena.competition.ladder import MAX_GAMES_FACTOR, Member, games_needed, needs_games, next_table
from arena.referee.pace import Pace
from benchmarks.placement import established_field, place
from tests.support.bots import DUEL


def rated(number, elo, margin=10, author=None, **more):
    return Member(number, str(number), author, elo, margin, **{"games": 200, "comparable": True} | more)


def opponents(bot, others, met=(), seats=2):
    choice = next_table(bot, others, dict(met), Costs(Rules.of(None, seats), {}), 25)
    return choice and [member.id for member in choice[0][1:]]


def test_the_best_opponent_is_close_in_strength_well_known_and_not_yet_met_often():
    bot = rated(0, 1700, margin=60)
    others = [
        rated(1, 1200),
        rated(2, 1690),
        rated(3, 1700, margin=300),
        rated(4, 1750),
        rated(5, 1700, comparable=False),
    ]
    assert opponents(bot, others) == [2]
    assert opponents(bot, others, {2: 2000}) == [4]


def test_one_authors_bots_never_share_a_table():
    others = [
        rated(1, 1500, author=7),
        rated(2, 1500, author=8),
        rated(3, 1510, author=8),
        rated(4, 900),
        rated(5, 800),
    ]
    assert opponents(Member(0, "0", author=7), others, seats=4) == [2, 4, 5]
    assert opponents(Member(0, "0", author=7), others, seats=5) is None


def test_it_rests_at_the_target_and_gives_up_on_an_interval_that_will_not_narrow():
    assert [needs_games(rated(0, 0, margin), 25) for margin in (25, 25.1)] == [False, True]
    assert not needs_games(rated(0, 0, 400, games=1 + MAX_GAMES_FACTOR * games_needed(25)), 25)
    assert opponents(rated(0, 0, games=10**4, comparable=False), [rated(1, 0, comparable=False)]) is None


def test_a_slow_bot_gets_short_matches():
    def deals(seconds_per_move):
        return next_table(
            rated(0, 0, 90), [rated(1, 0)], {}, Costs(DUEL, {"0": Pace(move_seconds=seconds_per_move)}), 25
        )[1]

    assert (deals(0), deals(0.05)) == (100, 8)


def test_a_slow_opponent_is_chosen_only_if_it_tells_that_much_more():
    costs, others = Costs(DUEL, {"1": Pace(move_seconds=0.02)}), [rated(1, 1700), rated(2, 1500)]
    assert next_table(rated(0, 1700, 90), others, {}, costs, 25)[0][1].id == 2


def test_the_ladder_spends_a_limited_time_on_a_version_and_less_on_a_house_bot():
    assert [needs_games(rated(0, 0, 90, seconds_spent=100, house=house), 25) for house in (False, True)] == [
        True,
        False,
    ]
    assert not needs_games(rated(0, 0, 90, seconds_spent=300), 25)


def test_in_a_wide_field_it_places_a_newcomer_in_fewer_games_than_random_pairing():
    rng = np.random.default_rng(1)
    field = established_field(1200, 2, rng)
    ladder, uniform = (sum(place(*field, elo, way, rng)[0] for elo in (100, 600, 1100)) for way in (True, False))
    assert ladder < 0.8 * uniform
