"""Positions written as text, and games played without a referee."""

import random
from itertools import chain

from hypothesis import strategies as st

import arena
from arena import Rules, View
from arena.game.cards import format_cards
from arena.game.engine import Game
from arena.game.records import Record

ALL_RULES = [
    Rules("duel", 2),
    *(
        Rules.of("classic", players, options)
        for players in range(2, 6)
        for options in ([], ["jokers13"], ["free-draw"], ["jokers13", "free-draw"])
    ),
]


def position(hands, stacks=None, display="1 2 3 4 5 6", deck="8 8 8 8 8 8 8 8", **more):
    """With few enough cards in play that a test can follow them all."""
    game = arena.position(hands, stacks, display=display, deck=deck, **more)
    game.discards = []
    return game


def play(game, *moves):
    for move in moves:
        game.apply(move)
    return game


def hand(game, seat):
    return format_cards(game.hands[seat])


def stack(game, seat):
    return " | ".join(format_cards(cards) for cards in game.stacks[seat])


def display(game):
    return " ".join(format_cards(slot, "+") for slot in game.display)


def legal(game):
    return [str(move) for move in game.legal_moves()]


def shuffled(rules, rng):
    return tuple(rng.sample(rules.deck, len(rules.deck)))


def random_record(rules, seed, **keys):
    rng = random.Random(seed)
    deck = shuffled(rules, rng)
    game = Game(rules, deck)
    while not game.over:
        game.apply(rng.choice(game.legal_moves()))
    scores, places = game.outcome({fault.seat for fault in keys.get("faults", ())})
    return Record(rules, deck, tuple(map(str, game.moves)), scores=scores, places=places, **keys)


any_rules = st.sampled_from(ALL_RULES) | st.just(ALL_RULES[0])
seeds = st.integers(0, 2**32)


def positions(rules, rng):
    game = Game(rules, shuffled(rules, rng))
    while not game.over:
        yield game
        game.apply(rng.choice(game.legal_moves()))
    yield game


def everything_in(view):
    names = [name for name in {*dir(View), *vars(view)} if not name.startswith("_") and name != "sample"]
    return {name: getattr(view, name) for name in names} | {"printed": str(view)}


def every_card(game):
    sets = chain(*game.stacks, game.display, game.hands, [game.deck, game.npc, game.discards, game.snatched])
    return tuple(sorted(chain(*sets)))
