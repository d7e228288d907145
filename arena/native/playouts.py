"""Handing a view to the native engine, to have its moves played out."""

from array import array
from collections.abc import Sequence
from operator import index

from arena.game.engine import View
from arena.game.moves import ACTION_OF_TEXT, Move
from arena.native import library

MAX_PLAYOUTS = 1_000_000
_QUICK_BOTS = [name for name in library.HOUSE_BOTS if name not in ("search", "champion")]
_HABITS = -1


def play_out(view: View, moves: Sequence[Move], count: int, policy: str | None, seed: int) -> list[tuple[float, float]]:
    """Return the mean share of wins and the mean margin of each move. Raises ValueError."""
    if not 1 <= (count := index(count)) <= MAX_PLAYOUTS:
        raise ValueError(f"the count of playouts must be from 1 to {MAX_PLAYOUTS:,}, not {count}")
    bot = _HABITS if policy is None else library.house_bot_code(policy, _QUICK_BOTS)
    actions = array("H", [ACTION_OF_TEXT[move.text] for move in moves]).tobytes()
    totals, rules = array("d", [0, 0]) * len(moves), library.rules_code(view.rules)
    if size := library.play_out(
        rules, view.seat, library.pack_view(view), actions, len(moves), count, bot, seed, totals.buffer_info()[0]
    ):
        raise ValueError(f"the view is of no possible position: {library.answer(size).decode()}")
    return [(wins / count, margin / count) for wins, margin in zip(totals[::2], totals[1::2], strict=True)]
