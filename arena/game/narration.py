"""Describing a game's events in sentences."""

from collections.abc import Sequence
from itertools import groupby

from arena.game.cards import format_cards
from arena.game.events import Event
from arena.messages import Message

YOU = Message("You")
"""The name to give the reader's own seat. Its sentences are then in the second person."""

_SENTENCES = {
    "play": Message("{who} lays {cards}."),
    "snatch": Message("{who} snatches {cards} from {victim}."),
    "take": Message("{who} takes {cards}."),
    "leave": Message("{who} leaves {cards}."),
    "reclaim": Message("{who} takes {cards} back."),
    "discard": Message("{who} discards {cards}."),
    "draw": Message("{who} draws {cards} from the display."),
    "draw deck": Message("{who} draws {cards} from the deck."),
    "grab": Message("{who} grabs {cards} from the NPC."),
    "pass": Message("{who} does without a card."),
    "display": Message("The display gets {cards}."),
    "npc": Message("The NPC gets {cards}."),
    "pair": Message("In the display, {cards} are now a pair."),
    "out": Message("The display has no room for {cards}, which leaves the game."),
}
_OWN_SENTENCES = {
    "play": Message("You lay {cards}."),
    "snatch": Message("You snatch {cards} from {victim}."),
    "take": Message("You take {cards}."),
    "leave": Message("You leave {cards}."),
    "reclaim": Message("You take {cards} back."),
    "discard": Message("You discard {cards}."),
    "draw": Message("You draw {cards} from the display."),
    "draw deck": Message("You draw {cards} from the deck."),
    "grab": Message("You grab {cards} from the NPC."),
    "pass": Message("You do without a card."),
}


def narrate(events: Sequence[Event], names: Sequence[str]) -> list[str]:
    """Return a sentence for each event, but only one for a run of cards that are turned up. `names` are by seat."""
    sentences: list[str] = []
    for kind, group in groupby(events, key=lambda event: event.kind):
        run = list(group)
        for parts in [run] if kind in ("display", "npc") else [[event] for event in run]:
            who, victim = ("" if seat is None else names[seat] for seat in (parts[0].seat, parts[0].victim))
            cards = format_cards(card for event in parts for card in event.cards) or Message("a card")
            template = (_OWN_SENTENCES if who is YOU else _SENTENCES)[kind]
            # A later snatch of the same turn follows another seat's move, and so must say whose it is.
            if kind == "snatch" and events[0].kind in ("play", "grab"):
                template = Message("That snatches {cards} from {victim}.")
            sentences.append(
                Message(template, who=who, victim=Message("you") if victim is YOU else victim, cards=cards)
            )
    return sentences
