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
    format_cards,
    parse_cards,
)
from arena.reasons import Code, Reason
from arena.text import quote

MoveKind = Literal["play", "take", "leave", "reclaim", "discard", "draw", "grab", "pass"]

_MAX_TEXT_LENGTH = 200
_BY_TEXT: dict[str, "Move"] = {}


class Move:
    """A move, such as laying a set or drawing a card. Get one from `view.legal`, or from `Move.parse("play 7 7 X")`.

    `cards` holds the cards that the notation names: the set of a `play`, the display slot of a `draw` (none for the
    deck), the number of a `grab`, and nothing otherwise.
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
                move = _BY_TEXT[_normalise(text) if len(text) <= _MAX_TEXT_LENGTH else ""]
            except (KeyError, NotationError):
                advice = _notation_hint(text[:_MAX_TEXT_LENGTH])
                raise NotationError(Reason(Code.NOT_A_MOVE, text=quote(text), advice=advice)) from None
        return move

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a move cannot be changed")

    def __hash__(self) -> int:
        # The default hash is the address, with which a bot that loops over a set of moves would play differently in
        # each run.
        return self._index

    def __reduce__(self) -> tuple[type["Move"], tuple[str]]:
        return Move, (self.text,)

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"Move({self.text!r})"


def _spell(kind: str, cards: Cards) -> str:
    if kind == "draw":
        return "draw " + (format_cards(cards, "+") or "deck")
    return f"{kind} {format_cards(cards)}".strip()


def _normalise(text: str) -> str:
    """Return the standard spelling of a move that was written in any letter case, spacing and order of cards."""
    kind, *words = text.lower().split() or [""]
    rest = " ".join(words)
    if kind == "draw":
        slot = [] if rest == "deck" else [parse_cards(part) for part in rest.split("+")]
        if any(len(part) != 1 for part in slot):
            raise NotationError
        return _spell(kind, tuple(sorted(part[0] for part in slot)))
    return _spell(kind, tuple(sorted(parse_cards(rest))))


def _notation_hint(text: str) -> Reason:
    """Return advice on how to write the kind of move that `text` seems to mean."""
    hints = {
        "play": Code.HOW_TO_PLAY,
        "draw": Code.HOW_TO_DRAW,
        "none": Code.NO_MOVE_RETURNED,
        "grab": Code.HOW_TO_GRAB,
    }
    kind = next(iter(text.lower().split()), "")
    return Reason(hints.get(kind, Code.HOW_TO_MOVE))


def _define(kind: MoveKind, cards: Cards = ()) -> Move:
    """Create the one instance of a move, and register it under its text."""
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

ACTIONS: tuple[Move, ...] = (
    *(TAKE, LEAVE, RECLAIM, DISCARD, PASS, DRAW_DECK),
    *(move for moves in (GRABS, DRAWS, PLAYS) for move in sorted(moves.values(), key=lambda move: move.cards)),
)
"""Action `n` is the move `ACTIONS[n]`. Trained policies and the native engine depend on this order."""
ACTION_OF_TEXT = {move.text: action for action, move in enumerate(ACTIONS)}


def _plays_added(jokers: int, card: int, copy: int) -> list[Move]:
    """Return the plays that the `copy`-th copy of `card` makes possible in a hand that holds `jokers` jokers."""
    if card in NUMBERS and copy > 0:
        return [PLAYS[(card,) * copy + (JOKER,) * extra] for extra in range(jokers + 1)]
    if card == JOKER and 0 < copy <= JOKERS:
        return [PLAYS[(JOKER,) * copy]]
    return []


# `plays_from` runs for most decisions, so it looks the results up as `_PLAYS_ADDED[jokers][card][copy]`.
_PLAYS_ADDED = [
    [[_plays_added(jokers, card, copy) for copy in range(COPIES + 1)] for card in range(JOKER + 1)]
    for jokers in range(JOKERS + 1)
]


def moves_named(texts: Iterable[str]) -> tuple[Move, ...]:
    """Return the moves with these texts. It is faster than `Move.parse`, but takes only the standard spelling."""
    return tuple(map(_BY_TEXT.__getitem__, texts))


def plays_from(hand: list[int]) -> tuple[Move, ...]:
    """Return a move for every set that can be laid from a sorted hand."""
    added = _PLAYS_ADDED[hand.count(JOKER)]
    plays: list[Move] = []
    last = copy = 0
    for card in hand:
        copy = copy + 1 if card == last else 1
        plays += added[card][copy]
        last = card
    return tuple(plays)


def draws_from(display: list[Cards], deck_has_cards: bool, may_pass: bool) -> tuple[Move, ...]:
    """Return the legal moves of the phase `draw`. The display must be sorted, and equal slots give one move."""
    draws: list[Move] = []
    last = None
    for slot in display:
        if (draw := DRAWS[slot]) is not last:
            draws.append(last := draw)
    if deck_has_cards:
        draws.append(DRAW_DECK)
    if may_pass:
        draws.append(PASS)
    return tuple(draws)
