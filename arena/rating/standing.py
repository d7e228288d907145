"""One row of a ranking."""

from dataclasses import dataclass
from typing import NamedTuple

Z95 = 1.959964
ANCHOR = "greedy"
ANCHOR_ELO = 1500
PROVISIONAL_MARGIN = 50
"""A rating whose interval reaches further either way is marked as provisional."""


@dataclass(frozen=True)
class Rating:
    """What a fit says about one bot. `low` to `high` is the 95% interval of `elo`; docs/ratings.md defines the rest."""

    elo: float
    low: float
    high: float
    games: int
    forfeits: int
    comparable: bool
    """Whether a chain of games connects it with the top of the ranking."""
    above_next: float | None
    """The chance that it is really stronger than the bot in the next row."""
    win_rate: float
    win_rate_by_seat: tuple[float | None, ...]
    mean_score: float | None
    fault_rate: float
    seconds_per_move: float | None


@dataclass(frozen=True)
class Standing(Rating):
    """One row of a table of results: a rating, and the name of the bot that has it."""

    bot: str


class Meetings(NamedTuple):
    """One bot's games with another. A shared place is half a win."""

    games: int
    wins: float


class Results(NamedTuple):
    standings: list[Standing]
    meetings: dict[tuple[str, str], Meetings]


def spell_chance(chance: float | None) -> str:
    """Never as a certainty."""
    return "" if chance is None else ">99%" if chance > 0.99 else f"{chance:.0%}"


def spell_seconds(seconds: float | None) -> str:
    return "" if seconds is None else f"{1000 * seconds:,.{2 if seconds < 0.01 else 0}f} ms"
