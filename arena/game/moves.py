"""Moves and their notation."""

from collections.abc import Iterable
from typing import Literal

from arena.game.cards import (
    COPIES,
    JOKER,
    JOKERS,
    NUMBERS,
    Cards,
    CardSet,
    NotationError,
    parse_cards,
    spell_cards,
)
from arena.text import quote

MoveKind = Literal["play", "take", "leave", "reclaim", "discard", "draw", "grab", "pass"]

_LONGEST_TEXT = 200
_BY_TEXT: dict[str, "Move"] = {}


class Move:
    """One decision's answer. Get one from `view.legal`, or from `Move.parse("play 7 7 X")`.

    `cards` holds the cards that the notation names: the set of a `play`, the display slot of a `draw`
    (none for the deck), the number of a `grab`, and nothing otherwise.
    """

    # Each move exists once, so equality is identity, and no bot can alter one for the others.
    __slots__ = ("_index", "cards", "kind", "text")
    kind: MoveKind
    cards: Cards
    text: str
    _index: int

    def __new__(cls, text: str) -> "Move":
        return cls.parse(text)

    @staticmethod
    def parse(text: str) -> "Move":
        """Read a move in any letter case, spacing and order of cards. Raises NotationError."""
        move = _BY_TEXT.get(text)
        if move is None:
            try:
                move = _BY_TEXT[_respell(text) if len(text) <= _LONGEST_TEXT else ""]
            except (KeyError, NotationError):
                raise NotationError(f"{quote(text)} is not a move: {_hint(text[:_LONGEST_TEXT])}") from None
        return move

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a move cannot be changed")

    def __hash__(self) -> int:
        # Not the address, or a bot that loops over a set of moves would play differently in each run.
        return self._index

    def __reduce__(self) -> tuple[type["Move"], tuple[str]]:
        return Move, (self.text,)

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"Move({self.text!r})"


def _spell(kind: str, cards: Cards) -> str:
    if kind == "draw":
        return "draw " + (spell_cards(cards, "+") or "deck")
    return f"{kind} {spell_cards(cards)}".strip()


def _respell(text: str) -> str:
    kind, *words = text.lower().split() or [""]
    rest = " ".join(words)
    if kind == "draw":
        slot = [] if rest == "deck" else [parse_cards(part) for part in rest.split("+")]
        if any(len(part) != 1 for part in slot):
            raise NotationError
        return _spell(kind, tuple(sorted(part[0] for part in slot)))
    return _spell(kind, tuple(sorted(parse_cards(rest))))


def _hint(text: str) -> str:
    hints = {
        "play": 'a set is up to 8 cards of one number with up to 5 jokers, as in "play 7 7 X"',
        "draw": 'write "draw deck", "draw 9" or "draw 3+13"',
        "none": "did the bot forget to return one?",
        "grab": 'name one number from 1 to 12, as in "grab 5"',
    }
    kind = next(iter(text.lower().split()), "")
    return hints.get(kind, "the moves are play, draw and grab, and the words take, leave, reclaim, discard, pass")


def _define(kind: MoveKind, cards: Cards = ()) -> Move:
    move = object.__new__(Move)
    fields = {"kind": kind, "cards": cards, "text": _spell(kind, cards), "_index": len(_BY_TEXT)}
    for name, value in fields.items():
        object.__setattr__(move, name, value)
    _BY_TEXT[move.text] = move
    return move


TAKE = _define("take")
LEAVE = _define("leave")
RECLAIM = _define("reclaim")
DISCARD = _define("discard")
PASS = _define("pass")
DRAW_DECK = _define("draw")

GRABS = {number: _define("grab", (number,)) for number in range(1, 13)}
DRAWS = {
    slot: _define("draw", slot)
    for card in (*NUMBERS, JOKER)
    for slot in [(card,), (card, 13), (card, JOKER)]
    if slot[0] <= slot[-1]
}
PLAYS: dict[Cards, Move] = {
    cards: _define("play", cards)
    for cards in [
        *(
            CardSet([number] * count + [JOKER] * jokers)
            for number in NUMBERS
            for count in range(1, COPIES + 1)
            for jokers in range(JOKERS + 1)
        ),
        *(CardSet([JOKER] * jokers) for jokers in range(1, JOKERS + 1)),
    ]
}

ALL_MOVES = tuple(_BY_TEXT.values())

# By the jokers in a hand, a card, and which copy of it this is: the sets that this copy makes possible.
_SETS_ADDED = [
    [[()] * (COPIES + 1)]
    + [
        [
            [PLAYS[(number,) * copy + (JOKER,) * extra] for extra in range(jokers + 1) if copy]
            for copy in range(COPIES + 1)
        ]
        for number in NUMBERS
    ]
    + [[[PLAYS[(JOKER,) * copy]] if copy else [] for copy in range(JOKERS + 1)]]
    for jokers in range(JOKERS + 1)
]


def moves_named(texts: Iterable[str]) -> tuple[Move, ...]:
    """For texts as the referee spells them."""
    return tuple(map(_BY_TEXT.__getitem__, texts))


def plays_from(hand: list[int]) -> tuple[Move, ...]:
    """Every set that can be laid from a sorted hand."""
    added = _SETS_ADDED[hand.count(JOKER)]
    plays: list[Move] = []
    last = copy = 0
    for card in hand:
        copy = copy + 1 if card == last else 1
        plays += added[card][copy]
        last = card
    return tuple(plays)


def draws_from(display: list[Cards], deck: bool, may_pass: bool) -> tuple[Move, ...]:
    """From a sorted display, whose equal slots are one choice."""
    draws: list[Move] = []
    last = None
    for slot in display:
        if (draw := DRAWS[slot]) is not last:
            draws.append(last := draw)
    if deck:
        draws.append(DRAW_DECK)
    if may_pass:
        draws.append(PASS)
    return tuple(draws)
