"""Learning to play: environments, recorded games as arrays, and bots that play what was learnt. See docs/learning.md.

Only `env`, `raw_env` and `gym_env` need the extra `rl`, so a trained bot runs wherever there is NumPy.
"""

from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from arena.game.moves import ACTIONS
from arena.game.rules import Rules
from arena.rl.datasets import Dataset, dataset
from arena.rl.encoding import OBSERVATION, action_mask, observe
from arena.rl.positions_after import AfterMoves, after_moves
from arena.rl.trained_bots import PolicyBot, ValueBot
from arena.rl.vector_env import Step, VectorEnv

if TYPE_CHECKING:
    from gymnasium import Env
    from pettingzoo import AECEnv

__all__ = [
    "ACTIONS",
    "OBSERVATION",
    "AfterMoves",
    "Dataset",
    "PolicyBot",
    "Step",
    "ValueBot",
    "VectorEnv",
    "action_mask",
    "after_moves",
    "dataset",
    "env",
    "gym_env",
    "observe",
    "raw_env",
]


def raw_env(
    rules: str | None = None, players: int = 2, options: Iterable[str] = (), render_mode: str | None = None
) -> "AECEnv[str, Any, Any]":
    """Return the environment without PettingZoo's checks of the order of calls."""
    try:
        from arena.rl.environment import AbluxxenEnv
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(f"{error}: run pip install pettingzoo") from None
    return AbluxxenEnv(Rules.of(rules, players, options), render_mode)


def env(
    rules: str | None = None, players: int = 2, options: Iterable[str] = (), render_mode: str | None = None
) -> "AECEnv[str, Any, Any]":
    """Return a PettingZoo AEC environment. Without `rules`, two players get the Duel and more get classic."""
    raw = raw_env(rules, players, options, render_mode)
    from pettingzoo.utils.wrappers import OrderEnforcingWrapper

    return OrderEnforcingWrapper(raw)


def gym_env(
    rules: str | None = None,
    players: int = 2,
    options: Iterable[str] = (),
    render_mode: str | None = None,
    *,
    opponents: str | Iterable[str] = "greedy",
) -> "Env[Any, Any]":
    """Return a Gymnasium environment for one seat. Each other seat gets one of these house bots anew for each game."""
    try:
        from arena.rl.one_seat import OneSeatEnv
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(f"{error}: run pip install gymnasium") from None
    return OneSeatEnv(Rules.of(rules, players, options), opponents, render_mode)


with suppress(ModuleNotFoundError):
    import gymnasium

    gymnasium.register("Abluxxen-v0", entry_point="arena.rl:gym_env")
