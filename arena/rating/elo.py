"""The Bradley-Terry fit, with sandwich intervals clustered by deal."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from itertools import pairwise
from math import log, sqrt
from statistics import NormalDist
from typing import Any, Generic

import numpy as np

from arena.rating.standing import ANCHOR, ANCHOR_ELO, Z95, Rating, Results, Standing
from arena.rating.sums import Floats, Ints, Key, Sums
from arena.rating.tally import Tally

ELO_PER_LOGIT = 400 / log(10)
PRIOR_ELO = 1000
ESTABLISHED_DEALS = 30

_PRIOR_PRECISION = (ELO_PER_LOGIT / PRIOR_ELO) ** 2
# The observed spread of a few deals can be zero, so this many deals' worth of the model's own is added.
_CUSHION_DEALS = 3


class _Model:
    """The likelihood and its derivatives, by table and pair."""

    def __init__(self, sums: Sums[Any]) -> None:
        self.sums, pairs = sums, sums.pairs
        self.signs = np.eye(sums.seats)[pairs[:, 0]] - np.eye(sums.seats)[pairs[:, 1]]
        self.wins = sums["points"] / 2
        self._cells = (sums.bots[:, :, None] * sums.size + sums.bots[:, None, :]).ravel()
        # Turns what holds for a pair and a pair into what holds for a bot and a bot, in one product.
        self._onto_bots = np.kron(self.signs, self.signs)

    def chances(self, strengths: Floats) -> Floats:
        return np.asarray((1 + np.tanh(strengths[self.sums.bots] @ self.signs.T / 2)) / 2)

    def log_likelihood(self, strengths: Floats) -> float:
        leads = strengths[self.sums.bots] @ self.signs.T
        softplus = np.maximum(leads, 0) + np.log1p(np.exp(-np.abs(leads)))  # Several times faster than logaddexp.
        return float(np.sum(self.wins * leads - self.sums.games[:, None] * softplus))

    def gradient(self, strengths: Floats) -> Floats:
        return self.sums.by_bot((self.wins - self.sums.games[:, None] * self.chances(strengths)) @ self.signs)

    def information(self, strengths: Floats, weights: Floats | float = 1.0) -> Floats:
        """The Fisher information if every pair of every game were independent, with tables weighted."""
        chances = self.chances(strengths)
        variances = (self.sums.games * weights)[:, None] * chances * (1 - chances)
        return self._by_bot_and_bot(variances @ self._onto_bots[:: len(self.signs) + 1])

    def spread(self, strengths: Floats) -> Floats:
        """The sum over deals of the outer product of each deal's gradient."""
        expected = (self.sums.games_per_deal[:, None] * self.chances(strengths)) @ self.signs
        # The sum of (won - expected) times its transpose, multiplied out so that it needs only the stored sums.
        mixed = expected[:, :, None] * (self.wins @ self.signs - self.sums.deals[:, None] * expected / 2)[:, None, :]
        both = self._by_bot_and_bot(mixed)
        return self._by_bot_and_bot(self.sums["products"] / 4 @ self._onto_bots) - both - both.T

    def _by_bot_and_bot(self, by_table: Floats) -> Floats:
        size = self.sums.size
        return np.bincount(self._cells, by_table.ravel(), size**2).reshape(size, size).astype(float)


class Fit(Generic[Key]):
    """The ratings that explain the results best. The bot `anchor` gets 1500, or if it has not played, the mean does."""

    def __init__(self, sums: Sums[Key], anchor: Key | None) -> None:
        model = _Model(sums)
        self._index: dict[Key, int] = {key: number for number, key in enumerate(sums.keys)}
        self._strengths = _most_likely(model)
        self._covariance, telling_deals = _covariance(model, self._strengths)
        self._group_of: dict[Key, int] = {}
        self._ratings: dict[Key, Rating] = {}
        deals, statistics = sums.by_bot(sums.deals[:, None]), sums.statistics()
        anchored = -1 if anchor is None else self._index.get(anchor, -1)
        for number, group in enumerate(sorted(sums.groups(), key=lambda group: anchored not in group)):
            origin = self._strengths[anchored] if anchored in group else self._strengths[group].mean()
            elos = ANCHOR_ELO + ELO_PER_LOGIT * (self._strengths[group] - origin)
            margins = self._margins(group, _established(group, deals, telling_deals))
            for bot, elo, margin in zip(group.tolist(), elos.tolist(), margins.tolist(), strict=True):
                self._group_of[sums.keys[bot]] = number
                self._ratings[sums.keys[bot]] = Rating(
                    elo=round(elo, 1),
                    low=round(elo - margin, 1),
                    high=round(elo + margin, 1),
                    comparable=number == 0,
                    above_next=None,
                    **statistics[bot],
                )

    def ratings(self, listed: Collection[Key] | None = None) -> dict[Key, Rating]:
        """Return every bot's rating, best first, with the bots that are not comparable last.

        `above_next` weighs each `listed` bot against the next listed one. By default all are listed.
        """
        order = sorted(self._ratings, key=self._sort_key)
        neighbours = pairwise(bot for bot in order if listed is None or bot in listed)
        chances = {bot: self.chance_above(bot, below) for bot, below in neighbours}
        return {bot: replace(self._ratings[bot], above_next=chances.get(bot)) for bot in order}

    def chance_above(self, bot: Key, other: Key) -> float | None:
        """From the variance of their difference. None if no chain of games connects them."""
        if self._group_of[bot] != self._group_of[other]:
            return None
        a, b, covariance = self._index[bot], self._index[other], self._covariance
        variance = covariance[a, a] + covariance[b, b] - 2 * covariance[a, b]
        return round(NormalDist().cdf((self._strengths[a] - self._strengths[b]) / sqrt(max(variance, 1e-12))), 3)

    def _sort_key(self, bot: Key) -> tuple[int, float, float, float, str]:
        rating = self._ratings[bot]
        return self._group_of[bot], -rating.elo, rating.fault_rate, -(rating.mean_score or 0), str(bot)

    def _margins(self, group: Ints, established: Ints) -> Floats:
        """Of each bot's lead over the mean of the established bots."""
        with_mean = self._covariance[:, established].mean(axis=1)
        variances = np.diag(self._covariance)[group] - 2 * with_mean[group] + with_mean[established].mean()
        return np.asarray(Z95 * ELO_PER_LOGIT * np.sqrt(np.maximum(variances, 0)))


def fit(tallies: Iterable[Tally], anchor: str | None = ANCHOR) -> list[Standing]:
    """Standings from tallies of one table size."""
    tallies = list(tallies)
    return standings_of(Sums.of(tallies), anchor) if tallies else []


def standings_of(sums: Sums[str], anchor: str | None = ANCHOR) -> list[Standing]:
    """Fit bots that are known by name, and return their standings, best first."""
    return [Standing(bot=name, **vars(rating)) for name, rating in Fit(sums, anchor).ratings().items()]


def results_of(sums: Sums[str] | None) -> Results:
    return Results(standings_of(sums), sums.head_to_head()) if sums else Results([], {})


def _most_likely(model: _Model) -> Floats:
    """Newton's method, halving any step that overshoots."""

    def posterior(strengths: Floats) -> float:
        return model.log_likelihood(strengths) - _PRIOR_PRECISION * float(strengths @ strengths) / 2

    strengths = np.zeros(model.sums.size)
    for _ in range(100):
        curvature = model.information(strengths) + _PRIOR_PRECISION * np.eye(len(strengths))
        step = np.linalg.solve(curvature, model.gradient(strengths) - _PRIOR_PRECISION * strengths)
        # Over so short a step the curvature hardly changes, so it cannot overshoot.
        while np.abs(step).max() > 0.1 and posterior(strengths + step) < posterior(strengths):
            step /= 2
        strengths = strengths + step
        if np.abs(step).max() < 1e-4:  # What is left is about its square.
            break
    return strengths


def _covariance(model: _Model, strengths: Floats) -> tuple[Floats, Floats]:
    """Of the strengths; and by bot, how many deals between equals would tell as much as its own.

    A bot that always wins has few such deals, however long it plays.
    """
    sums, prior = model.sums, _PRIOR_PRECISION * np.eye(len(strengths))
    information = model.information(strengths)
    even_deal = sums.by_bot(sums.games[:, None]) / sums.by_bot(sums.deals[:, None]) * (sums.seats - 1) / 4
    telling_deals = np.diag(information) / even_deal
    cushion = _CUSHION_DEALS / np.maximum(telling_deals[sums.bots].min(axis=1), _CUSHION_DEALS)
    # The pairs of one game are correlated: among equals, a rank varies (seats + 1) / 3 times as much.
    spread = model.spread(strengths) + model.information(strengths, cushion * (sums.seats + 1) / 3)
    influence = np.linalg.inv(information + prior)
    return influence @ (spread + prior) @ influence, telling_deals


def _established(group: Ints, deals: Floats, telling_deals: Floats) -> Ints:
    """A bot whose own rating is vague would blur the mean, and with it every interval."""
    seasoned = group[deals[group] >= ESTABLISHED_DEALS]
    if len(seasoned) < 2:
        return group
    well_known = seasoned[telling_deals[seasoned] >= np.median(telling_deals[seasoned]) / 4]
    return well_known if len(well_known) >= 2 else seasoned
