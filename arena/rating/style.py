"""How a bot plays, as counts that can be added up."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from arena.game.cards import COPIES, JOKERS
from arena.game.engine import Game

_LARGEST_SET = 6
_SCORE_STEP = 5
_SET_KEYS = [f"set {min(size, _LARGEST_SET)}" for size in range(COPIES + JOKERS + 1)]


def count_styles(game: Game, by_seat: Mapping[int, Counter[str]]) -> None:
    """Add one finished game to the counts of these seats."""
    scores, deeds = game.outcome().scores, Counter[tuple[int | None, str]]()
    for event in game.events:
        if event.kind == "play":
            deeds[event.seat, _SET_KEYS[len(event.cards)]] += 1
        elif event.kind == "snatch":
            deeds[event.seat, "snatches"] += 1
            deeds[event.victim, "snatched"] += 1
    for (seat, deed), times in deeds.items():
        if seat is not None and seat in by_seat:
            by_seat[seat][deed] += times
    for seat, counts in by_seat.items():
        counts["games"] += 1
        counts["went out"] += not game.hands[seat]
        counts[f"score {scores[seat] // _SCORE_STEP * _SCORE_STEP}"] += 1


@dataclass(frozen=True)
class Style:
    games: int
    snatches: float
    """For each game, as is `snatched`."""
    snatched: float
    goes_out: float
    set_sizes: list[tuple[str, int]]
    scores: list[tuple[str, int]]

    @classmethod
    def of(cls, counts: Mapping[str, int]) -> "Style":
        games = counts["games"]
        lows = [int(key.removeprefix("score ")) for key in counts if key.startswith("score ")]
        sizes = [
            (f"{size}{'+' * (size == _LARGEST_SET)}", counts.get(f"set {size}", 0))
            for size in range(1, _LARGEST_SET + 1)
        ]
        steps = range(min(lows), max(lows) + 1, _SCORE_STEP)
        scores = [(f"{low} to {low + _SCORE_STEP - 1}", counts.get(f"score {low}", 0)) for low in steps]
        snatches, snatched, goes_out = (
            round(counts.get(key, 0) / games, 3) for key in ("snatches", "snatched", "went out")
        )
        return cls(games, snatches, snatched, goes_out, sizes, scores)
