"""A seat's view as flat fields, as the engine makes them and as the protocol carries them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Protocol

from arena.game.cards import Cards


class Facts(Protocol):
    """The protocol's Decision message has these, and documents each."""

    phase: str
    turn: int
    deck_size: int
    victim: int
    draws_left: int

    @property
    def hand(self) -> Sequence[int]: ...
    @property
    def hand_sizes(self) -> Sequence[int]: ...
    @property
    def stack_heights(self) -> Sequence[int]: ...
    @property
    def set_sizes(self) -> Sequence[int]: ...
    @property
    def set_cards(self) -> Sequence[int]: ...
    @property
    def display(self) -> Sequence[int]: ...
    @property
    def display_pairs(self) -> Sequence[int]: ...
    @property
    def npc(self) -> Sequence[int]: ...
    @property
    def discards(self) -> Sequence[int]: ...
    @property
    def snatched(self) -> Sequence[int]: ...


@dataclass(slots=True)
class SeatFacts:
    """The engine's `Facts`, with a byte for each card or count."""

    phase: str
    turn: int
    hand: bytes
    hand_sizes: bytes
    stack_heights: bytes
    set_sizes: bytes
    set_cards: bytes
    display: bytes
    display_pairs: bytes
    deck_size: int
    npc: bytes
    discards: bytes
    snatched: bytes
    victim: int
    draws_left: int


class Flattener:
    """Remembers the stacks and the display as it last saw them, since little changes between two decisions."""

    def __init__(self, players: int) -> None:
        self._stacks: list[list[Cards]] = [[]] * players
        self._sizes, self._cards = [b""] * players, [b""] * players
        self._flat_stacks = bytes(players), b"", b""
        self._display: list[Cards] = []
        self._flat_display = b"", b""

    def stacks(self, stacks: list[list[Cards]]) -> tuple[bytes, bytes, bytes]:
        """Their heights, their sets' sizes, and those sets' cards."""
        if stacks != self._stacks:
            for seat, stack in enumerate(stacks):
                if stack != self._stacks[seat]:
                    self._stacks[seat] = stack[:]
                    self._sizes[seat], self._cards[seat] = bytes(map(len, stack)), bytes(chain(*stack))
            self._flat_stacks = bytes(map(len, stacks)), b"".join(self._sizes), b"".join(self._cards)
        return self._flat_stacks

    def display(self, display: list[Cards]) -> tuple[bytes, bytes]:
        """By slot, its lower card; and the other card of a pair, or else 0."""
        if display != self._display:
            self._display, cards = display[:], sum(display, ())
            if len(cards) == len(display):
                self._flat_display = bytes(cards), bytes(len(cards))
            else:
                self._flat_display = bytes([slot[0] for slot in display]), bytes([sum(slot[1:]) for slot in display])
        return self._flat_display
