"""The adapters from a trained policy or value function to a bot."""

from collections.abc import Iterable, Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from arena.game.engine import View
from arena.game.moves import Move
from arena.rl.encoding import action_mask, move_of, observe
from arena.rl.positions_after import after_moves
from arena.sdk.bot import Bot


class PolicyBot(Bot):
    """A bot that plays a trained policy. Subclass it and define `policy`.

    The policy gets the same observations and masks as the environment gives, with a row for each of many games.
    """

    def policy(self, observations: NDArray[np.float32], masks: NDArray[np.int8]) -> Iterable[int]:
        """Return an action for each row. `self` is the instance that plays the first row's game."""
        raise NotImplementedError(f"{type(self).__name__} must define policy(self, observations, masks)")

    @classmethod
    def choose_batch(cls, bots: Sequence[Self], views: Sequence[View]) -> Sequence[Move]:
        actions = bots[0].policy(np.stack(list(map(observe, views))), np.stack(list(map(action_mask, views))))
        return [move_of(action) for action in np.asarray(actions).tolist()]


class ValueBot(Bot):
    """A bot that makes the move after which its position is worth most. Subclass it and define `value`.

    The function gets the observations of `after_moves`, for all the legal moves of many games at once.
    """

    def value(self, observations: NDArray[np.float32]) -> ArrayLike:
        """Return a number for each row, higher for a better position. `self` is the instance of the first game."""
        raise NotImplementedError(f"{type(self).__name__} must define value(self, observations)")

    @classmethod
    def choose_batch(cls, bots: Sequence[Self], views: Sequence[View]) -> Sequence[Move]:
        after = after_moves(views)
        return [move_of(action) for action in after.actions[after.best(bots[0].value(after.observations))].tolist()]
