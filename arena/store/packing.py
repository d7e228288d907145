"""Sums and head-to-head results as packed integers, which are read far faster than rows or JSON.

Each blob begins with the number of its layout, so that it is never read as something else.

    a match's sums (64-bit):     layout, seats, a version id for each seat, games per deal, deals, the layout's sums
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

SUMS_LAYOUTS = {
    1: ("points", "products", "forfeits", "scores", "moves", "microseconds", "sittings", "firsts"),
}
"""The sums that each layout holds, in order. When `Tally` gains a sum, add a layout here and keep the old ones."""

_MEETINGS_LAYOUT = 1
_INT64, _UINT32 = "<i8", "<u4"


class UnknownLayoutError(ArenaError):
    def __init__(self, what: str) -> None:
        super().__init__(f"stored {what} do not fit any known layout: the database is damaged, so restore a backup")


class MatchSums(NamedTuple):
    """The sums of many matches, with a row for each."""

    bots: Ints
    """The version ids of its bots, or in a tournament's totals, the numbers of its participants."""
    numbers: Ints
    """Each row is laid out like `Tally.numbers()`. A sum that an older layout lacks is 0."""


def pack_sums(version_ids: Sequence[int], tally: Tally) -> bytes:
    layout = max(SUMS_LAYOUTS)
    sums = [number for name in SUMS_LAYOUTS[layout] for number in getattr(tally, name)]
    header = [layout, len(version_ids), *version_ids]
    return np.array([*header, tally.games_per_deal, tally.deals, *sums], _INT64).tobytes()


def unpack_sums(blobs: Sequence[bytes], seats: int) -> MatchSums:
    """Read matches of one table size, in any mix of layouts. Raises UnknownLayoutError if one of them fits none."""
    width_of = widths(seats)
    ends = np.cumsum([seats + 2, *width_of.values()])
    columns_of = {name: range(end - width_of[name], end) for name, end in zip(width_of, ends[1:], strict=True)}
    unpacked, rows_read = np.zeros((len(blobs), ends[-1]), np.int64), 0
    sizes = np.fromiter(map(len, blobs), np.int64, len(blobs))
    for layout, names in SUMS_LAYOUTS.items():
        columns = [*range(seats + 2), *(column for name in names for column in columns_of[name])]
        rows = np.flatnonzero(sizes == 8 * (2 + len(columns)))
        stored = np.frombuffer(b"".join([blobs[row] for row in rows.tolist()]), _INT64).reshape(-1, 2 + len(columns))
        fits = (stored[:, 0] == layout) & (stored[:, 1] == seats)
        if fits.sum() == len(blobs) and columns == list(range(ends[-1])):
            # Usually all have the newest layout, and a large pool's refit can save the time of copying them.
            return MatchSums(stored[:, 2 : 2 + seats], stored[:, 2 + seats :])
        unpacked[np.ix_(rows[fits], columns)] = stored[fits, 2:]
        rows_read += int(fits.sum())
    if rows_read != len(blobs):
        raise UnknownLayoutError("sums of a match")
    return MatchSums(unpacked[:, :seats], unpacked[:, seats:])


def pack_totals(sums: Sums[int]) -> bytes:
    header = np.broadcast_to([max(SUMS_LAYOUTS), sums.seats], (len(sums.bots), 2))
    columns = [header, np.array(sums.keys)[sums.bots], sums.games_per_deal, sums.deals]
    rows = np.column_stack(columns + [sums[name] for name in SUMS_LAYOUTS[max(SUMS_LAYOUTS)]])
    return zlib.compress(np.array([len(rows)], _INT64).tobytes() + rows.astype(_INT64).tobytes(), level=1)


def unpack_totals(blob: bytes, seats: int) -> MatchSums:
    data = zlib.decompress(blob)
    size = (len(data) - 8) // int.from_bytes(data[:8], "little")
    return unpack_sums([data[first : first + size] for first in range(8, len(data), size)], seats)


def pack_meetings(sums: Sums[Key], numbers: Sequence[int]) -> dict[Key, bytes]:
    """Return each bot's results against its opponents. `numbers` has the key to store for each of `sums.keys`."""
    header, opponents = np.array([_MEETINGS_LAYOUT], _UINT32).tobytes(), np.array(numbers)
    return {
        bot: header + np.column_stack([opponents, games, points])[games > 0].astype(_UINT32).tobytes()
        for bot, games, points in zip(sums.keys, *sums.meetings, strict=True)
    }


def unpack_meetings(blob: bytes | None, among: Sequence[int] | None = None) -> dict[int, Meetings]:
    """Return one bot's results by the opponent's key: against all of them, or only against those `among` these."""
    if blob is None:
        return {}
    if len(blob) % 12 != 4 or int.from_bytes(blob[:4], "little") != _MEETINGS_LAYOUT:
        raise UnknownLayoutError("head-to-head results")
    numbers = np.frombuffer(blob, _UINT32, offset=4).reshape(-1, 3)
    if among is not None:
        numbers = numbers[np.isin(numbers[:, 0], among)]
    return {key: Meetings(games, points / 2) for key, games, points in numbers.tolist()}
