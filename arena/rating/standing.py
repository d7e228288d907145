"""The results of a fit: ratings, rows of a ranking and head-to-head results, and how to format their numbers."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from arena.messages import Message, joined

Z95 = 1.959964
"""A 95% interval reaches this many standard deviations either way."""
ANCHOR = "greedy"
"""The house bot whose rating is fixed at ANCHOR_ELO."""
ANCHOR_ELO = 1500
ANCHORED = "anchor"
"""The scale of the ratings that a chain of games connects with the anchor."""
SURE = 0.95
"""A first place with a lower chance of being right is too close to call."""
MAX_SETTLING_ROUNDS = 10
SETTLED = 1 - (1 - SURE) / (1 + MAX_SETTLING_ROUNDS)
"""A podium is looked at after the round-robin and after each round, so each look must be this sure."""
PROVISIONAL_MARGIN = 50
"""A rating is marked as provisional if its interval reaches more than this many Elo either way."""


@dataclass(frozen=True)
class Rating:
    """What a fit says about one bot. `low` to `high` is the 95% interval of `elo`; docs/ratings.md defines the rest."""

    elo: float
    low: float
    high: float
    games: int
    forfeits: int
    comparable: bool
    """Whether a chain of games connects it with the top of the ranking."""
    above_next: float | None
    """The chance that it is really stronger than the bot in the next row."""
    win_rate: float
    win_rate_by_seat: tuple[float | None, ...]
    mean_score: float | None
    fault_rate: float
    seconds_per_move: float | None
    chance_best: float | None = field(default=None, kw_only=True)
    """The chance that it is really the strongest. This and the next two are only for listed, comparable bots."""
    best_place: int | None = field(default=None, kw_only=True)
    worst_place: int | None = field(default=None, kw_only=True)
    """Its true place lies from `best_place` to `worst_place`, at least 95% of the time."""

    margin_in_field: float | None = field(default=None, kw_only=True)
    """Half the interval of its lead over the established bots, which leaves out how vague the scale itself is."""

    @property
    def own_margin(self) -> float:
        return (self.high - self.low) / 2 if self.margin_in_field is None else self.margin_in_field

    @property
    def place_range(self) -> str:
        """Its range of places for people, as "2" or "2 to 5"."""
        return " to ".join(str(place) for place in dict.fromkeys([self.best_place, self.worst_place]) if place)

    @property
    def place_key(self) -> tuple[bool, float, float, float]:
        """The lowest key is the best. A tie in Elo goes to the lower fault rate, and then to the higher mean score."""
        return not self.comparable, -self.elo, self.fault_rate, -(self.mean_score or 0)


@dataclass(frozen=True)
class Standing(Rating):
    """One row of a table of results: a rating, and the name of the bot that has it."""

    bot: str
    longest_move: float | None = field(default=None, kw_only=True)
    lowest_clock: float | None = field(default=None, kw_only=True)
    """These two are its `ClockUse`."""


@dataclass(frozen=True)
class Lead:
    """A version's lead in Elo over the bot's last one that is rated in the same pool, with its 95% interval."""

    over_version: int
    elo: float
    low: float
    high: float


class Meetings(NamedTuple):
    """One bot's games with another. A shared place is half a win."""

    games: int
    wins: float


class Results(NamedTuple):
    """The standings, best first, and the head-to-head results by the names of a bot and its opponent."""

    standings: list[Standing]
    meetings: dict[tuple[str, str], Meetings]
    in_doubt: list[list[str]] | None = None
    """If a podium was to be settled, the groups of bots whose order leaves it in doubt."""


def places(best_first: Iterable[Rating]) -> list[int]:
    """Return each rating's place. Those that no tie-break separates share one, as in 1, 1, 3."""
    first_with: dict[object, int] = {}
    return [first_with.setdefault(rating.place_key, place) for place, rating in enumerate(best_first, 1)]


def podium_verdict(places: int, in_doubt: list[list[str]]) -> str:
    """Say in a sentence whether the first `places` are sure, or which bots leave them in doubt."""
    if not in_doubt and places == 1:
        return Message("First place is at least {sure:.1%} sure.", sure=SETTLED)
    if not in_doubt:
        return Message("The first {places} places are at least {sure:.1%} sure.", places=places, sure=SETTLED)
    groups = joined(map(", ".join, in_doubt), Message("{first}; and of {second}"))
    if places == 1:
        return Message(
            "First place is not {sure:.1%} sure, so it is too close to call. In doubt is the order of {groups}.",
            sure=SETTLED,
            groups=groups,
        )
    # The winner may be sure although a later place is not.
    return Message(
        "The first {places} places are not {sure:.1%} sure. The order of {groups} is too close to call.",
        places=places,
        sure=SETTLED,
        groups=groups,
    )


def format_chance(chance: float | None) -> str:
    """Format a probability for people, as ">99%" or "<1%", and never as a certainty. None gives ""."""
    if chance is None:
        return ""
    if 0.99 < chance < SETTLED:  # This is not enough to settle a podium, and must not look as if it were.
        return "99%"
    return ">99%" if chance > 0.99 else "<1%" if chance < 0.01 else f"{chance:.0%}"


def format_longest_move(seconds: float | None) -> str:
    """Format a longest move. A short one is "<100 ms", since the referee cannot tell it from the moves around it."""
    return Message("<100 ms") if seconds is not None and seconds < 0.1 else format_seconds(seconds)


def format_clock_reading(seconds: float | None) -> str:
    return "" if seconds is None else Message("{seconds:,.1f} s", seconds=seconds)


def format_seconds(seconds: float | None) -> str:
    """Format a time in milliseconds, with decimals only below 10 ms. None gives ""."""
    if seconds is None:
        return ""
    if seconds < 0.01:
        return Message("{milliseconds:.2f} ms", milliseconds=1000 * seconds)
    return Message("{milliseconds:,.0f} ms", milliseconds=1000 * seconds)
