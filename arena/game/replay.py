"""Replaying a record to see whether it is true."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from arena.errors import InputError
from arena.game.cards import NotationError
from arena.game.engine import Game, IllegalMoveError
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


ReplayResult = Finished | Unfinished | Illegal | Mismatch


def replay(record: Record) -> ReplayResult:
    game = Game(record.rules, record.deck)
    for index, text in enumerate(record.moves):
        try:
            game.apply(text)
        except (NotationError, IllegalMoveError) as error:
            return Illegal(index, str(error))
    if not game.over:
        return Unfinished(game.to_move, sorted(map(str, game.legal_moves())))
    outcome = game.outcome(record.forfeited)
    for key, claimed, true in zip(Outcome._fields, (record.scores, record.places), outcome, strict=True):
        if claimed is not None and claimed != true:
            return Mismatch(f"the record's {key} are {list(claimed[:9])}, but the moves give {list(true)}")
    return Finished(*outcome)


def game_before(record: Record, move: int) -> Game:
    """Raises InputError if the record does not get that far."""
    if move > len(record.moves):
        raise InputError(f"the game has the moves 0 to {len(record.moves) - 1}, and no move {move}")
    game = Game(record.rules, record.deck)
    for index, text in enumerate(record.moves[:move]):
        try:
            game.apply(text)
        except (NotationError, IllegalMoveError) as error:
            raise InputError(f"the record goes wrong at move {index}: {error}") from None
    return game


def as_told_to(record: Record, seats: Collection[int]) -> Record:
    """A true record with what those seats' bots wrote, and without what the others did."""
    game, notes = Game(record.rules, record.deck), {}
    for index, text in enumerate(record.moves[: max(record.notes, default=-1) + 1]):
        if game.to_move in seats and index in record.notes:
            notes[index] = record.notes[index]
        game.apply(text)
    pairs = zip(record.faults, record.public().faults, strict=True)
    return replace(record, notes=notes, faults=tuple(full if full.seat in seats else bare for full, bare in pairs))
