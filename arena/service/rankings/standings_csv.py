"""Standings as CSV, for spreadsheets."""

import csv
import io
import re
from collections.abc import Iterator, Sequence

from arena.service.rankings.reports import VersionStanding

_COLUMNS = (
    *("bot", "version", "owner", "remote", "elo", "low", "high", "comparable", "above_next", "games", "forfeits"),
    *("fault_rate", "win_rate", "mean_score", "seconds_per_move"),
)
_LAST_COLUMNS = "chance_best", "best_place", "worst_place"
# What a spreadsheet would run as a formula. Some first turn full-width signs into these.
_FORMULA = re.compile(r"\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|[\t\r]")


def standings_csv(standings: Sequence[VersionStanding], seats: int) -> Iterator[str]:
    """Yield the lines of a CSV file. It begins with a byte order mark, or Excel would not read it as UTF-8."""
    yield (
        "\ufeff"
        + ",".join(["place", *_COLUMNS, *(f"win_rate_seat_{seat}" for seat in range(seats)), *_LAST_COLUMNS])
        + "\r\n"
    )
    for standing in standings:
        line = io.StringIO()
        cells = [standing.rank, *(getattr(standing, column) for column in _COLUMNS), *standing.win_rate_by_seat]
        cells += [getattr(standing, column) for column in _LAST_COLUMNS]
        # Text is always quoted, for spreadsheets that also split at semicolons.
        csv.writer(line, quoting=csv.QUOTE_NONNUMERIC).writerow(map(_as_text, cells))
        yield line.getvalue()


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell
