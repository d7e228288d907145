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
    """Add one finished game to the counters in `by_seat`. A seat that has no counter is left out."""
    scores, actions = game.outcome().scores, Counter[tuple[int | None, str]]()
    for event in game.events:
        if event.kind == "play":
            actions[event.seat, _SET_KEYS[len(event.cards)]] += 1
        elif event.kind == "snatch":
            actions[event.seat, "snatches"] += 1
            actions[event.victim, "snatched"] += 1
    for (seat, action), times in actions.items():
        if seat is not None and seat in by_seat:
            by_seat[seat][action] += times
    for seat, counts in by_seat.items():
        counts["games"] += 1
        counts["went out"] += not game.hands[seat]
        counts[f"score {scores[seat] // _SCORE_STEP * _SCORE_STEP}"] += 1


@dataclass(frozen=True)
class Style:
    """A summary of how a bot plays, made from the counts of `count_styles`."""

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
            scores=[(f"{low} to {low + _SCORE_STEP - 1}", counts.get(f"score {low}", 0)) for low in steps],
        )
