"""How long a tournament will take."""

from collections.abc import Sequence
from math import ceil
from statistics import linear_regression

from arena.competition.match_size import FIRST_DEALS, TARGET_SECONDS

# Until a pool has matches to go by: what quick Python bots take, for each seat.
_START_SECONDS = 0.3
_GAME_SECONDS = 0.002


def estimate_seconds(tables: int, deals: int, seats: int, slots: int, recent: Sequence[tuple[int, float]]) -> int:
    """`recent` has the games and seconds of the pool's latest matches, and `slots` is how many are played at once."""
    per_game, per_match = _GAME_SECONDS * seats, _START_SECONDS * seats
    if len({games for games, _ in recent}) > 1:
        slope, intercept = linear_regression(*zip(*recent, strict=True))
        if slope > 0:
            per_game, per_match = slope, max(intercept, 0)
    matches = 1 + ceil(max(deals - FIRST_DEALS, 0) * seats * per_game / TARGET_SECONDS)
    return ceil(tables * (matches * per_match + deals * seats * per_game) / slots)


def spell_duration(seconds: float) -> str:
    for unit, length in (("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 1.5 * length:
            return f"about {round(seconds / length):,} {unit}"
    return "about a minute" if seconds >= 45 else "under a minute"
