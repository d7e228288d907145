"""How long a tournament will take."""

from collections.abc import Sequence
from math import ceil, comb
from statistics import median
from typing import NamedTuple

from arena.competition.match_size import FIRST_DEALS, TARGET_SECONDS

# Until a pool has matches to go by: what quick Python bots take, for each seat.
_START_SECONDS = 0.4
_GAME_SECONDS = 0.002


class Played(NamedTuple):
    versions: Sequence[int]
    games: int
    seconds: float


def estimate_seconds(
    tables: int, deals: int, seats: int, versions: Sequence[int], challengers: int, recent: Sequence[Played]
) -> float:
    """Of one worker's time. The first `challengers` of the `versions` run a gauntlet.

    A table goes at the pace of its slowest bot, and a bot's pace is that of its quickest `recent` match.
    """
    start = _START_SECONDS * seats
    paces = [(match, max(match.seconds - start, 0) / match.games) for match in recent]
    # Small matches are mostly start-up, so they say little about the usual pace.
    usual = median([pace for match, pace in paces if match.games > FIRST_DEALS * seats] or [_GAME_SECONDS * seats])
    own = [max(usual, min((pace for m, pace in paces if version in m.versions), default=0)) for version in versions]
    if challengers:
        field = _slowest_of(own[challengers:], seats - 1)
        per_game = sum(max(pace, field) for pace in own[:challengers]) / challengers
    else:
        per_game = _slowest_of(own, seats)
    matches = 1 + ceil(max(deals - FIRST_DEALS, 0) * seats * per_game / TARGET_SECONDS)
    return tables * (matches * start + deals * seats * per_game)


def seconds_left(games: int, deals: int, seats: int, done: Sequence[tuple[int, float]]) -> float:
    """Of one worker's time, for the rest of a tournament whose latest matches took these games and seconds."""
    start = _START_SECONDS * seats
    pace = sum(max(seconds - start, 0) for _, seconds in done) / sum(played for played, _ in done)
    return games * (max(pace, _GAME_SECONDS * seats) + start / (deals * seats))


def spell_duration(seconds: float) -> str:
    for unit, length in (("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 1.5 * length:
            return f"about {round(seconds / length):,} {unit}"
    return "about a minute" if seconds >= 45 else "under a minute"


def _slowest_of(paces: Sequence[float], seats: int) -> float:
    """On average over all tables of that many."""
    return sum(pace * comb(quicker, seats - 1) for quicker, pace in enumerate(sorted(paces))) / comb(len(paces), seats)
