"""The seeded knockout: its bracket, its byes, who wins a pairing, and the places that follow.

A bot is known by its seed, and the best seed is 0.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

from arena.messages import Message

Decider = Literal["bye", "disqualification", "wins", "forfeits", "score", "seed"]

TIE_RULE = Message(
    "The bot that wins more games of a pairing goes on. If they are level, it is the one that forfeited fewer, then "
    "the one with the higher total score, and then the better seed."
)


class Showing(NamedTuple):
    """How one bot did in the games of a pairing. A shared place is half a win."""

    wins: float = 0
    forfeits: int = 0
    score: int = 0


@dataclass(frozen=True)
class Pairing:
    seeds: tuple[int, ...]
    """Two bots, the better seed first. A bye has one, and there are none if nobody has come through."""
    table: int | None = None
    """The number of its table, if it is played."""
    decided_by: Decider | None = None
    winner: int | None = None
    wins: tuple[float, ...] = ()

    @classmethod
    def from_json(cls, keys: dict[str, Any]) -> "Pairing":
        return replace(cls(**keys), seeds=tuple(keys["seeds"]), wins=tuple(keys["wins"]))


Bracket = list[list[Pairing]]


def round_count(bots: int) -> int:
    return (bots - 1).bit_length()


def round_title(number: int, rounds: int) -> str:
    """Name the round with this number, from 1."""
    last_rounds = {0: Message("Final"), 1: Message("Semi-finals"), 2: Message("Quarter-finals")}
    return last_rounds.get(rounds - number, Message("Round {number}", number=number))


def first_round(bots: int) -> list[Pairing]:
    """Pair the best with the worst, so that the two best can meet only in the final. Byes go to the best seeds.

    >>> [pairing.seeds for pairing in first_round(6)]
    [(0,), (3, 4), (1,), (2, 5)]
    """
    order = [0]
    while len(order) < bots:
        order = [seed for better in order for seed in (better, 2 * len(order) - 1 - better)]
    return _in_pairs([seed if seed < bots else None for seed in order])


def next_round(decided: Sequence[Pairing]) -> list[Pairing]:
    """Pair the winners of neighbouring pairings. After the final there are none."""
    return _in_pairs([pairing.winner for pairing in decided]) if len(decided) > 1 else []


def decide(pairing: Pairing, showings: Mapping[int, Showing], disqualified: Collection[int]) -> Pairing:
    """Return the pairing with its result, by TIE_RULE. `showings` has each of its seeds."""
    left = [seed for seed in pairing.seeds if seed not in disqualified]
    if len(left) < 2:
        why: Decider = "bye" if len(left) == len(pairing.seeds) else "disqualification"
        return replace(pairing, decided_by=why, winner=left[0] if left else None)
    better, worse = (showings[seed] for seed in left)
    leads: dict[Decider, float] = {
        "wins": better.wins - worse.wins,
        "forfeits": worse.forfeits - better.forfeits,
        "score": better.score - worse.score,
        "seed": 1,
    }
    decider = next(name for name, lead in leads.items() if lead)
    winner = left[0] if leads[decider] > 0 else left[1]
    return replace(pairing, decided_by=decider, winner=winner, wins=(better.wins, worse.wins))


def with_the_final_corrected(bracket: Bracket, disqualified: Collection[int]) -> Bracket:
    """Return the bracket in which the final of a winner that was disqualified later goes to its opponent."""
    if not bracket or len(bracket[-1]) > 1 or (final := bracket[-1][0]).winner not in disqualified:
        return bracket
    return [*bracket[:-1], [decide(replace(final, wins=()), {}, disqualified)]]


def places(bracket: Bracket, disqualified: Collection[int]) -> dict[int, int]:
    """Return the places by seed, once the final is decided. Those that went out in one round share a place.

    A bot that is disqualified has no place, and those behind it move up.
    """
    if not bracket or len(bracket[-1]) > 1 or bracket[-1][0].decided_by is None:
        return {}
    reached = {seed: number for number, pairings in enumerate(bracket) for pair in pairings for seed in pair.seeds}
    if (champion := bracket[-1][0].winner) is not None:
        reached[champion] += 1
    reached = {seed: number for seed, number in reached.items() if seed not in disqualified}
    return {seed: 1 + sum(other > own for other in reached.values()) for seed, own in reached.items()}


def _in_pairs(slots: Sequence[int | None]) -> list[Pairing]:
    pairs = zip(slots[::2], slots[1::2], strict=True)
    return [Pairing(tuple(sorted(seed for seed in pair if seed is not None))) for pair in pairs]
