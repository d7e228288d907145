"""Positions written as text, for trying a bot on them."""

import random
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain

from arena.errors import InputError
from arena.game.cards import ALL_CARDS, JOKER, Cards, format_cards, parse_cards
from arena.game.engine import DISPLAY_SIZE, Game, TableState, game_from_parts
from arena.game.moves import DRAWS, PLAYS
from arena.game.rules import Rules
from arena.text import quote


def position(
    hands: Sequence[str],
    stacks: Sequence[str] | None = None,
    *,
    display: str | None = None,
    deck: str | None = None,
    npc: str | None = None,
    options: Iterable[str] = (),
    turn: int = 0,
) -> Game:
    """Return a game in which seat `turn` is to play. With an `npc` it is a Duel. Raises ValueError if it is impossible.

    A stack reads from the bottom up, and the deck from the top. The cards that are not named fill the display and the
    deck in a fixed order, or if both are given, are out of the game. Nobody knows a card of another's hand.

    >>> game = position(["9 9 1", "4"], ["", "2 2 | 5 5"])
    >>> game.apply("play 9 9")
    >>> game.view(0).snatched
    (5, 5)
    """
    if isinstance(hands, str) or isinstance(stacks, str) or len(stacks or hands) != len(hands):
        raise InputError('give one hand and one stack for each seat, as in position(["9 9 1", "4"], ["", "5 5"])')
    rules = Rules.of("classic" if npc is None else "duel", len(hands), options)
    hand_cards = [sorted(parse_cards(hand)) for hand in hands]
    stack_sets = [_parse_stack(stack) for stack in stacks or [""] * len(hands)]
    slots = sorted(_parse_slot(text, rules) for text in (display or "").split())
    deck_cards = list(reversed(parse_cards(deck or "")))
    npc_cards = sorted(parse_cards(npc or ""))
    rest = _remaining_cards(chain(*hand_cards, *chain(*stack_sets), *slots, deck_cards, npc_cards))
    if display is None:
        slots, rest = sorted((card,) for card in rest[:DISPLAY_SIZE]), rest[DISPLAY_SIZE:]
    if deck is None:
        deck_cards, rest = rest, []
    table = TableState(rules=rules, stacks=stack_sets, display=slots, npc=npc_cards, discards=sorted(rest), turn=turn)
    game = game_from_parts(table, hand_cards, deck_cards)
    _check_possible(game)
    return game


def _parse_stack(text: str) -> list[Cards]:
    return [_parse_set(part) for part in text.split("|") if part.strip()]


def _parse_set(text: str) -> Cards:
    move = PLAYS.get(tuple(sorted(parse_cards(text))))
    if move is None:
        raise InputError(f"{quote(text.strip())} is not a set: separate a stack's sets with |")
    return move.cards


def _parse_slot(text: str, rules: Rules) -> Cards:
    slot = tuple(sorted(parse_cards(text.replace("+", " "))))
    if slot not in DRAWS or (len(slot) > 1 and not rules.duel):
        raise InputError(f"{quote(text)} is not a slot of the display: only a Duel has pairs, each with a 13 or an X")
    return slot


def _remaining_cards(named_cards: Iterable[int]) -> list[int]:
    """Return the cards that the position does not name, shuffled in the same way every time."""
    named = Counter(named_cards)
    if extra := named - Counter(ALL_CARDS):
        raise InputError(
            f"there are eight of each number and five jokers, so {format_cards(extra.elements())} is too many"
        )
    # Python keeps random() the same in every version, and does not promise that of shuffle().
    rng = random.Random(0)
    return sorted((Counter(ALL_CARDS) - named).elements(), key=lambda _: rng.random())


def _check_possible(game: Game) -> None:
    if game.turn not in range(game.rules.players):
        raise InputError(f"the seats are 0 to {game.rules.players - 1}, so it cannot be the turn of {game.turn}")
    if not all(game.hands) or not (game.deck or game.display):
        raise InputError("that game is over: every seat needs a card, and so does the deck or the display")
    if len(game.display) > DISPLAY_SIZE:
        raise InputError(f"the display has at most {DISPLAY_SIZE} slots")
    if {13, JOKER} & set(game.npc):
        raise InputError("the NPC holds no 13 and no joker")
