"""Games between house bots on the native engine, with no referee and no clock."""

import random
from collections.abc import Callable, Sequence

from arena.game.records import Record
from arena.game.rules import Rules
from arena.native.game import NativeGame


def house_record(
    rules: Rules, seed: int, bots: Sequence[str], instead: Callable[[NativeGame, str], str] | None = None
) -> Record:
    """Play one game. `instead` is given the game and a bot's move, and returns the move to make."""
    rng = random.Random(seed)
    game = NativeGame(rules, rng.sample(rules.deck, len(rules.deck)))
    while not game.over:
        move = game.house_move(bots[game.to_move], rng.getrandbits(64))
        game.apply(instead(game, move) if instead else move)
    scores, places = game.outcome()
    return Record(rules, game.deck, tuple(game.moves), bots=tuple(bots), scores=scores, places=places)
