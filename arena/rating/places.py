"""How sure the order of a fit is: the chances of being the best, ranges of places, and which places are in doubt.

All functions take the strengths s of some bots, best first, and their covariance C. The lead of i over j is

    z_ij = (s_i - s_j) / sqrt(C_ii + C_jj - 2 C_ij)

standard deviations, and the chance that j is really the stronger is Phi(-z_ij). See also docs/ratings.md.
"""

from math import erfc, sqrt

import numpy as np

from arena.rating.standing import SETTLED, Z95
from arena.rating.sums import Floats

ERROR_OF_A_LOOK = 1 - SETTLED

_SAMPLES = 20_000
_MOST_NUMBERS = 2_000_000
# A bot that is this many standard deviations behind the first has no chance that would show.
_HOPELESS = 4


def chances_of_being_best(strengths: Floats, covariance: Floats) -> list[float]:
    """Return the share of samples from the normal distribution N(s, C) in which each bot is the strongest."""
    hopeful = np.flatnonzero(_leads(strengths, covariance, rows=1)[0] < _HOPELESS)
    root = np.linalg.cholesky(covariance[np.ix_(hopeful, hopeful)] + 1e-12 * np.eye(len(hopeful)))
    # The seed is fixed, so that the same games give the same figures. Each sample is also used with its sign turned.
    size = min(_SAMPLES, _MOST_NUMBERS // len(hopeful)) // 2, len(hopeful)
    noise = np.random.default_rng(0).standard_normal(size) @ root.T
    best = hopeful[np.argmax(strengths[hopeful] + np.concatenate([noise, -noise]), axis=1)]
    return [round(float(count) / len(best), 3) for count in np.bincount(best, minlength=len(strengths))]


def ranges_of_places(strengths: Floats, covariance: Floats) -> list[tuple[int, int]]:
    """Return each bot's best and worst place: below all that lead it by Z95, and above all that it leads by as much."""
    sure = _leads(strengths, covariance) > Z95
    return list(zip((1 + sure.sum(axis=0)).tolist(), (len(strengths) - sure.sum(axis=1)).tolist(), strict=True))


def groups_in_doubt(strengths: Floats, covariance: Floats, places: int) -> list[list[int]]:
    """Return the groups of bots, by index, whose order leaves the first `places` in doubt. None do if those are sure.

    The first places are right if each of their bots is stronger than every bot below it. So the chance that they are
    wrong is at most the sum of Phi(-z_ij) over those pairs. They are sure if that is at most ERROR_OF_A_LOOK.
    """
    leads = _leads(strengths, covariance, rows=places)
    errors = [(erfc(leads[i, j] / sqrt(2)) / 2, i, j) for i in range(len(leads)) for j in range(i + 1, len(strengths))]
    left, groups = sum(error for error, _, _ in errors), list[set[int]]()
    if left <= ERROR_OF_A_LOOK:
        return []
    for error, *pair in sorted(errors, reverse=True):
        # The pairs that are left alone must not use up all that is allowed.
        if left <= ERROR_OF_A_LOOK / 2:
            break
        left -= error
        joined = set(pair).union(*(group for group in groups if not group.isdisjoint(pair)))
        groups = [*(group for group in groups if group.isdisjoint(pair)), joined]
    return sorted(map(sorted, groups))


def _leads(strengths: Floats, covariance: Floats, rows: int | None = None) -> Floats:
    """Return z_ij for the first `rows` bots i, or for all."""
    own = np.diag(covariance)
    variances = own[:rows, None] + own - 2 * covariance[:rows]
    return np.asarray((strengths[:rows, None] - strengths) / np.sqrt(np.maximum(variances, 1e-12)))
