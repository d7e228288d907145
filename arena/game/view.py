"""What one seat knows."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import chain, islice
from random import Random
from typing import TYPE_CHECKING, Literal

from arena.game.cards import ALL_CARDS, Cards, CardSet, spell_cards
from arena.game.events import Event
from arena.game.facts import Facts
from arena.game.history import History
from arena.game.moves import Move
from arena.game.rules import Rules

if TYPE_CHECKING:
    from arena.game.engine import Game

Phase = Literal["play", "grab", "take-or-leave", "reclaim-or-discard", "draw", "over"]

_FULL_COUNT = Counter(ALL_CARDS)


class View:
    """All that a seat may know at one moment, and nothing else. `print(view)` draws the table.

    Cards are ints, sorted, with JOKER (14) last. Whatever is "by seat" is indexed by seat number.
    A view never changes, so a bot may keep it.
    """

    def __init__(
        self,
        rules: Rules,
        seat: int,
        legal: Sequence[Move],
        facts: Facts,
        history: History,
        time_left: float | None = None,
    ) -> None:
        self.rules = rules
        self.seat = seat
        self.legal = legal
        """The moves to choose from."""
        self.time_left = time_left
        """Seconds on the bot's clock when it was asked, or None without a clock."""
        self.phase: Phase = facts.phase  # type: ignore[assignment]
        """What is being decided."""
        self.hand: Cards = tuple(facts.hand[:])
        # Most bots read little of a view, so the rest is unpacked on demand.
        self._facts = facts
        self._history = history
        self._events = len(history.lines)

    @property
    def turn(self) -> int:
        """The seat whose turn it is. A victim decides and draws in the attacker's turn."""
        return self._facts.turn

    @property
    def opponents(self) -> tuple[int, ...]:
        """The other seats, in turn order from this one's left."""
        return (*range(self.seat + 1, self.rules.players), *range(self.seat))

    @property
    def hand_sizes(self) -> tuple[int, ...]:
        return tuple(self._facts.hand_sizes[:])

    @cached_property
    def stacks(self) -> tuple[tuple[CardSet, ...], ...]:
        """By seat, the sets laid, from the bottom to the top."""
        cards = iter(self._facts.set_cards[:])
        sets = iter([CardSet(islice(cards, size)) for size in self._facts.set_sizes[:]])
        return tuple(tuple(islice(sets, height)) for height in self._facts.stack_heights)

    @cached_property
    def tops(self) -> tuple[CardSet | None, ...]:
        """By seat, the set that can be snatched, or None for an empty stack."""
        sizes, cards = self._facts.set_sizes[:], self._facts.set_cards
        tops, sets = [], 0
        for height in self._facts.stack_heights[:]:
            sets += height
            end = sum(sizes[:sets])
            tops.append(CardSet(cards[end - sizes[sets - 1] : end]) if height else None)
        return tuple(tops)

    @property
    def scores(self) -> tuple[int, ...]:
        """By seat, the score if the game ended now."""
        laid = [sum(map(len, stack)) for stack in self.stacks]
        return tuple(count - held for count, held in zip(laid, self.hand_sizes, strict=True))

    @property
    def display(self) -> tuple[Cards, ...]:
        """The face-up slots: `(9,)` is a card and `(3, 13)` a Duel's pair."""
        slots = zip(self._facts.display[:], self._facts.display_pairs[:], strict=True)
        return tuple((card, paired) if paired else (card,) for card, paired in slots)

    @property
    def deck_size(self) -> int:
        return self._facts.deck_size

    @property
    def npc(self) -> Cards:
        """The cards of the Duel's face-up third hand."""
        return tuple(self._facts.npc[:])

    @property
    def discards(self) -> Cards:
        """The cards that have left the game."""
        return tuple(self._facts.discards[:])

    @property
    def snatched(self) -> CardSet | None:
        """The set being decided on in the phases `take-or-leave` and `reclaim-or-discard`."""
        return CardSet(self._facts.snatched[:]) or None

    @property
    def victim(self) -> int | None:
        """The seat that `snatched` came from."""
        return self._facts.victim if self._facts.snatched else None

    @property
    def draws_left(self) -> int:
        """In the phase `draw`, the draws still to make, this one included."""
        return self._facts.draws_left

    @cached_property
    def history(self) -> tuple[Event, ...]:
        """Everything that this seat has seen happen, oldest first."""
        return self._history.events(self._events)

    @cached_property
    def known(self) -> tuple[Cards, ...]:
        """By seat, the cards certain to be in its hand. For this seat, that is the whole hand."""
        known = self._history.known(self._events)
        return (*known[: self.seat], self.hand, *known[self.seat + 1 :])

    @cached_property
    def unseen(self) -> Cards:
        """The cards that are in the deck or unknown in an opponent's hand."""
        facts = self._facts
        placed = [facts.set_cards, facts.display, facts.display_pairs, facts.npc, facts.discards, facts.snatched]
        seen = Counter(chain(*self.known, *(cards[:] for cards in placed)))
        return tuple((_FULL_COUNT - seen).elements())

    def sample(self, rng: Random) -> "Game":
        """A whole game that fits all that this seat knows, with the `unseen` cards dealt at random."""
        from arena.game.sampling import deal_the_rest  # The engine imports this module.

        return deal_the_rest(self._known_part, self, rng)

    @cached_property
    def _known_part(self) -> "Game":
        from arena.game.sampling import known_part

        return known_part(self, self._history.open_jokers)

    def __str__(self) -> str:
        rows = [
            ("hand", spell_cards(self.hand)),
            ("display", "  ".join(spell_cards(slot, "+") for slot in self.display)),
            ("deck", f"{self.deck_size} cards"),
        ]
        if self.rules.duel:
            rows.append(("npc", spell_cards(self.npc)))
        rows.append(("discards", spell_cards(self.discards)))
        for seat, stack in enumerate(self.stacks):
            sets = " | ".join(map(str, stack)) or "-"
            rows.append((f"seat {seat}", f"holds {self.hand_sizes[seat]}, stack {sets}"))
        if self.snatched:
            rows.append(("snatched", f"{self.snatched} from seat {self.victim}"))
        rows.append(("legal", ", ".join(map(str, self.legal))))
        title = f"{self.rules}: seen by seat {self.seat} in the turn of seat {self.turn}, phase {self.phase}"
        return "\n".join([title, *(f"  {label:<9}{text or '-'}" for label, text in rows)])

    __repr__ = __str__
