"""The arithmetic behind the pages' bars and shades."""

from collections.abc import Sequence

from arena.rating.standing import Standing

_MARGIN_PERCENT = 3
_SHADES = (0.25, 0.4, 0.47, 0.53, 0.6, 0.75)


class EloAxis:
    """Places ratings across a bar that spans every interval of one ranking."""

    def __init__(self, standings: Sequence[Standing]) -> None:
        self._low = min(standing.low for standing in standings)
        self._span = max(max(standing.high for standing in standings) - self._low, 1)

    def __call__(self, elo: float) -> str:
        return f"{_MARGIN_PERCENT + (100 - 2 * _MARGIN_PERCENT) * (elo - self._low) / self._span:.1f}%"


def heat(share: float) -> int:
    """Turn a share of wins into a shade from 0 (lost most) through 3 (even) to 6 (won most)."""
    return sum(share > step for step in _SHADES)
