"""The Bradley-Terry fit, with sandwich intervals clustered by deal."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import combinations
from math import log

import numpy as np
from numpy.typing import NDArray

from arena.rating.standing import ANCHOR, ANCHOR_ELO, Standing
from arena.rating.tally import Tally, merged

Floats = NDArray[np.float64]

ELO_PER_LOGIT = 400 / log(10)
PRIOR_ELO = 1000
ESTABLISHED_DEALS = 30

_PRIOR_PRECISION = (ELO_PER_LOGIT / PRIOR_ELO) ** 2
_Z95 = 1.959964
# The observed spread of a few deals can be zero, so this many deals' worth of the model's own is added.
_CUSHION_DEALS = 3


class _Tables:
    """Tallies of one table size as arrays, by table and pair."""

    def __init__(self, tallies: Sequence[Tally], index: dict[str, int]) -> None:
        self.size = len(index)
        self.bots = np.array([[index[bot] for bot in tally.bots] for tally in tallies])
        self.seats = self.bots.shape[1]
        pairs = np.array(list(combinations(range(self.seats), 2)))
        self.signs = np.eye(self.seats)[pairs[:, 0]] - np.eye(self.seats)[pairs[:, 1]]
        self.deals = np.array([tally.deals for tally in tallies], float)
        self.games_per_deal = np.array([tally.games_per_deal for tally in tallies], float)
        self.games = self.deals * self.games_per_deal
        self.wins = np.array([tally.points for tally in tallies], float) / 2
        self.products = np.array([tally.products for tally in tallies], float).reshape(-1, len(pairs), len(pairs)) / 4

    def chances(self, strengths: Floats) -> Floats:
        return np.asarray((1 + np.tanh(strengths[self.bots] @ self.signs.T / 2)) / 2)

    def log_likelihood(self, strengths: Floats) -> float:
        leads = strengths[self.bots] @ self.signs.T
        return float(np.sum(self.wins * leads - self.games[:, None] * np.logaddexp(0, leads)))

    def gradient(self, strengths: Floats) -> Floats:
        return self.by_bot((self.wins - self.games[:, None] * self.chances(strengths)) @ self.signs)

    def information(self, strengths: Floats, weights: Floats | float = 1.0) -> Floats:
        """The Fisher information if every pair of every game were independent, with tables weighted."""
        chances = self.chances(strengths)
        variances = (self.games * weights)[:, None] * chances * (1 - chances)
        return self._by_bot_and_bot(variances[:, :, None] * np.eye(len(self.signs)))

    def spread(self, strengths: Floats) -> Floats:
        """The sum over deals of the outer product of each deal's gradient."""
        expected = self.games_per_deal[:, None] * self.chances(strengths)
        mixed = expected[:, :, None] * self.wins[:, None, :]
        squared = self.deals[:, None, None] * expected[:, :, None] * expected[:, None, :]
        return self._by_bot_and_bot(self.products - mixed - mixed.transpose(0, 2, 1) + squared)

    def by_bot(self, by_seat: Floats) -> Floats:
        weights = np.broadcast_to(by_seat, self.bots.shape).ravel()
        return np.bincount(self.bots.ravel(), weights, self.size).astype(float)

    def _by_bot_and_bot(self, by_pairs: Floats) -> Floats:
        cells = self.bots[:, :, None] * self.size + self.bots[:, None, :]
        sums = np.bincount(cells.ravel(), (self.signs.T @ by_pairs @ self.signs).ravel(), self.size**2)
        return sums.reshape(self.size, self.size).astype(float)


def fit(tallies: Iterable[Tally], anchor: str | None = ANCHOR) -> list[Standing]:
    """Standings, best first, from tallies of one table size. `anchor` is 1500, or else the mean is."""
    tallies = merged(tallies)
    if not tallies:
        return []
    names = sorted({bot for tally in tallies for bot in tally.bots})
    tables = _Tables(tallies, {name: number for number, name in enumerate(names)})
    strengths = _most_likely(tables)
    margins = _Z95 * ELO_PER_LOGIT * _standard_errors(tables, strengths)
    origin = strengths[names.index(anchor)] if anchor in names else strengths.mean()
    elos = ANCHOR_ELO + ELO_PER_LOGIT * (strengths - origin)
    games: Counter[str] = Counter()
    forfeits: Counter[str] = Counter()
    for tally in tallies:
        for bot, count in zip(tally.bots, tally.forfeits, strict=True):
            games[bot] += tally.games
            forfeits[bot] += count
    standings = [
        Standing(name, round(elo, 1), round(elo - margin, 1), round(elo + margin, 1), games[name], forfeits[name])
        for name, elo, margin in zip(names, elos.tolist(), margins.tolist(), strict=True)
    ]
    return sorted(standings, key=lambda standing: -standing.elo)


def _most_likely(tables: _Tables) -> Floats:
    """Newton's method, halving any step that overshoots."""

    def posterior(strengths: Floats) -> float:
        return tables.log_likelihood(strengths) - _PRIOR_PRECISION * float(strengths @ strengths) / 2

    strengths = np.zeros(tables.size)
    for _ in range(100):
        curvature = tables.information(strengths) + _PRIOR_PRECISION * np.eye(tables.size)
        step = np.linalg.solve(curvature, tables.gradient(strengths) - _PRIOR_PRECISION * strengths)
        while np.abs(step).max() > 1e-3 and posterior(strengths + step) < posterior(strengths):
            step /= 2
        strengths = strengths + step
        if np.abs(step).max() < 1e-7:
            break
    return strengths


def _standard_errors(tables: _Tables, strengths: Floats) -> Floats:
    """Of each bot's lead over the mean of the established bots."""
    identity = np.eye(tables.size)
    information = tables.information(strengths)
    deals = tables.by_bot(tables.deals[:, None])
    # How many deals between equals would tell as much. A bot that always wins has few, however long it plays.
    even_deal = tables.by_bot(tables.games[:, None]) / deals * (tables.seats - 1) / 4
    telling_deals = np.diag(information) / even_deal
    cushion = _CUSHION_DEALS / np.maximum(telling_deals[tables.bots].min(axis=1), _CUSHION_DEALS)
    # The pairs of one game are correlated: among equals, a rank varies (seats + 1) / 3 times as much.
    spread = tables.spread(strengths) + tables.information(strengths, cushion * (tables.seats + 1) / 3)
    established = deals >= ESTABLISHED_DEALS
    if established.sum() < 2:
        established[:] = True
    leads = identity - established / established.sum()
    influence = leads @ np.linalg.inv(information + _PRIOR_PRECISION * identity)
    variances = np.sum(influence @ (spread + _PRIOR_PRECISION * identity) * influence, axis=1)
    return np.asarray(np.sqrt(np.maximum(variances, 0)))
