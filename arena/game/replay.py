"""Replaying a record to see whether it is true."""

from dataclasses import dataclass

from arena.game.cards import NotationError
from arena.game.engine import Game, IllegalMoveError
from arena.game.moves import Move
from arena.game.outcome import Outcome
from arena.game.records import Record


@dataclass(frozen=True)
class Finished:
    scores: tuple[int, ...]
    places: tuple[int, ...]
    status = "finished"

    def __str__(self) -> str:
        return f"finished with scores {list(self.scores)}"


@dataclass(frozen=True)
class Unfinished:
    to_move: int
    legal: list[str]
    status = "unfinished"

    def __str__(self) -> str:
        return f"the game is unfinished, with seat {self.to_move} to move"


@dataclass(frozen=True)
class Illegal:
    move: int
    reason: str
    status = "illegal"

    def __str__(self) -> str:
        return f"at move {self.move}, {self.reason}"


@dataclass(frozen=True)
class Mismatch:
    reason: str
    status = "mismatch"

    def __str__(self) -> str:
        return self.reason


Verdict = Finished | Unfinished | Illegal | Mismatch


def replay(record: Record) -> Verdict:
    game = Game(record.rules, record.deck)
    for index, text in enumerate(record.moves):
        try:
            game.apply(Move.parse(text))
        except (NotationError, IllegalMoveError) as error:
            return Illegal(index, str(error))
    if not game.over:
        return Unfinished(game.to_move, sorted(map(str, game.legal_moves())))
    outcome = game.outcome(record.forfeited)
    for key, claimed, true in zip(Outcome._fields, (record.scores, record.places), outcome, strict=True):
        if claimed is not None and claimed != true:
            return Mismatch(f"the record's {key} are {list(claimed[:9])}, but the moves give {list(true)}")
    return Finished(*outcome)
