"""The answers for reviews. A review is stored as JSON, so there is no report's type to derive them from."""

from pydantic import Field

from arena.service.reviews import latest_games
from arena_dashboard.api.answers import IN_POOL
from arena_dashboard.api.publishing import Answer, described, publish


class ReviewedMove(Answer):
    move: int = Field(description="From 0.")
    seat: int
    phase: str
    played: str
    best: str
    chance: float = Field(
        description="The seat's chance of finishing above a given rival with the best move, by what it knew."
    )
    loss: float = Field(description="By how much the move played lowered that chance.")
    mark: str | None = Field(description="mistake or blunder.")
    habit: str | None = Field(description="A code for the kind of mistake.")
    description: str | None = Field(description="That habit in words.")


class Balance(Answer):
    score: float = Field(description="The share of wins. It is 0.5 - loss + gifts + luck + rest.")
    loss: float = Field(description="What its own moves lost in a game.")
    gifts: float = Field(description="What its opponents' moves lost to it in a game.")
    luck: float = Field(description="What the deal and the cards from the deck were worth to it.")
    rest: float = Field(description="What the review cannot explain.")


class GameReview(Answer):
    moves: list[ReviewedMove] = Field(description="Without those of the stand-in.")
    seats: list[Balance | None] = Field(description="Null for a seat that made no move.")


class Mistake(ReviewedMove):
    table: int
    deal: int
    rotation: int


class PhaseLoss(Answer):
    phase: str
    decisions: int
    loss: float = Field(description="In a game.")


class HabitLoss(Answer):
    habit: str
    description: str
    times: int
    loss: float = Field(description="In a game.")
    worst: Mistake


class ReviewReport(Balance):
    games: int
    forfeits: int
    decisions: int
    loss_error: float | None = Field(description="Half the width of the loss's 95% interval.")
    net_loss: float = Field(description="The loss less the gifts.")
    phases: list[PhaseLoss]
    habits: list[HabitLoss] = Field(description="The costliest comes first.")
    mistakes: list[Mistake] = Field(description="The worst comes first.")


BotReview = publish(
    "BotReview",
    latest_games.BotReview,
    "bot version state",
    IN_POOL,
    report=described(ReviewReport | None, "While a new one waits, the one before."),
    reviewed_at="In seconds since the epoch.",
)
