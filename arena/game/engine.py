"""A game in progress (`Game`), and what one seat knows of it (`View`).

The two classes share a module because each makes the other: `Game.view` returns a View, and `View.sample` a Game.
"""

from bisect import insort
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain, islice, starmap
from random import Random
from typing import Literal

from arena.errors import InputError
from arena.game.cards import ALL_CARDS, JOKER, Cards, CardSet, format_cards, shortfall
from arena.game.events import Event, EventArguments, event
from arena.game.facts import Facts, FlatteningCache, SeatFacts
from arena.game.history import History
from arena.game.moves import DISCARD, GRABS, LEAVE, PASS, RECLAIM, TAKE, Move, draws_from, plays_from
from arena.game.outcome import Outcome, rank
from arena.game.rules import DUEL_JOKERS, Rules
from arena.reasons import Code, Reason

Phase = Literal["play", "grab", "take-or-leave", "reclaim-or-discard", "draw", "over"]

HAND_SIZE = 13
DISPLAY_SIZE = 6
NPC_SIZE = 13

_FIXED_MOVES = {"take-or-leave": (TAKE, LEAVE), "reclaim-or-discard": (RECLAIM, DISCARD), "over": ()}
_FULL_COUNT = Counter(ALL_CARDS)


class IllegalMoveError(ValueError):
    """A well-formed move that the position does not allow."""


@dataclass(kw_only=True, slots=True)
class TableState:
    """All the parts of a game but its hands and its deck. Most fields become the `Game` attributes of the same name."""

    rules: Rules
    stacks: Sequence[Sequence[Cards]]
    display: Sequence[Cards] = ()
    npc: Sequence[int] = ()
    discards: Sequence[int] = ()
    phase: Phase = "play"
    turn: int = 0
    victim: int | None = None
    """The opponent that was last snatched from in this turn, if there is one."""
    snatched: Cards = ()
    draws_left: int = 0
    log: Sequence[EventArguments] = ()
    """The events that led to this position."""
    open_jokers: int = 0
    """How many jokers each seat was given face up at the start."""


class Game:
    """The whole table, hidden cards included, dealt from `deck` (top card first).

    A bot gets one from `view.sample`, and a test from `position`. Read its attributes, and change it only by `apply`.

    >>> game = Game(Rules("classic", 2), Rules("classic", 2).deck)
    >>> game.apply("play 1 1")
    >>> game.to_move
    1
    """

    def __init__(self, rules: Rules, deck: Sequence[int]) -> None:
        check_deck(rules, deck)
        open_jokers = DUEL_JOKERS if rules.duel else 0
        jokers, dealt = [JOKER] * open_jokers, HAND_SIZE - open_jokers
        hands = [sorted([*deck[seat * dealt : (seat + 1) * dealt], *jokers]) for seat in range(rules.players)]
        empty_table = TableState(rules=rules, stacks=[()] * rules.players, open_jokers=open_jokers)
        self._set_up(empty_table, hands, deck=list(reversed(deck[rules.players * dealt :])))
        self._fill_display()
        if rules.duel:
            self._fill_npc()

    def _set_up(self, table: TableState, hands: list[list[int]], deck: list[int]) -> None:
        """Give every attribute its first value. Both the constructor and `game_from_parts` come through here."""
        self.rules = rules = table.rules
        self.hands = hands
        self.deck = deck
        """The cards that are still to be drawn, with the top card last."""
        self.stacks = [list(stack) for stack in table.stacks]
        self.display = list(table.display)
        self.npc = list(table.npc)
        self.discards = list(table.discards)
        self.moves: list[Move] = []
        self.phase = table.phase
        self.over = table.phase == "over"
        self.turn = table.turn
        self.victim = table.turn if table.victim is None else table.victim
        """The opponent that was last snatched from in this turn, or else the seat whose turn it is."""
        self.to_move = self.victim if table.phase in ("reclaim-or-discard", "draw") else table.turn
        self.snatched = table.snatched
        self.draws_left = table.draws_left
        self._open_jokers = table.open_jokers
        self._log = list(table.log)

        # The attributes below are caches, which follow from those above.
        self._legal: tuple[Move, ...] = ()
        """The legal moves of this position. It is empty until `legal_moves` has listed them."""
        self._events: list[Event] = []
        """The start of the log, as far as `events` has turned it into Event objects."""
        self._histories: dict[int, History] = {}
        self._flattening = FlatteningCache(rules.players)
        self._seats_between = _seats_between(rules.players)
        self._jokers_value = rules.value((JOKER,))
        self._free_draw = "free-draw" in rules.options

    @property
    def events(self) -> list[Event]:
        """Internal: all the events so far, including which cards were drawn from the deck."""
        if len(self._events) < len(self._log):
            self._events += starmap(event, self._log[len(self._events) :])
        return self._events

    def copy(self) -> "Game":
        """Return a game that can be played on without changing this one."""
        clone = object.__new__(Game)
        vars(clone).update(vars(self))
        clone.hands, clone.stacks = [hand[:] for hand in self.hands], [stack[:] for stack in self.stacks]
        clone.deck, clone.display, clone.npc, clone.discards = (
            self.deck[:],
            self.display[:],
            self.npc[:],
            self.discards[:],
        )
        clone._flattening = FlatteningCache(self.rules.players)
        clone.moves, clone._log, clone._events, clone._histories = self.moves[:], self._log[:], [], {}
        return clone

    __copy__ = copy

    def legal_moves(self) -> tuple[Move, ...]:
        """Return the moves that the seat `to_move` may make. There are none once the game is over."""
        if self._legal:
            return self._legal
        if self.phase == "play":
            self._legal = plays_from(self.hands[self.turn])
        elif self.phase == "draw":
            self._legal = draws_from(self.display, bool(self.deck), self.victim == self.turn)
        elif self.phase == "grab":
            self._legal = tuple([GRABS[number] for number in self._beaten_npc_groups()])
        else:
            self._legal = _FIXED_MOVES[self.phase]
        return self._legal

    def apply(self, move: Move | str) -> None:
        """Make a move for the seat `to_move`. An illegal move raises IllegalMoveError and changes nothing."""
        if isinstance(move, str):
            move = Move.parse(move)
        kind = move.kind
        if kind == self.phase == "play":
            self._lay(move)
        elif move not in (self._legal or self.legal_moves()):
            raise self._illegal_move_error(move)
        elif kind == "draw":
            self._draw(move.cards)
        elif kind == "grab":
            self._grab(move.cards[0])
        elif move is PASS:
            self._log.append(("pass", self.turn))
            self._finish_drawing()
        else:
            self._resolve_snatch(move)
        self._legal = ()
        self.moves.append(move)

    def outcome(self, forfeited: Collection[int] = ()) -> Outcome:
        """Return the scores and places as the cards lie now. The seats in `forfeited` share the last place."""
        held = [len(hand) for hand in self.hands]
        laid = [sum(map(len, stack)) for stack in self.stacks]
        return rank([plus - minus for plus, minus in zip(laid, held, strict=True)], held, forfeited)

    def facts(self, seat: int) -> SeatFacts:
        """Internal: return the position as `seat` may know it. Every view, local or sent to a bot, comes from this."""
        stack_heights, set_sizes, set_cards = self._flattening.stacks(self.stacks)
        display, display_pairs = self._flattening.display(self.display)
        # This runs for every decision, and keyword arguments would slow it. The order is that of SeatFacts's fields.
        return SeatFacts(
            self.phase,
            self.turn,
            bytes(self.hands[seat]),
            bytes(map(len, self.hands)),
            stack_heights,
            set_sizes,
            set_cards,
            display,
            display_pairs,
            len(self.deck),
            bytes(self.npc),
            bytes(self.discards),
            bytes(self.snatched),
            self.victim if self.snatched else 0,
            self.draws_left,
        )

    def events_seen(self, seat: int, start: int = 0) -> list[str]:
        """Internal: return the text of the events from index `start` on, as `seat` may know them."""
        return [happened.told[seat] for happened in self.events[start:]]

    def view(self, seat: int, time_left: float | None = None) -> "View":
        """Return what `seat` may know of the game now. `time_left` becomes the view's `time_left`."""
        history = self._histories.get(seat)
        if history is None:
            history = self._histories[seat] = History(self.rules, self._open_jokers)
        history.lines += self.events_seen(seat, len(history.lines))
        legal = self.legal_moves() if seat == self.to_move else ()
        return View(self.rules, seat, legal, self.facts(seat), history, time_left)

    def _illegal_move_error(self, move: Move) -> IllegalMoveError:
        """Return the error that explains why `move` is not allowed in this position."""
        if self.over:
            why = Reason(Code.GAME_IS_OVER)
        elif move.kind == self.phase == "play":
            why = shortfall(self.hands[self.turn], move.cards)
        elif self.phase == "play":
            why = Reason(Code.MUST_PLAY_A_SET, seat=self.turn)
        else:
            choices = ", ".join(map(str, self.legal_moves()))
            why = Reason(Code.MUST_CHOOSE, seat=self.to_move, choices=choices)
        return IllegalMoveError(Reason(Code.ILLEGAL_MOVE, move=move.text, why=why))

    def _lay(self, move: Move) -> None:
        # Taking the cards out of the hand is the test of legality, which saves a playout from listing every legal move.
        turn, cards = self.turn, move.cards
        hand = self.hands[turn].copy()
        try:
            for card in cards:
                hand.remove(card)
        except ValueError:
            raise self._illegal_move_error(move) from None
        self.hands[turn] = hand
        self.stacks[turn].append(cards)
        self._log.append(("play", turn, cards))
        if not hand:
            self.phase, self.over = "over", True
        elif self.npc and self._beaten_npc_groups():
            self.phase = "grab"
        else:
            self._snatch_or_end_turn()

    def _beaten_npc_groups(self) -> list[int]:
        """Return the numbers of the NPC's groups that the set just laid beats."""
        laid = self.stacks[self.turn][-1]
        value, size = self.rules.value(laid), len(laid)
        return [number for number in dict.fromkeys(self.npc) if number < value and self.npc.count(number) == size]

    def _grab(self, number: int) -> None:
        group = (number,) * self.npc.count(number)
        self.npc = [card for card in self.npc if card != number]
        self.hands[self.turn] = sorted([*self.hands[self.turn], *group])
        self._log.append(("grab", self.turn, group))
        self._fill_npc()
        self._snatch_or_end_turn()

    def _snatch_or_end_turn(self) -> None:
        """Snatch from the next opponent whose top set is beaten. If none is, go to the free draw or the next turn."""
        turn, stacks = self.turn, self.stacks
        laid = stacks[turn][-1]
        size, value = len(laid), laid[0] if laid[0] < JOKER else self._jokers_value
        for seat in self._seats_between[self.victim][turn]:
            stack = stacks[seat]
            # This is `Rules.beats`, written out because playouts spend much of their time here.
            if stack and stack[-1][0] < value and len(stack[-1]) == size:
                self.snatched, self.victim = stack.pop(), seat
                self._log.append(("snatch", turn, self.snatched, seat))
                self.phase, self.to_move = "take-or-leave", turn
                return
        if self._free_draw and self.victim == turn:
            self.phase, self.draws_left = "draw", 1
        else:
            self._end_turn()

    def _resolve_snatch(self, move: Move) -> None:
        """Carry out a take, leave, reclaim or discard of the snatched set."""
        cards = self.snatched
        self._log.append((move.kind, self.to_move, cards))
        if move is LEAVE:
            self.phase, self.to_move = "reclaim-or-discard", self.victim
            return
        self.snatched = ()
        pile = self.discards if move is DISCARD else self.hands[self.to_move]
        for card in cards:
            insort(pile, card)
        if move is RECLAIM:
            self._snatch_or_end_turn()
        else:
            self.phase, self.to_move, self.draws_left = "draw", self.victim, len(cards)

    def _draw(self, slot: Cards) -> None:
        """Draw a slot of the display, or the top card of the deck if `slot` is empty."""
        seat = self.to_move
        if slot:
            self.display.remove(slot)
            self._log.append(("draw", seat, slot))
        else:
            slot = (self.deck.pop(),)
            self._log.append(("draw deck", seat, slot))
        for card in slot:
            insort(self.hands[seat], card)
        self.draws_left -= 1
        if not self.deck and not self.display:
            self.phase, self.over, self.draws_left = "over", True, 0
        elif not self.draws_left:
            self._finish_drawing()

    def _finish_drawing(self) -> None:
        self.draws_left = 0
        self._fill_display()
        if self.victim == self.turn:  # Nobody was snatched from, so this was the free draw.
            self._end_turn()
        else:
            self._snatch_or_end_turn()

    def _end_turn(self) -> None:
        self.turn = self.to_move = self.victim = (self.turn + 1) % self.rules.players
        self.phase = "play"

    def _fill_display(self) -> None:
        while self.deck and len(self.display) < DISPLAY_SIZE:
            slot = (self.deck.pop(),)
            insort(self.display, slot)
            self._log.append(("display", None, slot))

    def _fill_npc(self) -> None:
        """Refill the Duel's NPC from the deck.

        The NPC takes no 13 or joker. Such a card pairs up with the display's lowest single card, or leaves the game if
        there is no single card.
        """
        while self.deck and len(self.npc) < NPC_SIZE:
            card = self.deck.pop()
            if card < 13:
                insort(self.npc, card)
                self._log.append(("npc", None, (card,)))
            elif single := next((slot for slot in self.display if len(slot) == 1), None):
                pair = tuple(sorted((*single, card)))
                self.display.remove(single)
                insort(self.display, pair)
                self._log.append(("pair", None, pair))
            else:
                insort(self.discards, card)
                self._log.append(("out", None, (card,)))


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
        # Most bots read little of a view, so the rest is unpacked on demand. The facts may be a protobuf message, whose
        # repeated fields are faster to slice with [:] than to iterate over.
        self._facts = facts
        self._history = history
        self._event_count = len(history.lines)

    @property
    def turn(self) -> int:
        """The seat whose turn it is. A victim decides and draws in the attacker's turn."""
        return self._facts.turn

    @property
    def opponents(self) -> tuple[int, ...]:
        """The other seats in turn order, starting with the one on this seat's left."""
        return (*range(self.seat + 1, self.rules.players), *range(self.seat))

    @property
    def hand_sizes(self) -> tuple[int, ...]:
        """By seat, the number of cards in its hand."""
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
        return self._history.events(self._event_count)

    @cached_property
    def known(self) -> tuple[Cards, ...]:
        """By seat, the cards certain to be in its hand. For this seat, that is the whole hand."""
        known = self._history.known(self._event_count)
        return (*known[: self.seat], self.hand, *known[self.seat + 1 :])

    @cached_property
    def unseen(self) -> Cards:
        """The cards that are in the deck or unknown in an opponent's hand."""
        facts = self._facts
        placed = [facts.set_cards, facts.display, facts.display_pairs, facts.npc, facts.discards, facts.snatched]
        seen = Counter(chain(*self.known, *(cards[:] for cards in placed)))
        return tuple((_FULL_COUNT - seen).elements())

    def sample(self, rng: Random) -> Game:
        """Return a whole game that fits all that this seat knows, with the `unseen` cards dealt at random."""
        deck = list(self.unseen)
        rng.shuffle(deck)
        hands = [list(cards) for cards in self.known]
        for hand, size in zip(hands, self.hand_sizes, strict=True):
            hand += [deck.pop() for _ in range(size - len(hand))]
            hand.sort()
        return game_from_parts(self._table_state, hands, deck)

    @cached_property
    def _table_state(self) -> TableState:
        """The part of the game that is the same in every sample."""
        # `self.victim` is None once the snatched set has gone, but a game needs the victim until the turn ends.
        latest = next((seen for seen in reversed(self.history) if seen.kind in ("play", "snatch")), None)
        return TableState(
            rules=self.rules,
            stacks=self.stacks,
            display=self.display,
            npc=self.npc,
            discards=self.discards,
            phase=self.phase,
            turn=self.turn,
            victim=latest.victim if latest and self.phase != "play" else None,
            snatched=self.snatched or (),
            draws_left=self.draws_left,
            log=[(seen.kind, seen.seat, seen.cards, seen.victim) for seen in self.history],
            open_jokers=self._history.open_jokers,
        )

    def __str__(self) -> str:
        rows = [
            ("hand", format_cards(self.hand)),
            ("display", "  ".join(format_cards(slot, "+") for slot in self.display)),
            ("deck", f"{self.deck_size} cards"),
        ]
        if self.rules.duel:
            rows.append(("npc", format_cards(self.npc)))
        rows.append(("discards", format_cards(self.discards)))
        for seat, stack in enumerate(self.stacks):
            sets = " | ".join(map(str, stack)) or "-"
            rows.append((f"seat {seat}", f"holds {self.hand_sizes[seat]}, stack {sets}"))
        if self.snatched:
            rows.append(("snatched", f"{self.snatched} from seat {self.victim}"))
        rows.append(("legal", ", ".join(map(str, self.legal))))
        title = f"{self.rules}: seen by seat {self.seat} in the turn of seat {self.turn}, phase {self.phase}"
        return "\n".join([title, *(f"  {label:<9}{text or '-'}" for label, text in rows)])

    __repr__ = __str__


def game_from_parts(table: TableState, hands: list[list[int]], deck: list[int]) -> Game:
    """Build a game in any position, without checking that the position is possible.

    Each hand must be sorted, and the deck has its top card last. The game takes over the lists `hands` and `deck`, but
    copies what is in `table`, so one TableState can serve many games.
    """
    game = object.__new__(Game)
    game._set_up(table, hands, deck)
    return game


@cache
def _seats_between(players: int) -> list[list[list[int]]]:
    """Return a lookup table whose entry `[first][last]` lists the seats after `first` and before `last` in turn order.

    When `first` and `last` are the same seat, the entry lists all the other seats.
    """

    def between(first: int, last: int) -> list[int]:
        distance = (last - first) % players or players
        return [(first + step) % players for step in range(1, distance)]

    return [[between(first, last) for last in range(players)] for first in range(players)]


def check_deck(rules: Rules, deck: Sequence[int]) -> None:
    """Raise InputError unless `deck` is a shuffle of the cards that these rules use."""
    if len(deck) != len(rules.deck):
        raise InputError(f"the deck has {len(deck)} cards, but {rules.name} needs {len(rules.deck)}")
    if tuple(sorted(deck)) != rules.deck:
        missing = format_cards((Counter(rules.deck) - Counter(deck)).elements())
        raise InputError(f"the deck has the wrong cards: it lacks {missing}")
