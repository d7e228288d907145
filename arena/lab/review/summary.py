"""Adding up the reviews of one bot's games."""

from collections import Counter, defaultdict
from math import sqrt
from typing import Any, NamedTuple

from arena.lab.review.game import Balance, GameReview, ReviewedMove
from arena.lab.review.habits import DESCRIPTIONS, Habit
from arena.rating.standing import Z95


class _Found(NamedTuple):
    game: int
    reviewed: ReviewedMove

    def as_json(self) -> dict[str, object]:
        return {"game": self.game, **self.reviewed.as_json()}


class Summary:
    """It keeps the `limit` worst moves, and its size does not grow with the number of games."""

    def __init__(self, limit: int) -> None:
        self.games = self._forfeits = 0
        self._limit = limit
        self._totals = [0.0] * len(Balance._fields)
        self._squared_loss = 0.0
        self._decisions, self._times = Counter[str](), Counter[Habit]()
        self._loss_by_phase: dict[str, float] = defaultdict(float)
        self._loss_by_habit: dict[Habit, float] = defaultdict(float)
        self._worst_by_habit: dict[Habit, _Found] = {}
        self._worst: list[_Found] = []

    def add(self, number: int, review: GameReview, seat: int) -> None:
        """Count a seat's moves in the game that is known by `number`."""
        self._forfeits += seat in review.record.forfeited
        if (balance := review.balance(seat)) is None:
            return
        self.games += 1
        self._totals = [total + part for total, part in zip(self._totals, balance, strict=True)]
        self._squared_loss += balance.loss**2
        for reviewed in review.own_moves(seat):
            self._decisions[reviewed.phase] += 1
            self._loss_by_phase[reviewed.phase] += reviewed.loss
            if habit := reviewed.habit:
                self._worst.append(found := _Found(number, reviewed))
                self._times[habit] += 1
                self._loss_by_habit[habit] += reviewed.loss
                self._worst_by_habit[habit] = min(self._worst_by_habit.get(habit, found), found, key=_worst_first)
        if len(self._worst) > 2 * self._limit:
            self._worst = self._mistakes()

    def as_json(self) -> dict[str, Any]:
        """Return the report that docs/improving.md describes. There must be a game."""
        mean = Balance._make(total / self.games for total in self._totals)
        variance = max(self._squared_loss / self.games - mean.loss**2, 0)
        error = round(Z95 * sqrt(variance / (self.games - 1)), 4) if self.games > 1 else None
        phases = [
            {"phase": phase, "decisions": self._decisions[phase], "loss": round(loss / self.games, 4)}
            for phase, loss in sorted(self._loss_by_phase.items(), key=lambda pair: -pair[1])
        ]
        habits = [
            {
                "habit": habit,
                "description": DESCRIPTIONS[habit],
                "times": self._times[habit],
                "loss": round(loss / self.games, 4),
                "worst": self._worst_by_habit[habit].as_json(),
            }
            for habit, loss in sorted(self._loss_by_habit.items(), key=lambda pair: -pair[1])
        ]
        return {
            "games": self.games,
            "forfeits": self._forfeits,
            "decisions": self._decisions.total(),
            **mean.as_json(),
            "loss_error": error,
            "net_loss": round(mean.loss - mean.gifts, 4) + 0.0,
            "phases": phases,
            "habits": habits,
            "mistakes": [found.as_json() for found in self._mistakes()],
        }

    def _mistakes(self) -> list[_Found]:
        return sorted(self._worst, key=_worst_first)[: self._limit]


def _worst_first(found: _Found) -> tuple[float, int, int]:
    return -found.reviewed.loss, found.game, found.reviewed.move
