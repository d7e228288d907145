"""What the champion thinks of games."""

from apiflask import Schema
from apiflask.fields import Float, Integer, List, Nested, String

from arena_dashboard.api.schemas.common import InPool, PoolQuery, about


class ReviewedMove(Schema):
    move = Integer(metadata=about("From 0."))
    seat = Integer()
    phase = String()
    played = String()
    best = String()
    chance = Float(metadata=about("The seat's chance of winning with the best move, by what it knew."))
    loss = Float(metadata=about("By how much the move played lowered that chance."))
    mark = String(allow_none=True, metadata=about("mistake or blunder."))
    habit = String(allow_none=True, metadata=about("A code for the kind of mistake."))
    description = String(allow_none=True, metadata=about("That habit in words."))


class Balance(Schema):
    score = Float(metadata=about("The share of wins. It is 0.5 - loss + gifts + luck + rest."))
    loss = Float(metadata=about("What its own moves lost in a game."))
    gifts = Float(metadata=about("What its opponents' moves lost to it in a game."))
    luck = Float(metadata=about("What the deal and the cards from the deck were worth to it."))
    rest = Float(metadata=about("What the review cannot explain."))


class GameReview(Schema):
    moves = List(Nested(ReviewedMove), metadata=about("Without those of the stand-in."))
    seats = List(Nested(Balance, allow_none=True), metadata=about("Null for a seat that made no move."))


class Mistake(ReviewedMove):
    table = Integer()
    deal = Integer()
    rotation = Integer()


class PhaseLoss(Schema):
    phase = String()
    decisions = Integer()
    loss = Float(metadata=about("In a game."))


class HabitLoss(Schema):
    habit = String()
    description = String()
    times = Integer()
    loss = Float(metadata=about("In a game."))
    worst = Nested(Mistake)


class ReviewReport(Balance):
    games = Integer()
    forfeits = Integer()
    decisions = Integer()
    loss_error = Float(allow_none=True, metadata=about("Half the width of the loss's 95% interval."))
    net_loss = Float(metadata=about("The loss less the gifts."))
    phases = List(Nested(PhaseLoss))
    habits = List(Nested(HabitLoss), metadata=about("The costliest comes first."))
    mistakes = List(Nested(Mistake), metadata=about("The worst comes first."))


class BotReviewQuery(PoolQuery):
    version = Integer(load_default=None, metadata=about("Default: the active one."))


class BotReview(InPool):
    bot = String()
    version = Integer()
    state = String(metadata=about("none, waiting, done or error."))
    report = Nested(ReviewReport, allow_none=True, metadata=about("While a new one waits, the one before."))
    reviewed_at = Float(allow_none=True, metadata=about("In seconds since the epoch."))
