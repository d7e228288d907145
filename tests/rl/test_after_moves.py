"""The positions after each legal move, and the bot that values them."""

import random
from collections import Counter

import numpy as np
import pytest

from arena import position, rl
from tests.support.positions import ALL_RULES

PART = rl.OBSERVATION


def steps(rules, count, games=3):
    env, rng = rl.VectorEnv(rules, games=games), np.random.default_rng(1)
    step = env.reset()
    for _ in range(count):
        yield env, step
        step = env.step((step.masks * rng.random(step.masks.shape)).argmax(axis=1))


@pytest.mark.parametrize("rules", ALL_RULES, ids=str)
def test_each_legal_move_has_the_observation_that_the_python_engine_gives_unless_it_shows_a_card(rules):
    compared = Counter()
    for env, step in steps(rules, 150, games=1):
        after, game = env.after_moves(), env.game(0)
        np.testing.assert_equal((after.rows, after.actions), np.nonzero(step.masks))
        for observation, action in list(zip(after.observations, after.actions, strict=True))[::3]:
            (moved := game.copy()).apply(rl.ACTIONS[action])
            if len(moved.deck) == len(game.deck):
                assert np.array_equal(observation, rl.observe(moved.view(game.to_move)))
                compared[game.phase] += 1
    assert compared.keys() >= {"play", "take-or-leave", "reclaim-or-discard"}


@pytest.mark.parametrize("rules", ALL_RULES, ids=str)
def test_hidden_cards_change_nothing_and_views_give_what_the_environment_does(rules):
    rng = random.Random(1)
    for env, _ in steps(rules, 100):
        views = [game.view(game.to_move) for game in map(env.game, range(env.games))]
        after = env.after_moves()
        np.testing.assert_equal(rl.after_moves(views), after)
        other_worlds = [view.sample(rng).view(view.seat) for view in views]
        np.testing.assert_equal(rl.after_moves(other_worlds), after)


def test_a_card_from_the_deck_stays_face_down_and_the_display_is_not_topped_up():
    game = position(["2 2", "6 9"], ["4", ""], display="1 3 5 7 9 13", turn=1)
    game.apply("play 6")
    game.apply("take")
    view = game.view(0)
    after, before = rl.after_moves(view), rl.observe(view)
    seen = {rl.ACTIONS[action].text: row for action, row in zip(after.actions, after.observations, strict=True)}

    def sums(move):
        return [seen[move][PART[name]].sum() for name in ("hand", "display")], seen[move][PART["hand_sizes"]][0]

    assert (sums("draw deck"), sums("draw 9")) == (([2, 6], 3), ([3, 5], 3))
    assert all(np.array_equal(row[PART["unseen"]], before[PART["unseen"]]) for row in seen.values())
    assert {row[PART["deck_size"]][0] for row in seen.values()} == {view.deck_size - 1}


def test_a_move_that_ends_the_game_has_no_phase():
    after = rl.after_moves(position(["8 8", "2"], ["", ""]).view(0))
    assert [rl.ACTIONS[action].text for action in after.actions] == ["play 8", "play 8 8"]
    assert after.observations[:, PART["phase"]].sum(axis=1).tolist() == [1, 0]


def test_it_needs_no_reset_first_and_moves_no_game():
    env = rl.VectorEnv(games=5)
    assert set(env.after_moves().rows) == set(range(5))
    assert [env.game(row).moves for row in range(5)] == [[]] * 5


def test_a_seat_that_is_not_to_move_is_refused_and_no_views_give_no_entries():
    with pytest.raises(ValueError, match="not to move"):
        rl.after_moves(position(["8 8", "2"], ["", ""]).view(1))
    assert rl.after_moves([]).observations.shape == (0, 343)


def test_the_best_entry_of_each_game_is_the_first_with_its_highest_value():
    after = rl.AfterMoves(np.empty((6, 343)), np.array([0, 0, 0, 1, 2, 2]), np.arange(6))
    values = np.array([1, 3, 3, -np.inf, -2, -1])
    assert after.best(values).tolist() == after.best(values[:, None]).tolist() == [1, 3, 5]
    with pytest.raises(ValueError, match="each of the 6 positions"):
        after.best(values[:3])
    with pytest.raises(ValueError, match="not a number"):
        after.best(values * np.nan)


def test_a_value_bot_makes_the_move_to_the_position_that_it_values_most():
    class EmptiesItsHand(rl.ValueBot):
        def value(self, observations):
            return -observations[:, PART["hand"]].sum(axis=1)

    views = [position([hand, "2"], ["", ""]).view(0) for hand in ("1 5 5 5 9", "3 3 7 X")]
    moves = EmptiesItsHand.choose_batch([EmptiesItsHand(), EmptiesItsHand()], views)
    assert [move.text for move in moves] == ["play 5 5 5", "play 3 3 X"]
    assert EmptiesItsHand().choose(views[1]) == moves[1]
