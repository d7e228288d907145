"""The game as a PettingZoo AEC environment."""

import random
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from arena.game.cards import ALL_CARDS
from arena.game.engine import Game
from arena.game.moves import ACTIONS
from arena.game.outcome import reward_of
from arena.game.rules import Rules
from arena.rl.encoding import SIZE, action_mask, move_of, observe

_RENDER_MODES = ["ansi", "human"]


class AbluxxenEnv(AECEnv):  # type: ignore[misc]
    """The agents are the seats. An illegal action raises IllegalMoveError, and changes nothing."""

    metadata = {"name": "abluxxen_v0", "render_modes": _RENDER_MODES, "is_parallelizable": False}  # noqa: RUF012

    game: Game
    """The whole table, hidden cards included. `game.view(seat)` lets any Bot play an opponent."""

    def __init__(self, rules: Rules, render_mode: str | None = None) -> None:
        super().__init__()
        if render_mode not in (None, *_RENDER_MODES):
            raise ValueError(f"render_mode is None, {' or '.join(_RENDER_MODES)}, not {render_mode!r}")
        self.rules, self.render_mode = rules, render_mode
        self.possible_agents = [f"seat_{seat}" for seat in range(rules.players)]
        self.action_spaces = {agent: spaces.Discrete(len(ACTIONS)) for agent in self.possible_agents}
        self.observation_spaces = {agent: _observation_space() for agent in self.possible_agents}
        self._rng = random.Random()

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._rng.seed(int(seed))
        self.game = Game(self.rules, self._rng.sample(self.rules.deck, len(self.rules.deck)))
        self.agents = self.possible_agents[:]
        self.agent_selection = self.agents[self.game.to_move]
        self.rewards, self._cumulative_rewards = (dict.fromkeys(self.agents, 0.0) for _ in range(2))
        self.terminations, self.truncations = (dict.fromkeys(self.agents, False) for _ in range(2))
        self.infos: dict[str, dict[str, int]] = {agent: {} for agent in self.agents}

    def observe(self, agent: str) -> dict[str, Any]:
        view = self.game.view(self.possible_agents.index(agent))
        return {"observation": observe(view), "action_mask": action_mask(view)}

    def step(self, action: Any) -> None:
        if self.game.over:
            self._was_dead_step(action)
            return
        self.game.apply(move_of(np.asarray(action).tolist()))
        self.agent_selection = self.possible_agents[self.game.to_move]
        if self.game.over:
            self._give_final_rewards()
        if self.render_mode == "human":
            self.render()

    def render(self) -> str | None:
        table = str(self.game.view(self.game.to_move))
        if self.render_mode == "human":
            print(table)
        return table if self.render_mode == "ansi" else None

    def close(self) -> None:
        """Do nothing, since the environment holds nothing to release."""

    def _give_final_rewards(self) -> None:
        scores, places = self.game.outcome()
        for agent, score, place in zip(self.agents, scores, places, strict=True):
            self.rewards[agent] = reward_of(place, places)
            self.terminations[agent], self.infos[agent] = True, {"score": score, "place": place}
        self._accumulate_rewards()


def _observation_space() -> spaces.Dict:
    return spaces.Dict(
        observation=spaces.Box(0, len(ALL_CARDS), (SIZE,), np.float32),
        action_mask=spaces.Box(0, 1, (len(ACTIONS),), np.int8),
    )
