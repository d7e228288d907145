"""The review of one game."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from arena.game.moves import Move
from arena.game.outcome import reward_of
from arena.game.records import Record
from arena.game.replay import replay_positions
from arena.lab.review.habits import DESCRIPTIONS, Habit, habit_of
from arena.native.champion import judge

Mark = Literal["mistake", "blunder"]
MISTAKE, BLUNDER = 0.05, 0.15
"""A move that loses this much gets that mark."""


@dataclass(frozen=True, slots=True)
class ReviewedMove:
    move: int
    """Its index in the record, from 0."""
    seat: int
    phase: str
    played: Move
    best: Move
    chance: float
    """The seat's chance of finishing above a given rival, which at two seats is that of winning, with the best move."""
    loss: float
    """By how much the move played lowered that chance."""
    gifts: Sequence[float]
    """By seat, the part of that loss which went to it."""
    habit: Habit | None
    """The kind of mistake, if the move lost anything."""

    @property
    def mark(self) -> Mark | None:
        if self.loss < MISTAKE:
            return None
        return "mistake" if self.loss < BLUNDER else "blunder"

    def as_json(self) -> dict[str, object]:
        return {
            **{key: getattr(self, key) for key in ("move", "seat", "phase", "mark", "habit")},
            "played": self.played.text,
            "best": self.best.text,
            "chance": round(self.chance, 4),
            "loss": round(self.loss, 4),
            "description": self.habit and DESCRIPTIONS[self.habit],
        }


class Balance(NamedTuple):
    """Why a seat's game ended as it did: score = 0.5 - loss + gifts + luck + rest."""

    score: float
    """Its share of wins against the others. If its game broke off, this is its last chance of winning."""
    loss: float
    gifts: float
    """What the others' moves lost to it."""
    luck: float
    """What the deal and the cards from the deck were worth to it, against other shuffles."""
    rest: float
    """What the review cannot explain."""

    def as_json(self) -> dict[str, float]:
        # Adding 0.0 turns -0.0 into 0.0.
        return {key: round(value, 4) + 0.0 for key, value in self._asdict().items()}


@dataclass(frozen=True)
class GameReview:
    record: Record
    moves: list[ReviewedMove]
    """These include the moves that the stand-in made after a forfeit."""
    luck: list[Sequence[float]]
    """By move and by seat."""
    scores: list[float] | None
    """By seat, its share of wins as the cards lie at the end, or None if the game is unfinished."""

    def own_moves(self, seat: int) -> list[ReviewedMove]:
        """Return the seat's moves up to any forfeit."""
        end = self._end_for(seat)
        return [reviewed for reviewed in self.moves[:end] if reviewed.seat == seat]

    def balance(self, seat: int) -> Balance | None:
        """Return None if the seat has made no move."""
        if not (own := self.own_moves(seat)):
            return None
        if self.scores and seat not in self.record.forfeited:
            score, counted = self.scores[seat], self.moves
        else:
            score, counted = own[-1].chance - own[-1].loss, self.moves[: own[-1].move]
        loss = sum(reviewed.loss for reviewed in own)
        gifts = sum(reviewed.gifts[seat] for reviewed in counted)
        luck = sum(self.luck[reviewed.move][seat] for reviewed in counted)
        return Balance(score=score, loss=loss, gifts=gifts, luck=luck, rest=score - 0.5 + loss - gifts - luck)

    def as_json(self) -> dict[str, object]:
        """Return every move that a bot made itself, and each seat's balance."""
        seats = range(self.record.rules.players)
        own = [reviewed for reviewed in self.moves if reviewed.move < self._end_for(reviewed.seat)]
        return {
            "moves": [reviewed.as_json() for reviewed in own],
            "seats": [balance and balance.as_json() for balance in map(self.balance, seats)],
        }

    def _end_for(self, seat: int) -> int:
        return min((fault.move for fault in self.record.faults if fault.seat == seat), default=len(self.moves))


def review_game(record: Record, *, only_seat: int | None = None) -> GameReview:
    """Judge every move by what its seat knew. Raises IllegalRecordError.

    With `only_seat` it is several times quicker, and has that seat's losses and habits, but no gifts to it and no luck.
    """
    *_, last = replay_positions(record)
    reviewed, judgements = [], judge(record.rules, record.deck, last.moves, only_seat)
    judged = zip(last.moves, judgements, replay_positions(record), strict=False)
    for index, (played, judgement, game) in enumerate(judged):
        # The champion also weighs the margin, so its move may have a chance that is a shade lower.
        loss = min(max(sum(judgement.gifts), 0), judgement.chance)
        reviewed.append(
            ReviewedMove(
                move=index,
                seat=judgement.seat,
                phase=game.phase,
                played=played,
                best=judgement.best,
                chance=judgement.chance,
                loss=loss,
                gifts=judgement.gifts if loss else [0] * record.rules.players,
                habit=habit_of(game, played, judgement.best) if loss else None,
            )
        )
    places = last.outcome().places if last.over else ()
    scores = [(reward_of(place, places) + 1) / 2 for place in places] or None
    return GameReview(record=record, moves=reviewed, luck=[judgement.luck for judgement in judgements], scores=scores)
