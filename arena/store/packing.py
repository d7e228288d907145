"""Sums and head-to-head results as packed integers, which are read far faster than rows or JSON."""

from collections.abc import Sequence

import numpy as np

from arena.rating.standing import Meetings
from arena.rating.sums import Ints, Sums
from arena.rating.tally import Tally

_SUM, _COUNT = "<i8", "<u4"


def pack_sums(version_ids: Sequence[int], tally: Tally) -> bytes:
    return np.array([*version_ids, *tally.numbers()], _SUM).tobytes()


def unpack_sums(packed: Sequence[bytes]) -> Ints:
    """A row for each match."""
    return np.frombuffer(b"".join(packed), _SUM).reshape(len(packed), -1)


def pack_meetings(sums: Sums, keys: Sequence[int]) -> dict[str, bytes]:
    """By bot. `keys` stand for the bots of `sums.keys`."""
    opponents = np.array(keys)
    return {
        name: np.column_stack([opponents, games, points])[games > 0].astype(_COUNT).tobytes()
        for name, games, points in zip(sums.keys, *sums.meetings, strict=True)
    }


def unpack_meetings(packed: bytes | None, among: Sequence[int] | None = None) -> dict[int, Meetings]:
    """By the opponent's key."""
    numbers = np.frombuffer(packed or b"", _COUNT).reshape(-1, 3)
    if among is not None:
        numbers = numbers[np.isin(numbers[:, 0], among)]
    return {key: Meetings(games, points / 2) for key, games, points in numbers.tolist()}
