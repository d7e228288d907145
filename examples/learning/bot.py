"""Plays the network that train.py has saved beside it."""

from pathlib import Path

import numpy as np
from network import best_per_game, features, forward

from arena.rl import PolicyBot

# Loaded once for the process, and not for each game.
WEIGHTS = dict(np.load(Path(__file__).with_name("weights.npz")))


class Learner(PolicyBot):
    def policy(self, observations, masks):
        rows, actions, inputs = features(observations, masks)
        scores, _ = forward(WEIGHTS, inputs)
        return actions[best_per_game(rows, scores)]
