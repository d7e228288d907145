"""Scores and places."""

from collections.abc import Collection, Sequence
from typing import NamedTuple


class Outcome(NamedTuple):
    """How a game ended, by seat. Place 1 is best, and a shared place skips the next: 1, 1, 3."""

    scores: tuple[int, ...]
    places: tuple[int, ...]


class SeatSummary(NamedTuple):
    """What one seat has done in a game."""

    score: int
    held: int
    """The number of cards in its hand."""
    snatches: int
    snatched: int
    """How many of its own sets were snatched."""
    sets_by_size: tuple[int, ...]
    """How many sets it has laid of one card, of two, and so on."""


def rank(scores: Sequence[int], hand_sizes: Sequence[int], forfeited: Collection[int] = ()) -> Outcome:
    """Place the seats by higher score, and then by smaller hand. Seats that forfeited share the last place."""
    sort_keys = [
        (0, 0, 0) if seat in forfeited else (1, score, -held)
        for seat, (score, held) in enumerate(zip(scores, hand_sizes, strict=True))
    ]
    return Outcome(tuple(scores), tuple(1 + sum(other > key for other in sort_keys) for key in sort_keys))


def reward_of(place: int, places: Sequence[int]) -> float:
    """Reward a seat as Elo does: the mean over its opponents of +1 for finishing above one and -1 for below."""
    return sum((place < other) - (place > other) for other in places) / (len(places) - 1)
