"""Positions written as text, and games played without a referee."""

import random

from arena import Move, Rules
from arena.game.cards import parse_cards, spell_cards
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


def position(hands, stacks=None, display="1 2 3 4 5 6", deck="8 8 8 8 8 8 8 8", npc=None, options=()):
    """Seat 0 is to play. Stacks read from bottom to top and the deck from the top. With an NPC it is a Duel."""
    rules = Rules.of("classic" if npc is None else "duel", len(hands), options)
    game = Game(rules, rules.deck)
    game.hands = [sorted(parse_cards(hand)) for hand in hands]
    game.stacks = [[parse_cards(cards) for cards in text.split("|") if cards] for text in stacks or [""] * len(hands)]
    game.display = sorted(parse_cards(slot.replace("+", " ")) for slot in display.split())
    game.deck = list(reversed(parse_cards(deck)))
    game.npc = sorted(parse_cards(npc or ""))
    game.discards, game.events = [], []
    return game


def play(game, *moves):
    for move in moves:
        game.apply(Move.parse(move))
    return game


def hand(game, seat):
    return spell_cards(game.hands[seat])


def stack(game, seat):
    return " | ".join(spell_cards(cards) for cards in game.stacks[seat])


def display(game):
    return " ".join(spell_cards(slot, "+") for slot in game.display)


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
