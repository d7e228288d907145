"""What happens in a game, step by step. An event is split into secret and public here, and only here."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, cast

from arena.game.cards import Cards, parse_cards, spell_cards

EventKind = Literal[
    "play", "snatch", "take", "leave", "reclaim", "discard", "draw", "draw deck", "grab", "pass",
    "display", "npc", "pair", "out",
]  # fmt: skip

Happening = tuple[Any, ...]
"""The arguments of `event`. A game logs these, and makes events of them only when asked."""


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

    def seen_by(self, seat: int) -> "Event":
        if self.kind == "draw deck" and seat != self.seat:
            return event("draw deck", self.seat)
        return self

    def __str__(self) -> str:
        return self.text


@cache
def event(kind: EventKind, seat: int | None, cards: Cards = (), victim: int | None = None) -> Event:
    words = [
        "" if seat is None else str(seat),
        kind,
        spell_cards(cards, "+" if kind in ("draw", "pair") else " "),
        "" if victim is None else f"from {victim}",
    ]
    return Event(kind, seat, tuple(cards), victim, " ".join(filter(None, words)))


class _Told(dict[Happening, str]):
    def __init__(self, seat: int) -> None:
        self._seat = seat

    def __missing__(self, happening: Happening) -> str:
        return self.setdefault(happening, event(*happening).seen_by(self._seat).text)


@cache
def told_to(seat: int) -> Mapping[Happening, str]:
    """The text that this seat gets for each happening."""
    return _Told(seat)


@cache
def parse_event(text: str) -> Event:
    """Read an event as the referee spells it, such as "2 snatch 5 5 from 0"."""
    action, _, victim = text.partition(" from ")
    words = action.replace("+", " ").split()
    seat = int(words.pop(0)) if words[0].isdigit() else None
    length = 2 if words[1:2] == ["deck"] else 1
    kind = cast(EventKind, " ".join(words[:length]))
    return event(kind, seat, parse_cards(" ".join(words[length:])), int(victim) if victim else None)
