"""Recorded games as arrays to learn from."""

from collections.abc import Iterable
from os import PathLike
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.errors import InputError
from arena.game.cards import NotationError
from arena.game.engine import IllegalMoveError
from arena.game.moves import ACTION_OF_TEXT, ACTIONS
from arena.game.outcome import reward_of
from arena.game.records import Record
from arena.native import library
from arena.native.game import NativeGame
from arena.rl.encoding import SIZE
from arena.sdk.record_files import read_records

MAX_DECISIONS = 1_000_000
"""The most rows of one dataset. Each takes 2 kB."""


class Dataset(NamedTuple):
    """A row for each decision. All but `games` are from the view of the seat that decided."""

    observations: NDArray[np.float32]
    masks: NDArray[np.int8]
    actions: NDArray[np.int64]
    outcomes: NDArray[np.float32]
    """The reward that the seat got in the end, from -1 to 1."""
    margins: NDArray[np.float32]
    """Its final score less the mean of the others'."""
    seats: NDArray[np.int64]
    games: NDArray[np.int64]
    """The index of the record, from 0."""


def dataset(records: Iterable[Record] | str | PathLike[str], bot: str | None = None) -> Dataset:
    """Return the decisions of finished games, or only those of one bot. Raises ValueError for any other game.

    `records` may be the path of their file. The stand-in's moves for a seat that had forfeited are left out.
    """
    # The decisions are first only counted, so that too many are refused before they have filled the memory.
    wanted, rows = [], 0
    for number, record in enumerate(read_records(records) if isinstance(records, str | PathLike) else records):
        try:
            count = len(_decisions(record, number, bot).actions)
        except (IllegalMoveError, InputError, NotationError) as error:
            raise InputError(f"game {number + 1} cannot be learnt from: {error}") from None
        if count:
            wanted.append((record, number, slice(rows, rows + count)))
        rows += count
        if rows > MAX_DECISIONS:
            raise InputError(f"a dataset has at most {MAX_DECISIONS:,} decisions: take the first {number:,} games only")
    whole = _blank(rows)
    for record, number, its_rows in wanted:
        for name, part in _decisions(record, number, bot)._asdict().items():
            getattr(whole, name)[its_rows] = part
    return whole


def _decisions(record: Record, number: int, bot: str | None) -> Dataset:
    game = NativeGame(record.rules, record.deck, record.moves)
    if not game.over:
        raise InputError("it is unfinished")
    rows = _blank(len(game.moves))
    rows.actions[:], rows.games[:] = [ACTION_OF_TEXT[move] for move in game.moves], number
    arrays = (array.ctypes.data for array in (rows.observations, rows.masks, rows.seats))
    library.replay_observing(
        library.rules_code(game.rules), bytes(game.deck), rows.actions.ctypes.data, len(game.moves), *arrays
    )
    scores, places = game.outcome(record.forfeited)
    rows.outcomes[:] = np.array([reward_of(place, places) for place in places])[rows.seats]
    rows.margins[:] = ((len(scores) * np.array(scores) - sum(scores)) / (len(scores) - 1))[rows.seats]
    last_own = np.array([len(game.moves) if bot in (None, name, _own_name(name)) else 0 for name in record.names])
    for fault in record.faults:
        last_own[fault.seat] = min(last_own[fault.seat], fault.move)
    wanted = np.arange(len(game.moves)) < last_own[rows.seats]
    return Dataset._make(array[wanted] for array in rows)


def _own_name(name: str) -> str:
    """Return "mybot" for "alice/mybot#2"."""
    return name.rpartition("/")[2].partition("#")[0]


def _blank(rows: int) -> Dataset:
    return Dataset(
        observations=np.empty((rows, SIZE), np.float32),
        masks=np.empty((rows, len(ACTIONS)), np.int8),
        actions=np.empty(rows, np.int64),
        outcomes=np.empty(rows, np.float32),
        margins=np.empty(rows, np.float32),
        seats=np.empty(rows, np.int64),
        games=np.empty(rows, np.int64),
    )
