"""From one seat's view to whole games that could lie behind it."""

from random import Random

from arena.game.engine import Game
from arena.game.view import View


def known_part(view: View, open_jokers: int) -> Game:
    """The game without the cards that the seat has not seen."""
    game = Game(view.rules, view.rules.deck)
    game.deck, game.hands = [], [list(cards) for cards in view.known]
    game.stacks = [list(stack) for stack in view.stacks]
    game.display, game.npc, game.discards = list(view.display), list(view.npc), list(view.discards)
    game._log, game._open_jokers = [(e.kind, e.seat, e.cards, e.victim) for e in view.history], open_jokers
    game.phase, game.snatched, game.draws_left = view.phase, view.snatched or (), view.draws_left
    latest = next((event for event in reversed(view.history) if event.kind in ("play", "snatch")), None)
    victim = latest.victim if latest and view.phase != "play" else None
    game.over = view.phase == "over"
    game.turn, game.victim = view.turn, view.turn if victim is None else victim
    game.to_move = game.victim if view.phase in ("reclaim-or-discard", "draw") else view.turn
    return game


def deal_the_rest(known: Game, view: View, rng: Random) -> Game:
    game = known.copy()
    game.deck = deck = list(view.unseen)
    rng.shuffle(deck)
    for hand, size in zip(game.hands, view.hand_sizes, strict=True):
        hand += [deck.pop() for _ in range(size - len(hand))]
        hand.sort()
    return game
