"""Asking the champion's networks about a view, or about each move of a game."""

import ctypes
from array import array
from collections.abc import Sequence
from struct import Struct
from typing import NamedTuple

from arena.game.engine import View, check_deck
from arena.game.moves import ACTION_OF_TEXT, ACTIONS, Move
from arena.game.rules import Rules
from arena.native import library

_JUDGEMENT = Struct("2i11f")
_MAX_SEATS = 5


class Judgement(NamedTuple):
    """What the champion thinks of a decision, by what its seat knows."""

    seat: int
    best: Move
    chance: float
    """The chance of finishing above an opponent, on average over them, if the champion plays on at every seat."""
    gifts: Sequence[float]
    """By seat, how much of that chance the move played has given to it."""
    luck: Sequence[float]
    """By seat, what the cards that the move turned up were worth to it. A game's first move also has the deal's."""


def advise(view: View) -> Judgement:
    """Return the champion's move, with its chance of winning. Raises ValueError if the seat has no move to make."""
    library.load_champion()
    if not view.legal:
        raise ValueError("the view's seat is not to move")
    advice = ctypes.create_string_buffer(_JUDGEMENT.size)
    if size := library.champion_advise(library.rules_code(view.rules), view.seat, library.pack_view(view), advice):
        raise ValueError(f"the view is of no possible position: {library.answer(size).decode()}")
    return _read(*_JUDGEMENT.unpack(advice))


def judge(rules: Rules, deck: Sequence[int], moves: Sequence[Move], only_seat: int | None = None) -> list[Judgement]:
    """Judge each of a game's moves by what its seat knew, as far as they are legal. See `review_game`."""
    library.load_champion()
    check_deck(rules, deck)
    actions = array("H", [ACTION_OF_TEXT[move.text] for move in moves]).tobytes()
    size = library.champion_judge(
        library.rules_code(rules), bytes(deck), actions, len(moves), -1 if only_seat is None else only_seat
    )
    return [_read(*fields) for fields in _JUDGEMENT.iter_unpack(library.answer(size))]


def _read(seat: int, action: int, chance: float, *by_seat: float) -> Judgement:
    gifts, luck = by_seat[:_MAX_SEATS], by_seat[_MAX_SEATS:]
    return Judgement(seat=seat, best=ACTIONS[action], chance=chance, gifts=gifts, luck=luck)
