"""Training one network, in rounds of playing and learning."""

from pathlib import Path

import numpy as np

from arena.native.weights import WEIGHT_UNIT
from training.network import Network
from training.self_play import SelfPlay

_POSITIONS_A_ROUND, _BATCH = 16_384, 1024
_FIRST_RATE, _WARM_UP_ROUNDS = 0.001, 3
# The network first gets strong. After this share of its games, it learns to judge: house bots' games come in, and
# targets rest more on real results, which is noisier but lets less bias build up.
_JUDGING_FROM = 0.75
_TD_LAMBDA, _JUDGING_TD_LAMBDA = 0.7, 0.85


class Run:
    """It goes on from its checkpoint if there is one, and ends with the weights that an unbroken run would."""

    def __init__(self, self_play: SelfPlay, seed: int, games: int, checkpoint: Path) -> None:
        self.games = games
        self._self_play, self._seed, self._checkpoint = self_play, seed, checkpoint
        self._network = Network(self_play.sizes, np.random.default_rng(seed))
        self.rounds = self.played = 0
        if checkpoint.exists():
            with np.load(checkpoint) as saved:
                self.rounds, self.played = map(int, saved["progress"])
                for index, array in enumerate(self._network.state()):
                    array[...] = saved[f"arr_{index}"]

    def play_and_learn(self) -> None:
        """Do one round. The learning rate falls to 0 as the games run out."""
        self.rounds += 1
        rng = np.random.default_rng([self._seed, self.rounds])
        rate = _FIRST_RATE * min(self.rounds / _WARM_UP_ROUNDS, 1) * (1 - self.played / self.games)
        weights, seed = self._network.weights(), int(rng.integers(2**63))
        judging = self.played >= _JUDGING_FROM * self.games
        td_lambda = _JUDGING_TD_LAMBDA if judging else _TD_LAMBDA
        games, inputs, targets = self._self_play.examples(
            weights, seed, _POSITIONS_A_ROUND, td_lambda=td_lambda, house_games=judging
        )
        for batch in rng.permutation(_POSITIONS_A_ROUND).reshape(-1, _BATCH):
            self._network.learn(inputs[batch], targets[batch], rate)
        self.played += games

    def score_against_search(self, games: int) -> float:
        return self._self_play.score_against_search(self._network.weights(), games)

    def save_checkpoint(self) -> None:
        unfinished = self._checkpoint.with_suffix(".unfinished.npz")
        np.savez(unfinished, *self._network.state(), progress=[self.rounds, self.played])
        unfinished.replace(self._checkpoint)

    def stored_weights(self) -> bytes:
        """Return the weights as the package stores them."""
        units = np.rint(self._network.weights() * WEIGHT_UNIT)
        if not np.abs(units).max() < 2**15:
            raise OverflowError("a weight is too large to store, so the training has diverged")
        return units.astype("<i2").tobytes()
