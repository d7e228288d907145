"""The sequential test behind `arena compare`: a generalised SPRT on per-deal scores, in its normal approximation."""

from dataclasses import dataclass
from math import log, log10, sqrt
from typing import Literal, NamedTuple

from arena.errors import InputError
from arena.rating.standing import Z95

MIN_DEALS = 100
IDENTICAL_DEALS = 1000

# Near-identical bots split deal after deal evenly. Three deals' worth of the largest spread keeps a floor under it.
_SPREAD_FLOOR = 3 * 0.25

Conclusion = Literal["better", "not-better", "undecided"]


class Difference(NamedTuple):
    elo: float
    low: float
    high: float


@dataclass(frozen=True)
class Hypotheses:
    """NEW is `elo0` ahead, or else `elo1`. `alpha` is the chance of a wrong "better", and `beta` of missing it."""

    elo0: float = 0
    elo1: float = 10
    alpha: float = 0.05
    beta: float = 0.05

    def __post_init__(self) -> None:
        if not -1000 <= self.elo0 < self.elo1 <= 1000:
            raise InputError("--elo1 must be above --elo0, and both between -1000 and 1000")
        if not (0 < self.alpha < 0.5 and 0 < self.beta < 0.5):
            raise InputError("--alpha and --beta are chances above 0 and below 0.5, such as 0.05")

    @property
    def bounds(self) -> tuple[float, float]:
        """Wald's, for the log-likelihood ratio."""
        return log(self.beta / (1 - self.alpha)), log((1 - self.beta) / self.alpha)


class SequentialTest:
    """Feed it whole deals in the order of the schedule: those that finish first are not a fair sample."""

    def __init__(self, hypotheses: Hypotheses) -> None:
        self.hypotheses = hypotheses
        self.deals = 0
        self.identical = True
        """Whether the two bots have made the same moves in every deal."""
        self._sum = self._squares = 0.0

    def add(self, score: float, identical: bool = False) -> None:
        """`score` is NEW's share of its pairwise results in the deal, from 0 to 1."""
        self.deals += 1
        self._sum += score
        self._squares += score * score
        self.identical &= identical

    @property
    def log_likelihood_ratio(self) -> float:
        low, high = _score(self.hypotheses.elo0), _score(self.hypotheses.elo1)
        return (high - low) * (2 * self._sum - self.deals * (low + high)) / (2 * self._variance)

    @property
    def conclusion(self) -> Conclusion:
        if self.identical:
            return "not-better" if self.deals >= IDENTICAL_DEALS else "undecided"
        (lower, upper), ratio = self.hypotheses.bounds, self.log_likelihood_ratio
        if self.deals < MIN_DEALS or lower < ratio < upper:
            return "undecided"
        return "better" if ratio >= upper else "not-better"

    @property
    def difference(self) -> Difference:
        """With its 95% interval. Half a deal is added as even, which keeps a perfect record finite."""
        mean = (self._sum + 0.25) / (self.deals + 0.5)
        margin = Z95 * sqrt(self._variance / self.deals)
        edge = 0.025 / (self.deals + 0.5)
        return Difference(*(round(_elo(min(max(mean + shift, edge), 1 - edge)), 1) for shift in (0, -margin, margin)))

    @property
    def _variance(self) -> float:
        return (self._squares - self._sum**2 / self.deals + _SPREAD_FLOOR) / self.deals


def _score(elo: float) -> float:
    return float(1 / (1 + 10 ** (-elo / 400)))


def _elo(score: float) -> float:
    return 400 * log10(score / (1 - score))
