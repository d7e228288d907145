"""`arena.playouts`, and building a game from a decision, which it does in the native engine."""

import random
import subprocess
import sys
from dataclasses import replace
from statistics import fmean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import arena
from arena import IllegalMoveError, Move, View, playouts
from arena.bots.search import guess, habit
from tests.support.positions import ALL_RULES, positions


def test_a_move_that_goes_out_has_a_sure_result():
    view = arena.position(["5 5", "1 2 3"], ["9", "4"]).view(0)
    prospects = playouts(view, random.Random(1), 20)
    assert list(prospects) == list(view.legal)
    assert prospects[Move("play 5 5")] == (1, 3 - (1 - 3))


def test_every_position_of_every_rule_set_can_be_played_out_by_every_policy():
    policies = [None, "random", "greedy", "baiter", "counter", "rusher"]
    for seed, rules in enumerate(ALL_RULES):
        rng = random.Random(seed)
        for game in (game for game in positions(rules, rng) if not game.over):
            prospects = playouts(game.view(game.to_move), rng, 1, policy=rng.choice(policies))
            assert all(0 <= wins <= 1 for wins, _ in prospects.values())


def test_the_same_generator_gives_the_same_prospects_whatever_is_hidden():
    view = next(positions(ALL_RULES[0], random.Random(3))).view(0)
    twin = view.sample(random.Random(4)).view(0)
    assert playouts(view, random.Random(5), 30) == playouts(twin, random.Random(5), 30)
    assert playouts(view, random.Random(5), 30) != playouts(view, random.Random(6), 30)


@pytest.mark.parametrize("rules", [ALL_RULES[0], ALL_RULES[8]], ids=str)
def test_the_prospects_are_those_of_the_python_engines_samples(rules):
    rng = random.Random(2)
    game = next(game for game in positions(rules, rng) if len(game.moves) >= 25 and game.phase == "play")
    view, margins = game.view(game.to_move), []
    for number in range(600):
        future = view.sample(rng)
        future.apply(view.legal[0])
        while not future.over:
            future.apply(habit(future) if future.to_move == view.seat else guess(future, alert=number % 2))
        scores = future.outcome().scores
        margins.append(scores[view.seat] - fmean(scores[seat] for seat in view.opponents))
    (prospects,) = playouts(view, rng, 5000, view.legal[:1]).values()
    assert prospects.margin == pytest.approx(fmean(margins), abs=1.5)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"count": 0}, ValueError, "from 1 to 1,000,000"),
        ({"count": 2**40}, ValueError, "from 1 to 1,000,000"),
        ({"count": 1.5}, TypeError, "integer"),
        ({"policy": "search"}, ValueError, "not one of the house bots random, greedy"),
        ({"moves": ["take"]}, IllegalMoveError, "not one of the view's legal moves"),
    ],
)
def test_bad_arguments_are_refused(arguments, error, message):
    with pytest.raises(error, match=message):
        playouts(arena.position(["5 5", "1"]).view(0), random.Random(1), **arguments)


@settings(max_examples=300)
@given(st.integers(0, 60), st.data())
def test_a_view_of_no_possible_position_raises_an_error_and_never_crashes(moves, data):
    rules = data.draw(st.sampled_from(ALL_RULES))
    game = next((game for game in positions(rules, random.Random(moves)) if len(game.moves) == moves), None)
    if game is None or game.over:
        return
    view = game.view(game.to_move)
    name = data.draw(st.sampled_from(view._facts.__slots__))
    old, small = getattr(view._facts, name), st.integers(0, 15) | st.integers(0, 255)
    phases = st.sampled_from(["play", "grab", "draw", "take-or-leave", "reclaim-or-discard", "over"])
    new = data.draw({str: phases, int: small, bytes: st.lists(small, max_size=15).map(bytes)}[type(old)])
    broken = View(rules, view.seat, view.legal, replace(view._facts, **{name: new}), view._history)
    try:
        outcome = len(playouts(broken, random.Random(1), 2))
    except ValueError as error:
        outcome = str(error).partition(":")[0]
    assert outcome in (len(view.legal), "the view is of no possible position")


def test_importing_the_sdk_does_not_load_the_engine():
    code = "import sys, arena, arena.sdk.plain_client; print([name for name in sys.modules if 'native' in name])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
