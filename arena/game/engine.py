"""A game in progress."""

from bisect import insort
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain

from arena.errors import InputError
from arena.game.cards import JOKER, Cards, spell_cards
from arena.game.events import Event, event
from arena.game.history import History
from arena.game.moves import DISCARD, DRAW_DECK, DRAWS, GRABS, LEAVE, PASS, PLAYS, RECLAIM, TAKE, Move
from arena.game.outcome import Outcome, rank
from arena.game.rules import DUEL_JOKERS, Rules
from arena.game.view import Phase, View

HAND_SIZE = 13
DISPLAY_SIZE = 6
NPC_SIZE = 13


class IllegalMoveError(ValueError):
    """A well-formed move that the position does not allow."""


@dataclass(slots=True)
class SeatFacts:
    """The engine's copy of `Facts`."""

    phase: str
    turn: int
    hand: list[int]
    hand_sizes: list[int]
    stack_heights: list[int]
    set_sizes: list[int]
    set_cards: list[int]
    display: list[int]
    display_pairs: list[int]
    deck_size: int
    npc: list[int]
    discards: list[int]
    snatched: Cards
    victim: int
    draws_left: int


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
        self.deck = list(reversed(deck))
        """The top card is the last."""
        self._open_jokers = DUEL_JOKERS if rules.duel else 0
        given = [JOKER] * self._open_jokers
        self.hands = [
            sorted(given + [self.deck.pop() for _ in range(HAND_SIZE - len(given))]) for _ in range(rules.players)
        ]
        self.stacks: list[list[Cards]] = [[] for _ in range(rules.players)]
        self.display: list[Cards] = []
        self.npc: list[int] = []
        self.discards: list[int] = []
        self.moves: list[Move] = []
        self.events: list[Event] = []
        self.phase: Phase = "play"
        self.turn = self.to_move = 0
        self.snatched: Cards = ()
        self.victim = 0
        """The opponent checked last in this turn."""
        self.draws_left = 0
        self._has_snatched = False
        self._legal: tuple[Move, ...] | None = None
        self._histories: dict[int, History] = {}
        self._fill_display()
        if rules.duel:
            self._fill_npc()

    @property
    def over(self) -> bool:
        return self.phase == "over"

    def copy(self) -> "Game":
        """One that can be played on without changing this one."""
        twin = object.__new__(Game)
        vars(twin).update(vars(self))
        twin.hands, twin.stacks = [hand[:] for hand in self.hands], [stack[:] for stack in self.stacks]
        twin.deck, twin.display, twin.npc, twin.discards = self.deck[:], self.display[:], self.npc[:], self.discards[:]
        twin.moves, twin.events, twin._histories = self.moves[:], self.events[:], {}
        return twin

    __copy__ = copy

    def legal_moves(self) -> tuple[Move, ...]:
        """Those of the seat `to_move`, and none once the game is over."""
        if self._legal is None:
            self._legal = self._list_moves()
        return self._legal

    def apply(self, move: Move | str) -> None:
        """Make a move for the seat `to_move`. Raises IllegalMoveError, and then changes nothing."""
        if isinstance(move, str):
            move = Move.parse(move)
        if not self._allows(move):
            raise IllegalMoveError(f'"{move}" is illegal, {self._objection(move)}')
        self._legal = None
        self.moves.append(move)
        if move.kind == "play":
            self._lay(move.cards)
        elif move.kind == "draw":
            self._draw(move.cards)
        elif move.kind == "grab":
            self._grab(move.cards[0])
        elif move is PASS:
            self.events.append(event("pass", self.turn))
            self._finish_drawing()
        else:
            self._settle_snatch(move)

    def outcome(self, forfeited: Collection[int] = ()) -> Outcome:
        """The scores and places as the cards lie now."""
        held = [len(hand) for hand in self.hands]
        laid = [sum(map(len, stack)) for stack in self.stacks]
        return rank([a - b for a, b in zip(laid, held, strict=True)], held, forfeited)

    def facts(self, seat: int) -> SeatFacts:
        """The position as `seat` may know it. Every view, here or on the wire, is made from this."""
        sets = list(chain.from_iterable(self.stacks))
        return SeatFacts(
            self.phase,
            self.turn,
            self.hands[seat][:],
            list(map(len, self.hands)),
            list(map(len, self.stacks)),
            list(map(len, sets)),
            list(chain.from_iterable(sets)),
            [slot[0] for slot in self.display],
            [slot[1] if len(slot) == 2 else 0 for slot in self.display],
            len(self.deck),
            self.npc[:],
            self.discards[:],
            self.snatched,
            self.victim if self.snatched else 0,
            self.draws_left,
        )

    def events_seen(self, seat: int, start: int = 0) -> list[str]:
        return [happened.seen_by(seat).text for happened in self.events[start:]]

    def view(self, seat: int, time_left: float | None = None) -> View:
        history = self._histories.get(seat) or self._histories.setdefault(seat, History(self.rules, self._open_jokers))
        history.lines += self.events_seen(seat, len(history.lines))
        legal = self.legal_moves() if seat == self.to_move else ()
        return View(self.rules, seat, legal, self.facts(seat), history, time_left)

    def _allows(self, move: Move) -> bool:
        if self._legal is None and move.kind == self.phase == "play":
            # A playout knows its move, and listing all the others would be a third of its time.
            hand, cards = self.hands[self.turn], move.cards
            return hand.count(cards[0]) >= cards.count(cards[0]) and hand.count(cards[-1]) >= cards.count(cards[-1])
        return move in self.legal_moves()

    def _list_moves(self) -> tuple[Move, ...]:
        if self.phase == "play":
            hand = self.hands[self.turn]
            jokers = hand.count(JOKER)
            plays: tuple[Move, ...] = ()
            for card in dict.fromkeys(hand):
                plays += _plays(card, hand.count(card), jokers)
            return plays
        if self.phase == "draw":
            draws = [DRAWS[slot] for slot in dict.fromkeys(self.display)]
            if self.deck:
                draws.append(DRAW_DECK)
            if not self._has_snatched:
                draws.append(PASS)
            return tuple(draws)
        if self.phase == "take-or-leave":
            return TAKE, LEAVE
        if self.phase == "reclaim-or-discard":
            return RECLAIM, DISCARD
        if self.phase == "grab":
            return tuple(GRABS[number] for number in self._beaten_npc_groups())
        return ()

    def _objection(self, move: Move) -> str:
        if self.over:
            return "the game is over"
        if move.kind == self.phase == "play":
            hand = self.hands[self.turn]
            card = next(card for card in move.cards if hand.count(card) < move.cards.count(card))
            held = hand.count(card)
            count = ("no", "one", "two", "three", "four", "five", "six", "seven")[held]
            return f"the hand holds {count} {'joker' if card == JOKER else card}{'s' if held > 1 else ''}"
        if self.phase == "play":
            return f"seat {self.turn} must play a set"
        return f"seat {self.to_move} must choose from: {', '.join(map(str, self.legal_moves()))}"

    def _lay(self, cards: Cards) -> None:
        hand = self.hands[self.turn]
        for card in cards:
            hand.remove(card)
        self.stacks[self.turn].append(cards)
        self.events.append(event("play", self.turn, cards))
        self.victim = self.turn
        self._has_snatched = False
        if not hand:
            self.phase = "over"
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
        self._pick_up(self.turn, group)
        self.events.append(event("grab", self.turn, group))
        self._fill_npc()
        self._check_opponents()

    def _check_opponents(self) -> None:
        """Go on round the table until a set is snatched or the turn is over."""
        laid, players = self.stacks[self.turn][-1], self.rules.players
        while (seat := (self.victim + 1) % players) != self.turn:
            self.victim = seat
            stack = self.stacks[seat]
            if stack and self.rules.beats(laid, stack[-1]):
                self.snatched = stack.pop()
                self._has_snatched = True
                self.events.append(event("snatch", self.turn, self.snatched, seat))
                self.phase, self.to_move = "take-or-leave", self.turn
                return
        if not self._has_snatched and "free-draw" in self.rules.options:
            self.phase, self.to_move, self.draws_left = "draw", self.turn, 1
        else:
            self._end_turn()

    def _settle_snatch(self, move: Move) -> None:
        cards = self.snatched
        self.events.append(event(move.kind, self.to_move, cards))
        if move is LEAVE:
            self.phase, self.to_move = "reclaim-or-discard", self.victim
            return
        self.snatched = ()
        if move is DISCARD:
            self.discards = sorted([*self.discards, *cards])
        else:
            self._pick_up(self.to_move, cards)
        if move is RECLAIM:
            self._check_opponents()
        else:
            self.phase, self.to_move, self.draws_left = "draw", self.victim, len(cards)

    def _draw(self, slot: Cards) -> None:
        if slot:
            self.display.remove(slot)
            self.events.append(event("draw", self.to_move, slot))
        else:
            slot = (self.deck.pop(),)
            self.events.append(event("draw deck", self.to_move, slot))
        self._pick_up(self.to_move, slot)
        self.draws_left -= 1
        if not self.deck and not self.display:
            self.phase, self.draws_left = "over", 0
        elif not self.draws_left:
            self._finish_drawing()

    def _finish_drawing(self) -> None:
        self.draws_left = 0
        self._fill_display()
        if self._has_snatched:
            self._check_opponents()
        else:
            self._end_turn()

    def _end_turn(self) -> None:
        self.turn = self.to_move = (self.turn + 1) % self.rules.players
        self.phase = "play"

    def _pick_up(self, seat: int, cards: Cards) -> None:
        for card in cards:
            insort(self.hands[seat], card)

    def _fill_display(self) -> None:
        while self.deck and len(self.display) < DISPLAY_SIZE:
            slot = (self.deck.pop(),)
            insort(self.display, slot)
            self.events.append(event("display", None, slot))

    def _fill_npc(self) -> None:
        while self.deck and len(self.npc) < NPC_SIZE:
            card = self.deck.pop()
            if card < 13:
                insort(self.npc, card)
                self.events.append(event("npc", None, (card,)))
            elif single := next((slot for slot in self.display if len(slot) == 1), None):
                pair = tuple(sorted((*single, card)))
                self.display.remove(single)
                insort(self.display, pair)
                self.events.append(event("pair", None, pair))
            else:
                insort(self.discards, card)
                self.events.append(event("out", None, (card,)))


@cache
def _plays(card: int, held: int, jokers: int) -> tuple[Move, ...]:
    """The sets of `card`'s value in a hand that holds `held` of it."""
    added = range(1 if card == JOKER else jokers + 1)
    return tuple(PLAYS[(card,) * count + (JOKER,) * extra] for count in range(1, held + 1) for extra in added)


def check_deck(rules: Rules, deck: Sequence[int]) -> None:
    """Raise InputError unless `deck` is a shuffle of the cards that these rules use."""
    if len(deck) != len(rules.deck):
        raise InputError(f"the deck has {len(deck)} cards, but {rules.name} needs {len(rules.deck)}")
    if tuple(sorted(deck)) != rules.deck:
        missing = spell_cards((Counter(rules.deck) - Counter(deck)).elements())
        raise InputError(f"the deck has the wrong cards: it lacks {missing}")
