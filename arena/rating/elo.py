"""Elo ratings from a Bradley-Terry fit, with sandwich intervals clustered by deal. See also docs/ratings.md.

Each bot i has a strength s_i in logits, and ELO_PER_LOGIT = 400 / ln 10 turns logits into Elo. A game counts as one
result for each pair of its bots, and a shared place is half a win. The model gives i this chance to finish above j:

    p_ij = 1 / (1 + exp(-(s_i - s_j)))

The docstrings below use these symbols, where a "pair" is two bots at one table:

    n_ij    the pair's games
    w_ij    the wins of i in them
    x_ij    the vector with +1 for i, -1 for j and 0 for every other bot
    lambda  the precision of the prior, (ELO_PER_LOGIT / PRIOR_ELO)^2
    I       the identity matrix
    k       the number of seats at a table
"""

import hashlib
from collections.abc import Collection, Iterable
from dataclasses import replace
from itertools import pairwise
from math import log, sqrt
from statistics import NormalDist
from typing import Any, Generic

import numpy as np

from arena.rating import places
from arena.rating.standing import ANCHOR, ANCHOR_ELO, ANCHORED, Z95, Rating, Results, Standing
from arena.rating.sums import Floats, Ints, Key, Sums
from arena.rating.tally import Tally

ELO_PER_LOGIT = 400 / log(10)
PRIOR_ELO = 1000
ESTABLISHED_DEALS = 30

_PRIOR_PRECISION = (ELO_PER_LOGIT / PRIOR_ELO) ** 2
# A few deals can show no variance at all, so the model's own variance is added with the weight of this many deals.
_SMALL_SAMPLE_DEALS = 3


class _BradleyTerry:
    """The likelihood of the results and its derivatives. The arrays have a row for each table."""

    def __init__(self, sums: Sums[Any]) -> None:
        self.sums, pairs = sums, sums.pairs
        self.signs = np.eye(sums.seats)[pairs[:, 0]] - np.eye(sums.seats)[pairs[:, 1]]
        """A row for each pair of a table's bots, which is x_ij restricted to that table."""
        self.wins = sums["points"] / 2
        self._cells = (sums.bots[:, :, None] * sums.size + sums.bots[:, None, :]).ravel()
        # Multiplying by this turns a flattened pair-by-pair matrix M into the flattened bot-by-bot signs^T M signs.
        self._pairs_to_bots = np.kron(self.signs, self.signs)

    def chances(self, strengths: Floats) -> Floats:
        """Return p_ij for each table and pair. The form with tanh is the same function, and cannot overflow."""
        return np.asarray((1 + np.tanh(strengths[self.sums.bots] @ self.signs.T / 2)) / 2)

    def log_likelihood(self, strengths: Floats) -> float:
        """Return the Bradley-Terry log-likelihood.

        L(s) = sum over pairs of w_ij ln p_ij + (n_ij - w_ij) ln(1 - p_ij)
             = sum over pairs of w_ij (s_i - s_j) - n_ij ln(1 + exp(s_i - s_j))
        """
        leads = strengths[self.sums.bots] @ self.signs.T
        # This is ln(1 + exp(leads)), and several times faster than np.logaddexp.
        softplus = np.maximum(leads, 0) + np.log1p(np.exp(-np.abs(leads)))
        return float(np.sum(self.wins * leads - self.sums.games[:, None] * softplus))

    def gradient(self, strengths: Floats) -> Floats:
        """Return the gradient of the log-likelihood, g(s) = sum over pairs of (w_ij - n_ij p_ij) x_ij."""
        return self.sums.by_bot((self.wins - self.sums.games[:, None] * self.chances(strengths)) @ self.signs)

    def information(self, strengths: Floats, weights: Floats | float = 1.0) -> Floats:
        """Return the Fisher information as if all pairwise results were independent, which is minus the Hessian of L.

            H(s) = sum over pairs of n_ij p_ij (1 - p_ij) x_ij x_ij^T

        `weights` multiplies the terms of each table.
        """
        chances = self.chances(strengths)
        variances = (self.sums.games * weights)[:, None] * chances * (1 - chances)
        # The slice picks the rows for a pair with itself, since the pair-by-pair matrix is diagonal here.
        return self._sum_into_matrix(variances @ self._pairs_to_bots[:: len(self.signs) + 1])

    def gradient_products(self, strengths: Floats) -> Floats:
        """Return B = sum over deals of g_d g_d^T, where g_d is the gradient from the games of deal d alone."""
        expected = (self.sums.games_per_deal[:, None] * self.chances(strengths)) @ self.signs
        # With g_d = won_d - expected, B is multiplied out so that it needs only the stored sums of the points and of
        # their products. A win is 2 points, which is why the products are divided by 4.
        mixed = expected[:, :, None] * (self.wins @ self.signs - self.sums.deals[:, None] * expected / 2)[:, None, :]
        both = self._sum_into_matrix(mixed)
        return self._sum_into_matrix(self.sums["products"] / 4 @ self._pairs_to_bots) - both - both.T

    def _sum_into_matrix(self, by_table: Floats) -> Floats:
        """Add up each table's small bot-by-bot matrix into one matrix over all bots."""
        size = self.sums.size
        return np.bincount(self._cells, by_table.ravel(), size**2).reshape(size, size).astype(float)


class Fit(Generic[Key]):
    """The ratings that explain the results best, with their intervals.

        elo_i = ANCHOR_ELO + ELO_PER_LOGIT * (s_i - origin)

    Bots are rated in groups that chains of games connect. The origin is the strength of the bot `anchor` in its group,
    and the mean strength in any other group.
    """

    def __init__(self, sums: Sums[Key], anchor: Key | None) -> None:
        model = _BradleyTerry(sums)
        self._index: dict[Key, int] = {key: number for number, key in enumerate(sums.keys)}
        self._strengths = _maximise_posterior(model)
        self._covariance, effective_deals = _covariance(model, self._strengths)
        self._group_of: dict[Key, int] = {}
        self._ratings: dict[Key, Rating] = {}
        self.scales: dict[Key, str] = {}
        """Two fits' ratings can be compared only on the same scale: the anchor's, or the mean of the same bots."""
        deals, statistics = sums.by_bot(sums.deals[:, None]), sums.statistics()
        anchor_index = -1 if anchor is None else self._index.get(anchor, -1)
        for number, group in enumerate(sorted(sums.groups(), key=lambda group: anchor_index not in group)):
            origin = self._strengths[anchor_index] if anchor_index in group else self._strengths[group].mean()
            elos = ANCHOR_ELO + ELO_PER_LOGIT * (self._strengths[group] - origin)
            members = sorted(str(sums.keys[bot]) for bot in group.tolist())
            scale = ANCHORED if anchor_index in group else hashlib.sha256(ascii(members).encode()).hexdigest()[:16]
            margins = self._margins(group, np.array([anchor_index]) if anchor_index in group else group)
            in_field = self._margins(group, _established(group, deals, effective_deals))
            for bot, elo, margin, own in zip(
                *(each.tolist() for each in (group, elos, margins, in_field)), strict=True
            ):
                self._group_of[sums.keys[bot]], self.scales[sums.keys[bot]] = number, scale
                self._ratings[sums.keys[bot]] = Rating(
                    elo=round(elo, 1),
                    low=round(elo - margin, 1),
                    high=round(elo + margin, 1),
                    comparable=number == 0,
                    above_next=None,
                    margin_in_field=round(own, 1),
                    **statistics[bot],
                )

    def ratings(self, listed: Collection[Key] | None = None) -> dict[Key, Rating]:
        """Return every bot's rating, best first, with the bots that are not comparable last.

        Chances and places are among the `listed` bots, which are all by default.
        """
        order = sorted(self._ratings, key=self._sort_key)
        neighbours = pairwise(bot for bot in order if listed is None or bot in listed)
        chances = {bot: self.chance_above(bot, below) for bot, below in neighbours}
        ratings = {bot: replace(self._ratings[bot], above_next=chances.get(bot)) for bot in order}
        if ranked := self._ranked(listed):
            ranges = places.ranges_of_places(*self._estimates(ranked))
            for (bot, chance), (best, worst) in zip(self.chances_of_being_best(ranked).items(), ranges, strict=True):
                ratings[bot] = replace(ratings[bot], chance_best=chance, best_place=best, worst_place=worst)
        return ratings

    def chances_of_being_best(self, among: Collection[Key] | None = None) -> dict[Key, float]:
        """Return, best first, the chance of each comparable bot `among` these that it is the strongest of them."""
        ranked = self._ranked(among)
        return dict(zip(ranked, places.chances_of_being_best(*self._estimates(ranked)), strict=True)) if ranked else {}

    def in_doubt(self, first_places: int, among: Collection[Key] | None = None) -> list[list[Key]]:
        """Return the groups of bots whose order leaves the first places in doubt. There are none if those are sure."""
        ranked = self._ranked(among)
        groups = places.groups_in_doubt(*self._estimates(ranked), first_places) if ranked else []
        return [[ranked[index] for index in group] for group in groups]

    def chance_above(self, bot: Key, other: Key) -> float | None:
        """Return the chance that `bot` is really stronger than `other`, or None if no chain of games connects them.

        With the covariance C and the standard normal distribution function Phi, the chance is

            Phi((s_a - s_b) / sqrt(C_aa + C_bb - 2 C_ab))
        """
        lead = self.lead(bot, other)
        return None if lead is None else round(NormalDist().cdf(lead / self.spread_of_lead(bot, other)), 3)

    def lead(self, bot: Key, other: Key) -> float | None:
        """Return one bot's lead over another in Elo, or None if no chain of games connects them."""
        if self._group_of[bot] != self._group_of[other]:
            return None
        return float(ELO_PER_LOGIT * (self._strengths[self._index[bot]] - self._strengths[self._index[other]]))

    def spread_of_lead(self, bot: Key, other: Key) -> float:
        """Return the standard deviation of one bot's lead over another, in Elo."""
        a, b, covariance = self._index[bot], self._index[other], self._covariance
        return ELO_PER_LOGIT * sqrt(max(covariance[a, a] + covariance[b, b] - 2 * covariance[a, b], 1e-12))

    def _ranked(self, among: Collection[Key] | None) -> list[Key]:
        comparable = (bot for bot, group in self._group_of.items() if group == 0)
        return sorted(set(comparable) if among is None else set(comparable).intersection(among), key=self._sort_key)

    def _estimates(self, bots: list[Key]) -> tuple[Floats, Floats]:
        indices = [self._index[bot] for bot in bots]
        return self._strengths[indices], self._covariance[np.ix_(indices, indices)]

    def _sort_key(self, bot: Key) -> tuple[int, tuple[bool, float, float, float], str]:
        """Order by group and then by place. The name only keeps the order of a shared place steady."""
        return self._group_of[bot], self._ratings[bot].place_key, str(bot)

    def _margins(self, group: Ints, origin: Ints) -> Floats:
        """Return half the width of the 95% interval, in Elo, for each bot of the group.

        The interval is that of the bot's lead over the mean of the bots at the `origin`. With e and f
        running over those:

            variance_i = C_ii - 2 mean(C_ie) + mean(C_ef)
            margin_i = Z95 * ELO_PER_LOGIT * sqrt(variance_i)
        """
        with_mean = self._covariance[:, origin].mean(axis=1)
        variances = np.diag(self._covariance)[group] - 2 * with_mean[group] + with_mean[origin].mean()
        return np.asarray(Z95 * ELO_PER_LOGIT * np.sqrt(np.maximum(variances, 0)))


def fit(tallies: Iterable[Tally], anchor: str | None = ANCHOR) -> list[Standing]:
    """Fit tallies of one table size, and return the standings, best first."""
    tallies = list(tallies)
    return standings_of(Sums.of(tallies), anchor) if tallies else []


def standings_of(sums: Sums[str], anchor: str | None = ANCHOR) -> list[Standing]:
    """Fit bots that are known by name, and return their standings, best first."""
    return [Standing(bot=name, **vars(rating)) for name, rating in Fit(sums, anchor).ratings().items()]


def results_of(sums: Sums[str] | None, settle: int = 0) -> Results:
    """Return the standings and the head-to-head results, which are empty if nothing has been played.

    With `settle`, the results also say whether that many first places are sure.
    """
    if sums is None:
        return Results([], {})
    return Results(standings_of(sums), sums.head_to_head(), Fit(sums, ANCHOR).in_doubt(settle) if settle else None)


def _maximise_posterior(model: _BradleyTerry) -> Floats:
    """Return the maximum a posteriori strengths, found by Newton's method from s = 0.

    Each strength has an independent normal prior with mean 0 and a standard deviation of PRIOR_ELO in Elo, which keeps
    a perfect record finite. With L, g and H from `_BradleyTerry`:

        log posterior = L(s) - lambda |s|^2 / 2
        Newton step = (H(s) + lambda I)^-1 (g(s) - lambda s)

    A long step is halved for as long as it would lower the posterior.
    """

    def log_posterior(strengths: Floats) -> float:
        return model.log_likelihood(strengths) - _PRIOR_PRECISION * float(strengths @ strengths) / 2

    strengths = np.zeros(model.sums.size)
    for _ in range(100):
        curvature = model.information(strengths) + _PRIOR_PRECISION * np.eye(len(strengths))
        step = np.linalg.solve(curvature, model.gradient(strengths) - _PRIOR_PRECISION * strengths)
        # A step of at most 0.1 is not checked: the curvature hardly changes over it, so it cannot overshoot.
        while np.abs(step).max() > 0.1 and log_posterior(strengths + step) < log_posterior(strengths):
            step /= 2
        strengths = strengths + step
        if np.abs(step).max() < 1e-4:  # Convergence is quadratic, so the remaining error is about the step squared.
            break
    return strengths


def _covariance(model: _BradleyTerry, strengths: Floats) -> tuple[Floats, Floats]:
    """Return the sandwich covariance C of the strengths, clustered by deal, and each bot's effective number of deals.

        C = A^-1 (B + S + lambda I) A^-1,  where A = H + lambda I

    H is the Fisher information. B is the observed spread of the deals' gradients: the games of one deal share their
    luck, so they are summed before the product is taken.

    S is the small-sample term, which keeps C from collapsing when B is near zero. It adds the model's own variance,
    with the weight of c = _SMALL_SAMPLE_DEALS evenly matched deals. With H_t for table t's part of H, and m_t for the
    smallest effective number of deals among its bots:

        S = sum over tables of c / max(m_t, c) * (k + 1) / 3 * H_t

    A bot's effective number of deals is how many deals between equals would give as much information as its own did. A
    bot that always wins has few, however long it plays.

        effective deals of i = H_ii / (its mean games per deal * (k - 1) / 4)
    """
    sums, prior = model.sums, _PRIOR_PRECISION * np.eye(len(strengths))
    information = model.information(strengths)
    even_deal_information = sums.by_bot(sums.games[:, None]) / sums.by_bot(sums.deals[:, None]) * (sums.seats - 1) / 4
    effective_deals = np.diag(information) / even_deal_information
    small_sample_weights = _SMALL_SAMPLE_DEALS / np.maximum(effective_deals[sums.bots].min(axis=1), _SMALL_SAMPLE_DEALS)
    # The pairs of one game are correlated. Among equals, a bot's rank varies (k + 1) / 3 times as much as it would if
    # they were independent.
    small_sample_term = model.information(strengths, small_sample_weights * (sums.seats + 1) / 3)
    spread = model.gradient_products(strengths) + small_sample_term
    inverse_curvature = np.linalg.inv(information + prior)
    return inverse_curvature @ (spread + prior) @ inverse_curvature, effective_deals


def _established(group: Ints, deals: Floats, effective_deals: Floats) -> Ints:
    """Return the bots of the group whose mean strength stands for the field.

    A bot with a vague rating would blur that mean, and every margin from it. So a bot needs ESTABLISHED_DEALS deals,
    and a quarter of the median effective deals among such bots. A test that leaves fewer than two bots is dropped.
    """
    enough_deals = group[deals[group] >= ESTABLISHED_DEALS]
    if len(enough_deals) < 2:
        return group
    precise = enough_deals[effective_deals[enough_deals] >= np.median(effective_deals[enough_deals]) / 4]
    return precise if len(precise) >= 2 else enough_deals
