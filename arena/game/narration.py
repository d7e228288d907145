"""Describing a game's events in English sentences."""

import re
from collections.abc import Sequence
from itertools import groupby

from arena.game.cards import format_cards
from arena.game.events import Event

YOU = "You"
"""The name to give the reader's own seat. Its sentences are then in the second person."""

_SENTENCES = {
    "play": "{who} lays {cards}.",
    "snatch": "That snatches {cards} from {victim}.",
    "take": "{who} takes {cards}.",
    "leave": "{who} leaves {cards}.",
    "reclaim": "{who} takes {cards} back.",
    "discard": "{who} discards {cards}.",
    "draw": "{who} draws {cards} from the display.",
    "draw deck": "{who} draws {cards} from the deck.",
    "grab": "{who} grabs {cards} from the NPC.",
    "pass": "{who} does without a card.",
    "display": "The display gets {cards}.",
    "npc": "The NPC gets {cards}.",
    "pair": "In the display, {cards} are now a pair.",
    "out": "The display has no room for {cards}, which leaves the game.",
}


def narrate(events: Sequence[Event], names: Sequence[str]) -> list[str]:
    """Return a sentence for each event, but only one for a run of cards that are turned up. `names` are by seat."""
    sentences = []
    for kind, group in groupby(events, key=lambda event: event.kind):
        run = list(group)
        for parts in [run] if kind in ("display", "npc") else [[event] for event in run]:
            who, victim = ("" if seat is None else names[seat] for seat in (parts[0].seat, parts[0].victim))
            cards = format_cards(card for event in parts for card in event.cards) or "a card"
            sentence = _SENTENCES[kind]
            if who == YOU:
                sentence = _second_person(sentence)
            sentences.append(sentence.format(who=who, victim="you" if victim == YOU else victim, cards=cards))
    return sentences


def _second_person(sentence: str) -> str:
    """Change the verb after "{who}" to go with "You": "lays" becomes "lay", and "does" becomes "do"."""
    return re.sub(r"(?<={who} )(?:(do)es|(\w+)s)", r"\1\2", sentence)
