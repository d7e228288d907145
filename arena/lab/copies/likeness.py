"""Telling from their choices which bots play alike. benchmarks/copies measures how well the thresholds do.

Agreement alone says little, since simple bots from one template agree honestly in up to 99% of positions. What they
share, though, many others choose too. So a pair stands out only if it also shares many choices that are rare in the
field, or if it hardly differs at all.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from arena.lab.copies.choices import NO_CHOICE

FEWEST_POSITIONS = 100
"""Two bots are compared only if both have made a move in this many."""
SAME = 0.995
ALIKE = 0.88
ALIKE_A_HOUSE_BOT = 0.8
"""Rarity is not asked for here, or a house bot's copies would hide behind each other."""
RARE = 0.1
"""A choice is rare if at most this share of the other teams and built-in bots make it, and it is not inherited."""
DESCENDS = 0.75
"""A bot that agrees this often with a starter has inherited the choices that it shares with that."""
RARE_POSITIONS = 0.1
"""Bots that are ALIKE stand out if they make the same rare choice in this share of the positions."""
_EXAMPLES = 3


@dataclass(frozen=True)
class Likeness:
    positions: int
    """How many both have made a move in."""
    agreement: float
    usual_agreement: float
    """The median of how often the other teams' bots agree with the first bot."""
    highest_other_agreement: float
    rare_choices: int
    rarest: list[tuple[int, float]]
    """A few positions in which both choose alike, each with the share of the other teams that do so too."""

    def stands_out(self, *, of_a_house_bot: bool) -> bool:
        if of_a_house_bot:
            return self.agreement >= ALIKE_A_HOUSE_BOT
        shares_rare_choices = self.rare_choices >= RARE_POSITIONS * self.positions
        return self.agreement >= SAME or (self.agreement >= ALIKE and shares_rare_choices)


class ChoiceTable:
    """Each bot's action in each position, and its team. A team has one voice, however many versions it has here."""

    def __init__(self, choices: Sequence[bytes], teams: Sequence[Hashable], starters: Sequence[int] = ()) -> None:
        self.starters = starters
        """The rows that are starters."""
        self.actions = np.stack([np.frombuffer(packed, "<i2") for packed in choices])
        self.chosen = self.actions != NO_CHOICE
        numbers = {team: number for number, team in enumerate(dict.fromkeys(teams))}
        self.teams = np.array([numbers[team] for team in teams])
        self.voices = (1 / np.bincount(self.teams)[self.teams]).astype(np.float32)


class Comparison:
    """One bot of the table beside all the others, which are known by their rows."""

    def __init__(self, table: ChoiceTable, row: int) -> None:
        self._table, self._row = table, row
        self._same = (table.actions == table.actions[row]) & table.chosen[row]
        self._positions = np.count_nonzero(table.chosen & table.chosen[row], axis=1)
        self._comparable = self._positions >= FEWEST_POSITIONS
        self.agreements = self._comparable * np.count_nonzero(self._same, axis=1) / np.maximum(self._positions, 1)

    @cached_property
    def _votes(self) -> NDArray[np.float32]:
        """By position, the voices of all who make this bot's choice. It is summed once, and not for each pair."""
        return np.asarray((self._table.voices * self._comparable) @ self._same)

    def likeness(self, other: int) -> Likeness:
        table = self._table
        ancestors = [row for row in table.starters if self.agreements[row] >= DESCENDS]
        shared = np.flatnonzero(self._same[other] & ~self._same[ancestors].any(axis=0))
        of_the_pair = (table.teams == table.teams[self._row]) | (table.teams == table.teams[other])
        rest, left_out = self._comparable & ~of_the_pair, self._comparable & of_the_pair
        votes = self._votes - table.voices[left_out] @ self._same[left_out]
        shares = np.round(np.maximum(votes[shared], 0) / max(table.voices[rest].sum(), 1), 4)
        others = self.agreements[rest] if rest.any() else np.zeros(1)
        return Likeness(
            positions=int(self._positions[other]),
            agreement=round(float(self.agreements[other]), 3),
            usual_agreement=round(float(np.median(others)), 3),
            highest_other_agreement=round(float(others.max()), 3),
            rare_choices=int(np.count_nonzero(shares <= RARE)),
            rarest=[(int(shared[at]), round(float(shares[at]), 3)) for at in shares.argsort(stable=True)[:_EXAMPLES]],
        )


def pack_choices(choices: Sequence[int]) -> bytes:
    return np.array(choices, "<i2").tobytes()


def has_enough_choices(packed: bytes) -> bool:
    return bool(np.count_nonzero(np.frombuffer(packed, "<i2") != NO_CHOICE) >= FEWEST_POSITIONS)
