"""Plays the network that train.py has saved beside it."""

from pathlib import Path

import numpy as np
from network import features, forward, load, untrained

from arena.rl import ValueBot

FILE = Path(__file__).with_name("weights.npz")
# Loaded once for the process, and not for each game.
LAYERS, PLAYERS, GAMES = load(FILE) if FILE.exists() else (untrained(2, np.random.default_rng(0)), 2, 0)


class Learner(ValueBot):
    def value(self, observations):
        if not GAMES:
            self.note("untrained: run train.py")
        values, _ = forward(LAYERS, features(observations, PLAYERS))
        return values
