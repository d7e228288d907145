"""How a bot plays, as counts that can be added up."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from arena.game.cards import COPIES, JOKERS
from arena.game.outcome import SeatSummary
from arena.messages import Message

_LARGEST_SET = 6
_SCORE_STEP = 5
_SET_KEYS = [f"set {min(size, _LARGEST_SET)}" for size in range(1, COPIES + JOKERS + 1)]


def count_style(seat: SeatSummary, counts: Counter[str]) -> None:
    """Add what one seat did in a finished game to `counts`."""
    counts["games"] += 1
    counts["went out"] += not seat.held
    counts[f"score {seat.score // _SCORE_STEP * _SCORE_STEP}"] += 1
    counts["snatches"] += seat.snatches
    counts["snatched"] += seat.snatched
    for key, sets in zip(_SET_KEYS, seat.sets_by_size, strict=True):
        if sets:
            counts[key] += sets


@dataclass(frozen=True)
class Style:
    """A summary of how a bot plays, made from the counts of `count_style`."""

    games: int
    snatches: float
    """The mean number of sets that it snatches in a game."""
    snatched: float
    """The mean number of its own sets that are snatched in a game."""
    goes_out: float
    """The share of its games in which it empties its hand."""
    set_sizes: list[tuple[str, int]]
    """A histogram of the sizes of the sets that it lays, as labels and counts."""
    scores: list[tuple[str, int]]
    """A histogram of its scores, as labels and counts."""

    @classmethod
    def of(cls, counts: Mapping[str, int]) -> "Style":
        games = counts["games"]

        def per_game(key: str) -> float:
            return round(counts.get(key, 0) / games, 3)

        set_sizes = [
            (f"{size}+" if size == _LARGEST_SET else str(size), counts.get(f"set {size}", 0))
            for size in range(1, _LARGEST_SET + 1)
        ]
        lows = [int(key.removeprefix("score ")) for key in counts if key.startswith("score ")]
        steps = range(min(lows), max(lows) + 1, _SCORE_STEP)
        return cls(
            games=games,
            snatches=per_game("snatches"),
            snatched=per_game("snatched"),
            goes_out=per_game("went out"),
            set_sizes=set_sizes,
            scores=[
                (Message("{low} to {high}", low=low, high=low + _SCORE_STEP - 1), counts.get(f"score {low}", 0))
                for low in steps
            ],
        )
