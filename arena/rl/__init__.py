"""Learning to play: a PettingZoo environment, and the bot that plays a policy from it. See docs/learning.md.

Only `env` and `raw_env` need the extra `rl`, so a trained bot runs wherever there is NumPy.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from arena.game.rules import Rules
from arena.rl.encoding import ACTIONS, OBSERVATION, action_mask, observe
from arena.rl.policy_bot import PolicyBot

if TYPE_CHECKING:
    from pettingzoo import AECEnv

__all__ = ["ACTIONS", "OBSERVATION", "PolicyBot", "action_mask", "env", "observe", "raw_env"]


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
