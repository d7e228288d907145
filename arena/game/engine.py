"""A game in progress."""

from bisect import insort
from collections import Counter
from collections.abc import Collection, Sequence
from functools import cache
from itertools import starmap

from arena.errors import InputError
from arena.game.cards import JOKER, Cards, spell_cards
from arena.game.events import Event, Happening, event
from arena.game.facts import Flattener, SeatFacts
from arena.game.history import History
from arena.game.moves import DISCARD, GRABS, LEAVE, PASS, RECLAIM, TAKE, Move, draws_from, plays_from
from arena.game.outcome import Outcome, rank
from arena.game.rules import DUEL_JOKERS, Rules
from arena.game.view import Phase, View

HAND_SIZE = 13
DISPLAY_SIZE = 6
NPC_SIZE = 13

_CHOICES = {"take-or-leave": (TAKE, LEAVE), "reclaim-or-discard": (RECLAIM, DISCARD), "over": ()}


class IllegalMoveError(ValueError):
    """A well-formed move that the position does not allow."""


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
        self.rules = rules
        self._open_jokers = DUEL_JOKERS if rules.duel else 0
        given, dealt = [JOKER] * self._open_jokers, HAND_SIZE - self._open_jokers
        self.hands = [sorted([*deck[seat * dealt : (seat + 1) * dealt], *given]) for seat in range(rules.players)]
        self.deck = list(deck[: rules.players * dealt - 1 : -1])
        """The top card is the last."""
        self.stacks: list[list[Cards]] = [[] for _ in range(rules.players)]
        self.display: list[Cards] = []
        self.npc: list[int] = []
        self.discards: list[int] = []
        self.moves: list[Move] = []
        self.phase: Phase = "play"
        self.over = False
        self.turn = self.to_move = 0
        self.snatched: Cards = ()
        self.victim = 0
        """The opponent snatched from last in this turn, or else the seat whose turn it is."""
        self.draws_left = 0
        self._log: list[Happening] = []
        self._legal: tuple[Move, ...] = ()
        """Empty until they are listed."""
        self._histories: dict[int, History] = {}
        self._flattener = Flattener(rules.players)
        self._events: list[Event] = []
        """As much of the log as has been asked for."""
        self._seats_between = _seats_between(rules.players)
        self._best_value, self._free_draw = rules.value((JOKER,)), "free-draw" in rules.options
        self._fill_display()
        if rules.duel:
            self._fill_npc()

    @property
    def events(self) -> list[Event]:
        """All that has happened, with the cards that were drawn from the deck."""
        if len(self._events) < len(self._log):
            self._events += starmap(event, self._log[len(self._events) :])
        return self._events

    def copy(self) -> "Game":
        """One that can be played on without changing this one."""
        twin = object.__new__(Game)
        vars(twin).update(vars(self))
        twin.hands, twin.stacks = [hand[:] for hand in self.hands], [stack[:] for stack in self.stacks]
        twin.deck, twin.display, twin.npc, twin.discards = self.deck[:], self.display[:], self.npc[:], self.discards[:]
        twin._flattener = Flattener(self.rules.players)
        twin.moves, twin._log, twin._events, twin._histories = self.moves[:], self._log[:], [], {}
        return twin

    __copy__ = copy

    def legal_moves(self) -> tuple[Move, ...]:
        """Those of the seat `to_move`, and none once the game is over."""
        if self._legal:
            return self._legal
        if self.phase == "play":
            self._legal = plays_from(self.hands[self.turn])
        elif self.phase == "draw":
            self._legal = draws_from(self.display, bool(self.deck), self.victim == self.turn)
        elif self.phase == "grab":
            self._legal = tuple([GRABS[number] for number in self._beaten_npc_groups()])
        else:
            self._legal = _CHOICES[self.phase]
        return self._legal

    def apply(self, move: Move | str) -> None:
        """Make a move for the seat `to_move`. Raises IllegalMoveError, and then changes nothing."""
        if isinstance(move, str):
            move = Move.parse(move)
        kind = move.kind
        if kind == self.phase == "play":
            self._lay(move)
        elif move not in (self._legal or self.legal_moves()):
            raise self._objection(move)
        elif kind == "draw":
            self._draw(move.cards)
        elif kind == "grab":
            self._grab(move.cards[0])
        elif move is PASS:
            self._log.append(("pass", self.turn))
            self._finish_drawing()
        else:
            self._settle_snatch(move)
        self._legal = ()
        self.moves.append(move)

    def outcome(self, forfeited: Collection[int] = ()) -> Outcome:
        """The scores and places as the cards lie now."""
        held = [len(hand) for hand in self.hands]
        laid = [sum(map(len, stack)) for stack in self.stacks]
        return rank([a - b for a, b in zip(laid, held, strict=True)], held, forfeited)

    def facts(self, seat: int) -> SeatFacts:
        """Internal: the position as `seat` may know it. Every view, here or on the wire, is made from this."""
        heights, sizes, cards = self._flattener.stacks(self.stacks)
        display, paired = self._flattener.display(self.display)
        return SeatFacts(
            self.phase,
            self.turn,
            bytes(self.hands[seat]),
            bytes(map(len, self.hands)),
            heights,
            sizes,
            cards,
            display,
            paired,
            len(self.deck),
            bytes(self.npc),
            bytes(self.discards),
            bytes(self.snatched),
            self.victim if self.snatched else 0,
            self.draws_left,
        )

    def events_seen(self, seat: int, start: int = 0) -> list[str]:
        """Internal: the text of the events from `start` on, as `seat` may know them."""
        return [happened.told[seat] for happened in self.events[start:]]

    def view(self, seat: int, time_left: float | None = None) -> View:
        history = self._histories.get(seat) or self._histories.setdefault(seat, History(self.rules, self._open_jokers))
        history.lines += self.events_seen(seat, len(history.lines))
        legal = self.legal_moves() if seat == self.to_move else ()
        return View(self.rules, seat, legal, self.facts(seat), history, time_left)

    def _objection(self, move: Move) -> IllegalMoveError:
        if self.over:
            reason = "the game is over"
        elif move.kind == self.phase == "play":
            hand = self.hands[self.turn]
            card = next(card for card in move.cards if hand.count(card) < move.cards.count(card))
            held = hand.count(card)
            count = ("no", "one", "two", "three", "four", "five", "six", "seven")[held]
            reason = f"the hand holds {count} {'joker' if card == JOKER else card}{'s' if held > 1 else ''}"
        elif self.phase == "play":
            reason = f"seat {self.turn} must play a set"
        else:
            reason = f"seat {self.to_move} must choose from: {', '.join(map(str, self.legal_moves()))}"
        return IllegalMoveError(f'"{move}" is illegal, {reason}')

    def _lay(self, move: Move) -> None:
        # Trying it is the test, since a playout knows its move and need not list the others.
        turn, cards = self.turn, move.cards
        hand = self.hands[turn].copy()
        try:
            for card in cards:
                hand.remove(card)
        except ValueError:
            raise self._objection(move) from None
        self.hands[turn] = hand
        self.stacks[turn].append(cards)
        self._log.append(("play", turn, cards))
        if not hand:
            self.phase, self.over = "over", True
        elif self.npc and self._beaten_npc_groups():
            self.phase = "grab"
        else:
            self._check_opponents()

    def _beaten_npc_groups(self) -> list[int]:
        laid = self.stacks[self.turn][-1]
        value, size = self.rules.value(laid), len(laid)
        return [number for number in dict.fromkeys(self.npc) if number < value and self.npc.count(number) == size]

    def _grab(self, number: int) -> None:
        group = (number,) * self.npc.count(number)
        self.npc = [card for card in self.npc if card != number]
        self.hands[self.turn] = sorted([*self.hands[self.turn], *group])
        self._log.append(("grab", self.turn, group))
        self._fill_npc()
        self._check_opponents()

    def _check_opponents(self) -> None:
        """Go on round the table until a set is snatched or the turn is over."""
        turn, stacks = self.turn, self.stacks
        laid = stacks[turn][-1]
        size, value = len(laid), laid[0] if laid[0] < JOKER else self._best_value
        for seat in self._seats_between[self.victim][turn]:
            stack = stacks[seat]
            if stack and stack[-1][0] < value and len(stack[-1]) == size:  # That is `Rules.beats`.
                self.snatched, self.victim = stack.pop(), seat
                self._log.append(("snatch", turn, self.snatched, seat))
                self.phase, self.to_move = "take-or-leave", turn
                return
        if self._free_draw and self.victim == turn:
            self.phase, self.draws_left = "draw", 1
        else:
            self._end_turn()

    def _settle_snatch(self, move: Move) -> None:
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
            self._check_opponents()
        else:
            self.phase, self.to_move, self.draws_left = "draw", self.victim, len(cards)

    def _draw(self, slot: Cards) -> None:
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
        if self.victim == self.turn:  # It was the free draw.
            self._end_turn()
        else:
            self._check_opponents()

    def _end_turn(self) -> None:
        self.turn = self.to_move = self.victim = (self.turn + 1) % self.rules.players
        self.phase = "play"

    def _fill_display(self) -> None:
        while self.deck and len(self.display) < DISPLAY_SIZE:
            slot = (self.deck.pop(),)
            insort(self.display, slot)
            self._log.append(("display", None, slot))

    def _fill_npc(self) -> None:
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


@cache
def _seats_between(players: int) -> list[list[list[int]]]:
    """By two seats, those after the first and before the second. From a seat to itself, that is all the others."""
    seats = range(players)
    return [[[(a + step) % players for step in range(1, (b - a) % players or players)] for b in seats] for a in seats]


def check_deck(rules: Rules, deck: Sequence[int]) -> None:
    """Raise InputError unless `deck` is a shuffle of the cards that these rules use."""
    if len(deck) != len(rules.deck):
        raise InputError(f"the deck has {len(deck)} cards, but {rules.name} needs {len(rules.deck)}")
    if tuple(sorted(deck)) != rules.deck:
        missing = spell_cards((Counter(rules.deck) - Counter(deck)).elements())
        raise InputError(f"the deck has the wrong cards: it lacks {missing}")
