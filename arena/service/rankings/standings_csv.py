"""Standings as CSV, for spreadsheets."""

from collections.abc import Sequence
from math import inf
from typing import NamedTuple

from arena.service.rankings.reports import VersionStanding
from arena.service.spreadsheets import as_csv

_COLUMNS = (
    *("bot", "version", "owner", "remote", "elo", "low", "high", "comparable", "above_next", "games", "forfeits"),
    *("fault_rate", "win_rate", "mean_score", "seconds_per_move"),
)
_LAST_COLUMNS = "chance_best", "best_place", "worst_place"


class Unplaced(NamedTuple):
    """A bot or a team that has no standing in a tournament."""

    bot: str | None
    owner: str | None
    status: str
    reason: str


class Unrated(NamedTuple):
    """A finalist who has a place but no games that count, since all its opponents were disqualified."""

    place: int
    bot: str
    version: int
    owner: str | None
    games: int = 0


def standings_csv(
    standings: Sequence[VersionStanding],
    seats: int,
    unplaced: Sequence[Unplaced] | None = None,
    unrated: Sequence[Unrated] = (),
) -> str:
    """With `unplaced`, each of those gets a last row, and there are columns for their status and its reason."""
    headings = ["place", *_COLUMNS, *(f"win_rate_seat_{seat}" for seat in range(seats)), *_LAST_COLUMNS]
    rows = [
        [
            standing.rank,
            *(getattr(standing, column) for column in _COLUMNS),
            *standing.win_rate_by_seat,
            *(getattr(standing, column) for column in _LAST_COLUMNS),
        ]
        for standing in standings
    ]
    if unrated:
        rows += [[bot._asdict().get(heading) for heading in headings] for bot in unrated]
        rows.sort(key=lambda row: row[0] or inf)
    if unplaced is not None:
        headings += ["status", "reason"]
        rows = [[*row, "played", None] for row in rows]
        rows += [[absent._asdict().get(heading) for heading in headings] for absent in unplaced]
    return as_csv(headings, rows)
