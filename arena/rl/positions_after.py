"""The position after each legal move, as the seat that would make it knows it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from arena.game.engine import View
from arena.native import library
from arena.rl.encoding import SIZE


class AfterMoves(NamedTuple):
    """An entry for each legal move of each game, in the order of the rows and then of the actions."""

    observations: NDArray[np.float32]
    """What the mover would know after the move. Any card that the move draws or turns up is still face down."""
    rows: NDArray[np.int64]
    """Which game the move is of."""
    actions: NDArray[np.int64]

    def best(self, values: ArrayLike) -> NDArray[np.int64]:
        """Return, for each game, the index of its entry with the highest value. Of equal ones it is the first."""
        given = np.asarray(values, np.float64)
        if given.shape not in (self.rows.shape, (len(self.rows), 1)):
            raise ValueError(f"give a value for each of the {len(self.rows)} positions, not the shape {given.shape}")
        if np.isnan(given).any():
            raise ValueError("a position's value is not a number")
        given, starts = given.ravel(), np.flatnonzero(np.diff(self.rows, prepend=-1))
        highest = np.flatnonzero(given == np.maximum.reduceat(given, starts)[self.rows])
        return highest[np.searchsorted(highest, starts)]


def after_moves(views: View | Sequence[View]) -> AfterMoves:
    """Return the position after each legal move of a view, or of many. Raises ValueError if one has no move to make."""
    views = [views] if isinstance(views, View) else views
    if not all(view.legal for view in views):
        raise ValueError("the view's seat is not to move")
    packed = b"".join(bytes([library.rules_code(view.rules), view.seat]) + library.pack_view(view) for view in views)
    after = blank_entries(sum(len(view.legal) for view in views))
    if size := library.views_after_moves(packed, len(views), len(after.rows), *(array.ctypes.data for array in after)):
        raise ValueError(f"the view is of no possible position: {library.answer(size).decode()}")
    return after


def blank_entries(count: int) -> AfterMoves:
    return AfterMoves(
        observations=np.empty((count, SIZE), np.float32),
        rows=np.empty(count, np.int64),
        actions=np.empty(count, np.int64),
    )
