"""Views and moves as numbers. Trained policies depend on this layout, so it never changes."""

from collections.abc import Sequence
from itertools import accumulate, chain

import numpy as np
from numpy.typing import NDArray

from arena.game.engine import View
from arena.game.moves import ACTION_OF_TEXT, ACTIONS, Move

_PHASES = ("play", "grab", "take-or-leave", "reclaim-or-discard", "draw")
_CARDS, _SEATS = 14, 5
_WIDTHS = {
    "rules": 3,
    "phase": len(_PHASES),
    "deck_size": 1,
    "draws_left": 1,
    **dict.fromkeys(("hand", "display", "display_pairs", "npc", "discards", "unseen", "snatched"), _CARDS),
    **dict.fromkeys(("seated", "turn", "victim", "hand_sizes", "laid"), _SEATS),
    **dict.fromkeys(("tops", "seconds", "known"), _SEATS * _CARDS),
}
_STARTS = dict(zip(_WIDTHS, accumulate(_WIDTHS.values(), initial=0), strict=False))

OBSERVATION = {name: slice(start, start + _WIDTHS[name]) for name, start in _STARTS.items()}
"""Where each part lies in an observation."""
SIZE = sum(_WIDTHS.values())


def observe(view: View) -> NDArray[np.float32]:
    """Encode what the seat knows as counts, laid out as in `OBSERVATION`. Seats count from its own, to the left."""
    rules, starts = view.rules, _STARTS
    seats = (view.seat, *view.opponents)
    cards_by_start: dict[int, Sequence[int]] = {
        starts["hand"]: view.hand,
        starts["display"]: [slot[0] for slot in view.display if len(slot) == 1],
        starts["display_pairs"]: list(chain(*(slot for slot in view.display if len(slot) == 2))),
        starts["npc"]: view.npc,
        starts["discards"]: view.discards,
        starts["unseen"]: view.unseen,
        starts["snatched"]: view.snatched or (),
    }
    for offset, seat in enumerate(seats):
        cards_by_start[starts["known"] + offset * _CARDS] = view.known[seat]
        for part, cards in zip(("tops", "seconds"), reversed(view.stacks[seat]), strict=False):
            cards_by_start[starts[part] + offset * _CARDS] = cards
    cells = [start + card - 1 for start, cards in cards_by_start.items() for card in cards]
    numbers = np.bincount(cells, minlength=SIZE).astype(np.float32)
    parts: dict[str, Sequence[int]] = {
        "rules": [rules.duel, "free-draw" in rules.options, "jokers13" in rules.options],
        "phase": [phase == view.phase for phase in _PHASES],
        "deck_size": [view.deck_size],
        "draws_left": [view.draws_left],
        "seated": [1] * len(seats),
        "turn": [seat == view.turn for seat in seats],
        "victim": [seat == view.victim for seat in seats],
        "hand_sizes": [view.hand_sizes[seat] for seat in seats],
        "laid": [sum(map(len, view.stacks[seat])) for seat in seats],
    }
    for part, values in parts.items():
        numbers[starts[part] : starts[part] + len(values)] = values
    return numbers


def action_mask(view: View) -> NDArray[np.int8]:
    """Return an array with 1 for each legal action and 0 for every other."""
    mask = np.zeros(len(ACTIONS), np.int8)
    mask[[ACTION_OF_TEXT[move.text] for move in view.legal]] = 1
    return mask


def move_of(action: int) -> Move:
    """Return the move that an action stands for. Raises ValueError if it is not an action."""
    if not isinstance(action, int | np.integer) or not 0 <= action < len(ACTIONS):
        raise ValueError(f"an action is a whole number from 0 to {len(ACTIONS) - 1}, not {action!r}")
    return ACTIONS[action]
