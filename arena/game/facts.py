"""What a seat may know of a position, as flat lists of numbers. The engine makes them, and the protocol sends them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Protocol

from arena.game.cards import Cards


class Facts(Protocol):
    """The fields that a View reads. Both `SeatFacts` and the protocol's Decision message have them.

    The comments on Decision in bot.proto explain each field.
    """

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
    """The `Facts` that the engine makes, with one byte for each card or count."""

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


class FlatteningCache:
    """Turns the stacks and the display into bytes, and reuses the last result, since a move changes little of them."""

    def __init__(self, players: int) -> None:
        self._stacks: list[list[Cards]] = [[]] * players
        self._sizes, self._cards = [b""] * players, [b""] * players
        self._flat_stacks = bytes(players), b"", b""
        self._display: list[Cards] = []
        self._flat_display = b"", b""

    def stacks(self, stacks: list[list[Cards]]) -> tuple[bytes, bytes, bytes]:
        """Return the fields `stack_heights`, `set_sizes` and `set_cards` for these stacks."""
        if stacks != self._stacks:
            for seat, stack in enumerate(stacks):
                if stack != self._stacks[seat]:
                    self._stacks[seat] = stack[:]
                    self._sizes[seat], self._cards[seat] = bytes(map(len, stack)), bytes(chain(*stack))
            self._flat_stacks = bytes(map(len, stacks)), b"".join(self._sizes), b"".join(self._cards)
        return self._flat_stacks

    def display(self, display: list[Cards]) -> tuple[bytes, bytes]:
        """Return the fields `display` and `display_pairs`: each slot's lower card, and its other card or else 0."""
        if display != self._display:
            self._display, cards = display[:], sum(display, ())
            if len(cards) == len(display):
                self._flat_display = bytes(cards), bytes(len(cards))
            else:
                self._flat_display = bytes([slot[0] for slot in display]), bytes([sum(slot[1:]) for slot in display])
        return self._flat_display
