"""Trains a policy by self-play with REINFORCE, and writes it as a bot: python examples/learning/train.py learner"""

import argparse
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
from network import HIDDEN, best_per_game, features, forward

from arena import rl

TABLES = 64
LEARNING_RATE = 0.02


def self_play(tables, weights, rng):
    """One game at each table. Returns the gradient of the reward."""
    for table in tables:
        table.reset(seed=rng.integers(2**31))
    steps, playing = [], tables
    while playing:
        seen = [table.observe(table.agent_selection) for table in playing]
        rows, actions, inputs = features(*(np.stack([s[key] for s in seen]) for key in ("observation", "action_mask")))
        scores, hidden = forward(weights, inputs)
        # The best of scores with Gumbel noise is a draw from their softmax.
        chosen = best_per_game(rows, scores + rng.gumbel(size=len(scores)))
        odds = np.exp(scores)
        surprise = -odds / np.bincount(rows, odds)[rows]
        surprise[chosen] += 1
        steps.append(([(table, table.agent_selection) for table in playing], rows, inputs, hidden, surprise))
        for table, action in zip(playing, actions[chosen], strict=True):
            table.step(action)
        playing = [table for table in playing if not table.terminations[table.agent_selection]]

    gradient = {name: np.zeros_like(layer) for name, layer in weights.items()}
    for movers, rows, inputs, hidden, surprise in steps:
        push = surprise * np.array([reward(table, agent) for table, agent in movers])[rows]
        gradient["second"] += push @ hidden
        gradient["first"] += inputs.T @ (np.outer(push, weights["second"]) * (1 - hidden**2))
    return gradient


def reward(table, agent):
    """The margin says more about a game than who won it, so it is added."""
    scores = [info["score"] for info in table.infos.values()]
    return table.rewards[agent] + (table.infos[agent]["score"] - np.mean(scores)) / 5


def train(rules, players, games, rng):
    tables = [rl.env(rules, players) for _ in range(TABLES)]
    tables[0].reset()
    first = tables[0].observe("seat_0")
    inputs = features(first["observation"][None], first["action_mask"][None])[2].shape[1]
    weights = {"first": rng.normal(0, 0.3, (inputs, HIDDEN)), "second": np.zeros(HIDDEN)}
    mean, square = (dict.fromkeys(weights, 0.0) for _ in range(2))
    rounds = max(games // TABLES, 1)
    for done in range(1, rounds + 1):
        for name, slope in self_play(tables, weights, rng).items():  # Adam
            mean[name] = 0.9 * mean[name] + 0.1 * slope
            square[name] = 0.99 * square[name] + 0.01 * slope**2
            step = mean[name] / (1 - 0.9**done) / (np.sqrt(square[name] / (1 - 0.99**done)) + 1e-8)
            weights[name] += LEARNING_RATE * (1 - done / (rounds + 1)) * step
        if done % 20 == 0 or done == rounds:
            print(f"{done * TABLES:,} of {rounds * TABLES:,} games", flush=True)
    return weights


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the bot goes; it must not exist yet")
    parser.add_argument("--rules", choices=["classic", "duel"])
    parser.add_argument("--players", type=int, default=2, choices=range(2, 6))
    parser.add_argument("--games", type=int, default=12_800)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--submit", action="store_true", help="enter it in the arena of your last `arena login`")
    arguments = parser.parse_args()
    if arguments.folder.exists():
        parser.error(f"{arguments.folder} exists already")
    if arguments.rules == "duel" and arguments.players != 2:
        parser.error("duel is for exactly 2 players")
    weights = train(arguments.rules, arguments.players, arguments.games, np.random.default_rng(arguments.seed))
    arguments.folder.mkdir(parents=True)
    np.savez(arguments.folder / "weights.npz", **weights)
    (arguments.folder / "bot.toml").write_text('run = "bot.py"\n')
    for name in ("bot.py", "network.py"):
        shutil.copy(Path(__file__).with_name(name), arguments.folder)
    print(f"Wrote {arguments.folder}. Try it with: arena match {arguments.folder} greedy", flush=True)
    if arguments.submit:
        sys.exit(subprocess.call([Path(sys.executable).with_name("arena"), "submit", arguments.folder]))


if __name__ == "__main__":
    main()
