"""Sums and head-to-head results as packed integers, which are read far faster than rows or JSON.

Each blob begins with the number of its layout, so that it is never read as something else. A change of layout needs a
new number, and a migration that rewrites the stored blobs.

    a match's sums (64-bit):     layout, seats, a version id for each seat, then `Tally.numbers()`
    totals (64-bit, zlib):       the number of rows, then for each group of bots a row like a match's sums
    a bot's meetings (32-bit):   layout, then for each opponent its key, the games and the bot's points

All integers are little-endian.
"""

import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from arena.errors import ArenaError
from arena.rating.standing import Meetings
from arena.rating.sums import Ints, Key, Sums
from arena.rating.tally import Tally, widths

_LAYOUT = 1
_INT64, _UINT32 = "<i8", "<u4"


class UnknownLayoutError(ArenaError):
    def __init__(self, what: str) -> None:
        super().__init__(f"stored {what} do not fit any known layout: the database is damaged, so restore a backup")


class MatchSums(NamedTuple):
    """The sums of many matches, with a row for each."""

    bots: Ints
    """The version ids of its bots, or in a tournament's totals, the numbers of its participants."""
    numbers: Ints
    """Each row is laid out like `Tally.numbers()`."""


def pack_sums(version_ids: Sequence[int], tally: Tally) -> bytes:
    return np.array([_LAYOUT, len(version_ids), *version_ids, *tally.numbers()], _INT64).tobytes()


def unpack_sums(blobs: Sequence[bytes], seats: int) -> MatchSums:
    """Read matches of one table size. Raises UnknownLayoutError if one of them is anything else."""
    first_number = 2 + seats
    width = first_number + 2 + sum(widths(seats).values())
    if any(len(blob) != 8 * width for blob in blobs):
        raise UnknownLayoutError("sums of a match")
    rows = np.frombuffer(b"".join(blobs), _INT64).reshape(-1, width)
    if (rows[:, :2] != [_LAYOUT, seats]).any():
        raise UnknownLayoutError("sums of a match")
    return MatchSums(rows[:, 2:first_number], rows[:, first_number:])


def pack_totals(sums: Sums[int]) -> bytes:
    header = np.broadcast_to([_LAYOUT, sums.seats], (len(sums.bots), 2))
    columns = [header, np.array(sums.keys)[sums.bots], sums.games_per_deal, sums.deals]
    rows = np.column_stack(columns + [sums[name] for name in widths(sums.seats)])
    return zlib.compress(np.array([len(rows)], _INT64).tobytes() + rows.astype(_INT64).tobytes(), level=1)


def unpack_totals(blob: bytes, seats: int) -> MatchSums:
    data = zlib.decompress(blob)
    size = (len(data) - 8) // int.from_bytes(data[:8], "little")
    return unpack_sums([data[first : first + size] for first in range(8, len(data), size)], seats)


def pack_meetings(sums: Sums[Key], numbers: Sequence[int]) -> dict[Key, bytes]:
    """Return each bot's results against its opponents. `numbers` has the key to store for each of `sums.keys`."""
    header, opponents = np.array([_LAYOUT], _UINT32).tobytes(), np.array(numbers)
    return {
        bot: header + np.column_stack([opponents, games, points])[games > 0].astype(_UINT32).tobytes()
        for bot, games, points in zip(sums.keys, *sums.meetings, strict=True)
    }


def unpack_meetings(blob: bytes | None, among: Sequence[int] | None = None) -> dict[int, Meetings]:
    """Return one bot's results by the opponent's key: against all of them, or only against those `among` these."""
    if blob is None:
        return {}
    if len(blob) % 12 != 4 or int.from_bytes(blob[:4], "little") != _LAYOUT:
        raise UnknownLayoutError("head-to-head results")
    numbers = np.frombuffer(blob, _UINT32, offset=4).reshape(-1, 3)
    if among is not None:
        numbers = numbers[np.isin(numbers[:, 0], among)]
    return {key: Meetings(games, points / 2) for key, games, points in numbers.tolist()}
