"""One row of a ranking."""

from dataclasses import dataclass

ANCHOR = "greedy"
ANCHOR_ELO = 1500


@dataclass(frozen=True)
class Standing:
    """`low` to `high` is the 95% interval of `elo`."""

    bot: str
    elo: float
    low: float
    high: float
    games: int
    forfeits: int
