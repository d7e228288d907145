"""The generalised sequential probability ratio test (GSPRT) behind `arena compare`, in its normal approximation.

The bot NEW plays copies of the bot OLD. Each deal gives one score x from 0 to 1, which is NEW's share of its pairwise
results. The docstrings below write N for the number of deals, and convert between Elo and expected score with

    score(elo) = 1 / (1 + 10^(-elo / 400))
    elo(score) = 400 log10(score / (1 - score))
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import log, log10, sqrt
from statistics import fmean
from typing import Literal, NamedTuple

from arena.errors import InputError
from arena.rating.standing import Z95

MIN_DEALS = 100
IDENTICAL_DEALS = 1000

# Near-identical bots split deal after deal evenly, which shows no variance. So the sum of squared deviations gets three
# deals' worth of 0.25, the largest variance that a score can have.
_EXTRA_SQUARES = 3 * 0.25

_Z99 = 2.576
# The interval is narrowest, against one for a fixed number of deals, at about eight times this many.
_MIXTURE_DEALS = 100

Conclusion = Literal["better", "not-better", "undecided"]


class Difference(NamedTuple):
    """NEW's estimated lead over OLD in Elo, with the ends of its 95% interval."""

    elo: float
    low: float
    high: float


@dataclass(frozen=True)
class Hypotheses:
    """The two hypotheses: H0 is that NEW is `elo0` ahead of OLD, and H1 that it is `elo1` ahead.

    `alpha` is the accepted chance of concluding "better" under H0, and `beta` that of "not-better" under H1.
    """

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
        """Wald's bounds for the log-likelihood ratio. The test accepts H0 at the lower, and H1 at the upper.

        lower = ln(beta / (1 - alpha))
        upper = ln((1 - beta) / alpha)
        """
        return log(self.beta / (1 - self.alpha)), log((1 - self.beta) / self.alpha)


class SequentialTest:
    """A running GSPRT. Add whole deals in their scheduled order, as those that finish first are not a fair sample."""

    def __init__(self, hypotheses: Hypotheses, *, may_stop: bool = True) -> None:
        """Without `may_stop`, the number of deals is fixed beforehand, which allows a narrower interval."""
        self.hypotheses, self._may_stop = hypotheses, may_stop
        self.deals = 0
        self.identical = True
        """Whether the two bots have made the same moves in every deal."""
        self._sum = self._squares = 0.0

    def add(self, score: float, identical: bool = False) -> None:
        """Add one deal. `score` is NEW's share of its pairwise results, and `identical` whether both played alike."""
        self.deals += 1
        self._sum += score
        self._squares += score * score
        self.identical &= identical

    @property
    def log_likelihood_ratio(self) -> float:
        """The log-likelihood ratio of H1 to H0, taking the scores as normal with their estimated variance.

        With s0 = score(elo0) and s1 = score(elo1):

            LLR = sum((x - s0)^2 - (x - s1)^2) / (2 variance)
                = (s1 - s0) (2 sum(x) - N (s0 + s1)) / (2 variance)
        """
        s0, s1 = _score_from_elo(self.hypotheses.elo0), _score_from_elo(self.hypotheses.elo1)
        return (s1 - s0) * (2 * self._total - self.deals * (s0 + s1)) / (2 * self._variance)

    @property
    def conclusion(self) -> Conclusion:
        """What the deals so far show. It is "undecided" until there are MIN_DEALS and the ratio is at or past a bound.

        While the bots have made only the same moves, the ratio is ignored, and IDENTICAL_DEALS deals give "not-better".
        """
        if self.identical:
            return "not-better" if self.deals >= IDENTICAL_DEALS else "undecided"
        (lower, upper), ratio = self.hypotheses.bounds, self.log_likelihood_ratio
        if self.deals < MIN_DEALS or lower < ratio < upper:
            return "undecided"
        return "better" if ratio >= upper else "not-better"

    @property
    def difference(self) -> Difference:
        """NEW's lead in Elo, with its 95% interval.

            mean = (sum(x) + 0.25) / (N + 0.5)
            margin = z sqrt(variance / N)
            lead, low, high = elo(mean), elo(mean - margin), elo(mean + margin)

        The mean includes half a deal with an even score, which keeps a perfect record finite. For the same reason each
        score is kept at least 0.025 / (N + 0.5) away from 0 and 1.

        The test tends to stop on an unusual run. So unless N was fixed, z is that of Robbins's normal mixture, whose
        intervals hold the truth at every N at once. With m = _MIXTURE_DEALS:

            z = sqrt((1 + m / N) ln((1 + N / m) / 0.05^2))
        """
        mean = (self._total + 0.25) / (self.deals + 0.5)
        ratio = self.deals / _MIXTURE_DEALS
        z = sqrt((1 + 1 / ratio) * log((1 + ratio) / 0.05**2)) if self._may_stop else Z95
        margin = z * sqrt(self._variance / self.deals)
        edge = 0.025 / (self.deals + 0.5)

        def to_elo(score: float) -> float:
            return round(_elo_from_score(min(max(score, edge), 1 - edge)), 1)

        return Difference(elo=to_elo(mean), low=to_elo(mean - margin), high=to_elo(mean + margin))

    @property
    def is_surely_ahead(self) -> bool:
        """Whether NEW's mean score is so far above 0.5 that an equal bot gets there one time in 200.

        That holds only if the number of deals was fixed beforehand.
        """
        return self._total / self.deals - 0.5 > _Z99 * sqrt(self._variance / self.deals)

    @property
    def _total(self) -> float:
        """The sum of the scores."""
        return self._sum

    @property
    def _variance(self) -> float:
        """The estimated variance of one deal's score, (sum(x^2) - sum(x)^2 / N + _EXTRA_SQUARES) / N."""
        return (self._squares - self._sum**2 / self.deals + _EXTRA_SQUARES) / self.deals


class FieldTest(SequentialTest):
    """The same test for NEW and OLD against a field. A deal is then one deal against each opponent, played by both.

    With p and q for NEW's and OLD's mean shares against an opponent, Mantel and Haenszel's odds ratio is

        R = mean(p (1 - q)) / mean(q (1 - p)),    the means being over the opponents.

    That is 10^(lead / 400) if NEW has the same lead in Elo against all. With B = mean(p (1 - q) + q (1 - p)), a deal in
    which NEW's share is d above OLD's gets the score x = 0.5 + d / 2B, whose mean is R / (1 + R) = score(lead).
    """

    def __init__(self, hypotheses: Hypotheses, opponents: int, *, may_stop: bool = True) -> None:
        super().__init__(hypotheses, may_stop=may_stop)
        self._totals = [(0.0, 0.0)] * opponents
        self.by_opponent = (
            [FieldTest(hypotheses, 1, may_stop=may_stop) for _ in range(opponents)] if opponents > 1 else [self]
        )

    def add_shares(self, shares: Sequence[tuple[float, float]], identical: bool = False) -> None:
        """Add one deal. `shares` has, for each opponent, NEW's and OLD's share of their pairwise results against it."""
        self.add(fmean(new - old for new, old in shares), identical)
        self._totals = [(p + new, q + old) for (p, q), (new, old) in zip(self._totals, shares, strict=True)]
        if len(shares) > 1:
            for test, pair in zip(self.by_opponent, shares, strict=True):
                test.add_shares([pair], identical)

    @property
    def shares(self) -> tuple[float, float]:
        """NEW's and OLD's share of their pairwise results against the field."""
        new, old = (fmean(totals) / self.deals for totals in zip(*self._totals, strict=True))
        return new, old

    @property
    def _scale(self) -> float:
        """That is 2B. Each share includes half a deal with an even score, so it is never 0."""
        shares = [[(total + 0.25) / (self.deals + 0.5) for total in totals] for totals in self._totals]
        return 2 * fmean(p * (1 - q) + q * (1 - p) for p, q in shares)

    @property
    def _total(self) -> float:
        return self.deals / 2 + self._sum / self._scale

    @property
    def _variance(self) -> float:
        extra = _EXTRA_SQUARES / len(self._totals) ** 2
        return (self._squares - self._sum**2 / self.deals + extra) / self.deals / self._scale**2


def _score_from_elo(elo: float) -> float:
    return float(1 / (1 + 10 ** (-elo / 400)))


def _elo_from_score(score: float) -> float:
    return 400 * log10(score / (1 - score))
