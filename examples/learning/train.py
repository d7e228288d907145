"""Trains the network by self-play, for the bot beside this file. Run it again to go on from where it stopped."""

import argparse
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

# The matrices are too small for more threads to help. This has to come before NumPy is imported.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np
from network import features, forward, gradients, load, save, untrained

from arena import Rules, rl

FOLDER = Path(os.path.relpath(Path(__file__).parent))
WEIGHTS = FOLDER / "weights.npz"
GAMES = 256  # Played side by side.
DECISIONS = 32  # Made in each game, before the network learns from them all.
BATCH = 256
LEARNING_RATE = 0.001  # It falls to 0 as the time runs out.
TD_LAMBDA = 0.7
REWARD_FOR_A_POINT = 0.02  # The margin says more about a game than who won it, so it is added.
SECONDS_BETWEEN_CHECKPOINTS = 30


class Decisions(NamedTuple):
    """One decision in each game."""

    seats: np.ndarray
    inputs: np.ndarray  # Of the position after the chosen move.
    values: np.ndarray  # What the network thought of that position.
    result: rl.Step


def choose(env, layers):
    """Return the best action in each game, with the inputs and the value of the position after it."""
    after = env.after_moves()
    inputs = features(after.observations, env.rules.players)
    values, _ = forward(layers, inputs)
    best = after.best(values)
    return after.actions[best], inputs[best], values[best]


def self_play(env, step, layers):
    """Let the network move for every seat. The luck of the cards does the exploring."""
    played = []
    for _ in range(DECISIONS):
        actions, inputs, values = choose(env, layers)
        seats, step = step.seats, env.step(actions)
        played.append(Decisions(seats, inputs, values, step))
    return played


def td_targets(played):
    """Return what each value should have been, by TD(lambda) along each seat's own decisions.

    That is a blend of the values at the seat's later decisions, which ends in its reward if the game has ended.
    """
    rows, targets = np.arange(GAMES), []
    later = np.full_like(played[0].result.rewards, np.nan)  # By game and seat.
    for seats, _, values, result in reversed(played):
        margins = result.scores - result.scores.mean(axis=1, keepdims=True)
        later[result.done] = (result.rewards + REWARD_FOR_A_POINT * margins)[result.done]
        # Nothing is known yet of what follows a seat's last decision, so that value stands.
        target = np.where(np.isnan(later[rows, seats]), values, later[rows, seats])
        later[rows, seats] = TD_LAMBDA * target + (1 - TD_LAMBDA) * values
        targets.insert(0, target)
    return np.concatenate(targets)


class Adam:
    """Gradient descent in which each weight's step is scaled by the size of its recent gradients."""

    def __init__(self, layers):
        self.layers, self.steps = layers, 0
        self.means = [np.zeros_like(layer) for layer in layers]
        self.squares = [np.zeros_like(layer) for layer in layers]

    def step(self, slopes, rate):
        self.steps += 1
        rate *= (1 - 0.99**self.steps) ** 0.5
        for layer, mean, square, slope in zip(self.layers, self.means, self.squares, slopes, strict=True):
            slope += 1e-15  # Without it an unused input's numbers shrink until they are subnormal, and very slow.
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope**2 - square)
            layer -= rate * mean / (np.sqrt(square) + 1e-8)


def learn(adam, played, rate, rng):
    """Move the value of each position that was chosen a little towards its target."""
    inputs, targets = np.concatenate([decisions.inputs for decisions in played]), td_targets(played)
    for batch in rng.permutation(len(targets)).reshape(-1, BATCH):
        adam.step(gradients(adam.layers, inputs[batch], targets[batch]), rate)


def share_of_wins(rules, layers, opponent):
    """Play one game at each table against a house bot, always on the same deals."""
    env = rl.VectorEnv(rules, games=GAMES, opponents=opponent)
    seats, rewards = env.reset().seats, np.full(GAMES, np.nan)
    while np.isnan(rewards).any():
        step = env.step(choose(env, layers)[0])
        first_end = step.done & np.isnan(rewards)
        rewards[first_end] = step.rewards[first_end, seats[first_end]]
    return (rewards.mean() + 1) / 2


def train(rules, layers, games, seconds, rng):
    env, adam = rl.VectorEnv(rules, games=GAMES, seed=rng.integers(2**63)), Adam(layers)
    step, start, spent, last_checkpoint = env.reset(), time.monotonic(), 0, 0
    while spent < seconds:
        played = self_play(env, step, layers)
        step = played[-1].result
        games += sum(int(decisions.result.done.sum()) for decisions in played)
        learn(adam, played, LEARNING_RATE * (1 - spent / seconds), rng)
        spent = time.monotonic() - start
        if spent >= min(last_checkpoint + SECONDS_BETWEEN_CHECKPOINTS, seconds):
            last_checkpoint = spent
            save(WEIGHTS, layers, rules.players, games)
            wins = ", ".join(f"{share_of_wins(rules, layers, bot):.0%} against {bot}" for bot in ("greedy", "counter"))
            print(f"{spent / 60:.1f} of {seconds / 60:g} minutes, {games:,} games: {wins}", flush=True)


def starting_point(players, rng):
    """Return the layers to train, and the games behind them. A copy is kept of any that are there already."""
    fresh = untrained(players, rng)
    if not WEIGHTS.exists():
        return fresh, 0
    layers, _, games = load(WEIGHTS)
    if [layer.shape for layer in layers] != [layer.shape for layer in fresh]:
        sys.exit(f"{WEIGHTS} is for other inputs, layers or --players. Move it away to train from nothing.")
    kept = FOLDER / ".cache" / f"{games}-games.npz"  # An upload leaves that folder out.
    kept.parent.mkdir(exist_ok=True)
    shutil.copy(WEIGHTS, kept)
    print(f"Going on from {WEIGHTS}, which is kept as {kept}", flush=True)
    return layers, games


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10, help="how long to train (10)")
    parser.add_argument("--rules", choices=["classic", "duel"], help="the Duel at two seats, and classic at more")
    parser.add_argument("--players", type=int, default=2, choices=range(2, 6))
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--submit", action="store_true", help="enter it in the arena of your last `arena login`")
    arguments = parser.parse_args()
    if not 0 < arguments.minutes < float("inf") or arguments.seed < 0:
        parser.error("--minutes must be a number above 0, and --seed cannot be negative")
    try:
        rules = Rules.of(arguments.rules, arguments.players)
    except ValueError as error:
        parser.error(str(error))
    layers, games = starting_point(rules.players, np.random.default_rng(arguments.seed))
    print(f"Training for {rules}. Every {SECONDS_BETWEEN_CHECKPOINTS} seconds it saves {WEIGHTS}", flush=True)
    try:
        train(rules, layers, games, 60 * arguments.minutes, np.random.default_rng([arguments.seed, games]))
    except KeyboardInterrupt:
        sys.exit("Stopped. Run it again to go on from the last checkpoint.")
    print(f"Done. Try it with: arena match {FOLDER} search", flush=True)
    if arguments.submit:
        sys.exit(subprocess.call([Path(sys.executable).with_name("arena"), "submit", FOLDER]))


if __name__ == "__main__":
    main()
