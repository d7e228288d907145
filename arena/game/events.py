"""What happens in a game, step by step. An event is split into secret and public here, and only here."""

from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, Literal, cast

from arena.game.cards import Cards, format_cards, parse_cards
from arena.game.rules import TABLE_SIZES

EventKind = Literal[
    "play", "snatch", "take", "leave", "reclaim", "discard", "draw", "draw deck", "grab", "pass",
    "display", "npc", "pair", "out",
]  # fmt: skip

EventArguments = tuple[Any, ...]
"""The arguments of a call of `event`. A game logs these cheap tuples, and makes Events of them only when asked."""


@dataclass(frozen=True, slots=True)
class Event:
    """Something that a seat did, or a card turned up from the deck (then `seat` is None).

    `cards` are the cards that moved. They are left out of another seat's `draw deck`.
    """

    kind: EventKind
    seat: int | None
    cards: Cards
    victim: int | None
    text: str
    told: tuple[str, ...] = field(default=(), repr=False, compare=False)
    """Internal: for each seat, the text of the event with only what that seat may know."""

    def seen_by(self, seat: int) -> "Event":
        """Internal: return the event as `seat` may know it, without a card that another seat drew from the deck."""
        if self.kind == "draw deck" and self.cards and seat != self.seat:
            return event("draw deck", self.seat)
        return self

    def __str__(self) -> str:
        return self.text


@cache
def event(kind: EventKind, seat: int | None, cards: Cards = (), victim: int | None = None) -> Event:
    """Return the Event with these fields and their text. Few events are possible, so each is made once and shared."""
    words = [
        "" if seat is None else str(seat),
        kind,
        format_cards(cards, "+" if kind in ("draw", "pair") else " "),
        "" if victim is None else f"from {victim}",
    ]
    full = Event(kind=kind, seat=seat, cards=tuple(cards), victim=victim, text=" ".join(filter(None, words)))
    return replace(full, told=tuple(full.seen_by(other).text for other in range(max(TABLE_SIZES))))


@cache
def parse_event(text: str) -> Event:
    """Read an event as the referee spells it, such as "2 snatch 5 5 from 0"."""
    action, _, victim = text.partition(" from ")
    words = action.replace("+", " ").split()
    seat = int(words.pop(0)) if words[0].isdigit() else None
    words_in_kind = 2 if words[1:2] == ["deck"] else 1
    kind = cast(EventKind, " ".join(words[:words_in_kind]))
    return event(kind, seat, parse_cards(" ".join(words[words_in_kind:])), int(victim) if victim else None)
