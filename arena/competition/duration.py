"""How long a tournament will take."""

from collections.abc import Sequence
from math import ceil, comb
from statistics import median
from typing import NamedTuple

from arena.competition.match_size import FIRST_DEALS, TARGET_SECONDS

# These are the seconds that a quick Python bot takes to start, and to play its seat in one game. The second is used
# until a pool has finished matches to go by.
_START_SECONDS = 0.4
_GAME_SECONDS = 0.002


class PastMatch(NamedTuple):
    """A finished match: the ids of its bots' versions, its number of games and how long it took."""

    versions: Sequence[int]
    games: int
    seconds: float


def estimate_seconds(
    tables: int, deals: int, seats: int, versions: Sequence[int], challengers: int, recent: Sequence[PastMatch]
) -> float:
    """Estimate how many seconds one worker would need for a whole tournament.

    In a gauntlet, the first `challengers` of the `versions` are the challengers. A table goes at the pace (seconds per
    game) of its slowest bot, and a bot's pace is that of its quickest `recent` match.
    """
    start = _START_SECONDS * seats
    paces = [(match, max(match.seconds - start, 0) / match.games) for match in recent]
    # Small matches are mostly start-up, so they say little about the usual pace.
    usual = median([pace for match, pace in paces if match.games > FIRST_DEALS * seats] or [_GAME_SECONDS * seats])
    bot_paces = [
        max(usual, min((pace for m, pace in paces if version in m.versions), default=0)) for version in versions
    ]
    if challengers:
        field = _mean_slowest_pace(bot_paces[challengers:], seats - 1)
        per_game = sum(max(pace, field) for pace in bot_paces[:challengers]) / challengers
    else:
        per_game = _mean_slowest_pace(bot_paces, seats)
    matches = 1 + ceil(max(deals - FIRST_DEALS, 0) * seats * per_game / TARGET_SECONDS)
    return tables * (matches * start + deals * seats * per_game)


def seconds_left(games: int, deals: int, seats: int, done: Sequence[tuple[int, float]]) -> float:
    """Estimate how many seconds one worker would need for the `games` that are left, in matches of `deals` deals.

    `done` has the games and the seconds of each of the tournament's latest matches.
    """
    start = _START_SECONDS * seats
    pace = sum(max(seconds - start, 0) for _, seconds in done) / sum(played for played, _ in done)
    return games * (max(pace, _GAME_SECONDS * seats) + start / (deals * seats))


def format_duration(seconds: float) -> str:
    """Format a duration roughly, such as "about 3 hours"."""
    for unit, length in (("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 1.5 * length:
            return f"about {round(seconds / length):,} {unit}"
    return "about a minute" if seconds >= 45 else "under a minute"


def _mean_slowest_pace(paces: Sequence[float], seats: int) -> float:
    """Return the pace of a table's slowest bot, averaged over all possible tables of `seats` of these bots."""
    return sum(pace * comb(quicker, seats - 1) for quicker, pace in enumerate(sorted(paces))) / comb(len(paces), seats)
