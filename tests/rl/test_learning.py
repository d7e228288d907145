"""The PettingZoo environment, its adapter, and the example that trains in it."""

import hashlib
import random
import re
import runpy
import shutil
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test

from arena import IllegalMoveError, Rules, position, rl
from arena.errors import InputError
from arena.hosting.archive import read_path
from arena.rl import datasets
from tests.support.bots import house, play_match
from tests.support.examples import EXAMPLES
from tests.support.positions import ALL_RULES, play


# It advises against a dict with an action mask, except for its own games, which it knows by name.
@pytest.mark.filterwarnings("ignore:Observation (is not a NumPy array|space for each agent probably)")
@pytest.mark.filterwarnings("ignore:Action mask numpy array is all zeros")
@pytest.mark.parametrize("rules", ALL_RULES, ids=str)
def test_pettingzoos_own_tests_pass(rules):
    def make():
        return rl.env(rules.name, rules.players, rules.options)

    api_test(make(), num_cycles=200)
    seed_test(make, num_cycles=200)


def test_the_observation_counts_what_the_seat_knows_with_its_own_seat_first():
    game = play(position(["4 4", "9 9 1 X", "7"], ["2 | 5 X", "", "3"], display="6 6 X", turn=1), "play 9 9")
    numbers = rl.observe(game.view(1))
    parts = {name: {int(n): numbers[at][n] for n in np.flatnonzero(numbers[at])} for name, at in rl.OBSERVATION.items()}
    assert sum(parts.pop("unseen").values()) == len(game.deck) + 3
    assert {name: part for name, part in parts.items() if part} == {
        "phase": {2: 1},
        "deck_size": {0: len(game.deck)},
        "hand": {0: 1, 13: 1},
        "display": {5: 2, 13: 1},
        "snatched": {4: 1, 13: 1},
        "seated": {0: 1, 1: 1, 2: 1},
        "turn": {0: 1},
        "victim": {2: 1},
        "hand_sizes": {0: 2, 1: 1, 2: 2},
        "laid": {0: 2, 1: 1, 2: 1},
        "tops": {8: 2, 14 + 2: 1, 28 + 1: 1},
        "known": {0: 1, 13: 1},
    }
    assert [str(rl.ACTIONS[n]) for n in np.flatnonzero(rl.action_mask(game.view(1)))] == ["take", "leave"]


def test_the_layout_that_trained_policies_rely_on_stays_as_it_is():
    layout = repr([list(map(str, rl.ACTIONS)), [(name, at.start, at.stop) for name, at in rl.OBSERVATION.items()]])
    assert (len(rl.ACTIONS), rl.OBSERVATION["known"].stop) == (688, 343)
    assert hashlib.sha256(layout.encode()).hexdigest()[:12] == "0f02c51ec082"


def test_rewards_follow_the_places_and_an_illegal_action_changes_nothing():
    env, rng = rl.env(players=4), random.Random(1)
    env.reset(seed=1)
    with pytest.raises(IllegalMoveError):
        env.step(0)
    with pytest.raises(ValueError, match="0 to 687"):
        env.step(-1)
    paid = {}
    for agent in env.agent_iter():
        seen, reward, over, _, info = env.last()
        paid[agent] = info.get("place"), reward
        assert over or reward == 0
        env.step(None if over else rng.choice(np.flatnonzero(seen["action_mask"])))
    assert sorted(paid.values()) == [(1, 1), (2, 1 / 3), (3, -1 / 3), (4, -1)]


@pytest.mark.slow
def test_the_starter_trains_goes_on_from_its_checkpoint_and_runs_in_the_sandbox(user, sandbox):
    def train(*arguments):
        command = [sys.executable, "learner/train.py", "--minutes", "0.001", *arguments]
        return subprocess.run(command, cwd=user.folder, capture_output=True, text=True)

    user.run("new", "learner", "--language", "learning")
    assert re.search(r"minutes, \d+ games: \d+% against greedy", train().stdout)
    first = (user.folder / "learner/weights.npz").read_bytes()
    assert "for other inputs, layers or --players" in train("--players", "3").stderr
    assert "Going on from" in train().stdout
    (kept,) = (user.folder / "learner/.cache").iterdir()
    assert kept.read_bytes() == first != (user.folder / "learner/weights.npz").read_bytes()
    assert set(read_path(user.folder / "learner")) == {"bot.py", "bot.toml", "network.py", "train.py", "weights.npz"}
    assert user.run("check", "learner", "--players", 4).returncode == 0


@pytest.mark.slow
def test_the_starters_recipe_learns_to_beat_random(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES / "learning")
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    trainer = runpy.run_path(EXAMPLES / "learning/train.py")
    monkeypatch.delitem(sys.modules, "network")
    rng, rules = np.random.default_rng(1), Rules("duel", 2)
    layers, env = trainer["untrained"](2, rng), rl.VectorEnv(rules, games=trainer["GAMES"])
    before, adam, step = trainer["share_of_wins"](rules, layers, "random"), trainer["Adam"](layers), env.reset()
    for _ in range(12):
        played = trainer["self_play"](env, step, layers)
        trainer["learn"](adam, played, trainer["LEARNING_RATE"], rng)
        step = played[-1].result
    assert before < 0.8 < 0.9 < trainer["share_of_wins"](rules, layers, "random")


@pytest.mark.slow
def test_an_onnx_model_that_imitates_recorded_games_plays_as_a_bot_whatever_its_batch_size(user):
    import onnx

    shutil.copytree(EXAMPLES / "onnx", user.folder / "copycat")
    user.json("match", "greedy", "random", "--deals", 100, "--seed", 1, "--out", "games.jsonl")
    assert user.run("dataset", "games.jsonl", "--bot", "greedy").returncode == 0
    subprocess.run([sys.executable, "copycat/imitate.py", "dataset.npz"], cwd=user.folder, check=True)
    match = "match", "copycat", "random", "--deals", 50, "--seed", 2
    best, _ = user.json(*match)["standings"]
    assert (best["bot"], best["forfeits"], best["win_rate"] > 0.8) == ("onnx-example", 0, True)
    model = onnx.load(path := user.folder / "copycat/model.onnx")
    for size in (1, 7):
        for tensor in (*model.graph.input, *model.graph.output):
            tensor.type.tensor_type.shape.dim[0].dim_value = size
        onnx.save(model, path)
        assert user.json(*match)["standings"][0] == best


def test_too_large_a_dataset_is_refused_before_it_fills_the_memory(monkeypatch):
    records = play_match([house("greedy"), house("random")], deals=1) * 100
    monkeypatch.setattr(datasets, "MAX_DECISIONS", len(datasets.dataset(records).actions) - 1)
    whole = sum(array.nbytes for array in datasets.dataset(records[:-1]))
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="take the first 199 games"):
            datasets.dataset(records)
        assert tracemalloc.get_traced_memory()[1] < whole / 10
    finally:
        tracemalloc.stop()
