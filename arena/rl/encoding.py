"""Views and moves as numbers. Trained policies depend on this layout, so it never changes."""

from collections.abc import Sequence
from itertools import accumulate, chain

import numpy as np
from numpy.typing import NDArray

from arena.game.engine import View
from arena.game.moves import DISCARD, DRAW_DECK, DRAWS, GRABS, LEAVE, PASS, PLAYS, RECLAIM, TAKE, Move

ACTIONS: tuple[Move, ...] = (
    *(TAKE, LEAVE, RECLAIM, DISCARD, PASS, DRAW_DECK),
    *(
        move
        for moves in (GRABS.values(), DRAWS.values(), PLAYS.values())
        for move in sorted(moves, key=lambda m: m.cards)
    ),
)
"""Action `n` is the move `ACTIONS[n]`."""

_ACTION_OF = {move: number for number, move in enumerate(ACTIONS)}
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
    """What the seat knows, as counts. Seats are numbered from its own, to the left."""
    rules, at = view.rules, _STARTS
    seats = (view.seat, *view.opponents)
    counted: dict[int, Sequence[int]] = {
        at["hand"]: view.hand,
        at["display"]: [slot[0] for slot in view.display if len(slot) == 1],
        at["display_pairs"]: list(chain(*(slot for slot in view.display if len(slot) == 2))),
        at["npc"]: view.npc,
        at["discards"]: view.discards,
        at["unseen"]: view.unseen,
        at["snatched"]: view.snatched or (),
    }
    for place, seat in enumerate(seats):
        counted[at["known"] + place * _CARDS] = view.known[seat]
        for part, cards in zip(("tops", "seconds"), reversed(view.stacks[seat]), strict=False):
            counted[at[part] + place * _CARDS] = cards
    cells = [start + card - 1 for start, cards in counted.items() for card in cards]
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
        numbers[at[part] : at[part] + len(values)] = values
    return numbers


def action_mask(view: View) -> NDArray[np.int8]:
    """1 for each legal action."""
    mask = np.zeros(len(ACTIONS), np.int8)
    mask[[_ACTION_OF[move] for move in view.legal]] = 1
    return mask


def move_of(action: int) -> Move:
    if not isinstance(action, int | np.integer) or not 0 <= action < len(ACTIONS):
        raise ValueError(f"an action is a whole number from 0 to {len(ACTIONS) - 1}, not {action!r}")
    return ACTIONS[action]
