"""`python peers.py NAME SECONDS`: another project's rate of random decisions. It runs in the peers' own environment.

As for our engine, whole games are timed, dealing included, and only the players' decisions are counted.
"""

import importlib
import random
import sys
import time
from collections.abc import Callable


def open_spiel() -> Callable[[], int]:
    game, choice = importlib.import_module("pyspiel").load_game("crazy_eights"), random.Random(0).choice

    def play() -> int:
        state, decisions = game.new_initial_state(), 0
        while not state.is_terminal():
            decisions += not state.is_chance_node()
            # For a chance node this is not the true distribution, but it is the quickest way to deal.
            state.apply_action(choice(state.legal_actions()))
        return decisions

    return play


def open_spiel_with_chance() -> Callable[[], int]:
    """Each card that is dealt counts as a decision too, which flatters it."""
    game, choice = importlib.import_module("pyspiel").load_game("crazy_eights"), random.Random(0).choice

    def play() -> int:
        state = game.new_initial_state()
        while not state.is_terminal():
            state.apply_action(choice(state.legal_actions()))
        return int(state.move_number())

    return play


def rlcard() -> Callable[[], int]:
    env, choice = importlib.import_module("rlcard").make("uno", {"seed": 0}), random.Random(0).choice

    def play() -> int:
        (state, _), decisions = env.reset(), 0
        while not env.is_over():
            state, _ = env.step(choice(list(state["legal_actions"])))
            decisions += 1
        return decisions

    return play


def kaggle() -> Callable[[], int]:
    env = importlib.import_module("kaggle_environments").make("connectx")
    return lambda: len(env.run(["random", "random"])) - 1


def rate(play: Callable[[], int], seconds: float) -> float:
    """Decisions for each second of this process's CPU time, after as long a warm-up."""
    for _ in range(2):
        decisions, began = 0, time.process_time()
        while (used := time.process_time() - began) < seconds:
            decisions += play()
    return decisions / used


if __name__ == "__main__":
    print(rate(globals()[sys.argv[1]](), float(sys.argv[2])))
