"""Picking out the pairs that staff are shown, with the evidence for each."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from arena.game.engine import View
from arena.game.moves import ACTIONS
from arena.lab.copies.likeness import ALIKE_A_HOUSE_BOT, SAME, ChoiceTable, Comparison, Likeness
from arena.lab.copies.positions import Positions
from arena.service.copies.subjects import Subject, SubjectKind

PAIRS_OF_AN_ENTRY = 3
"""An entry is shown with only this many of the teams that it is like, and with any house bot or barred one."""
_CLOSEST_LOOKED_AT = 8


@dataclass(frozen=True)
class SharedChoice:
    move: str
    share_of_others: float
    positions: Positions
    index: int

    @property
    def view(self) -> View:
        return self.positions.view(self.index)

    @property
    def position(self) -> str:
        return str(self.view)


@dataclass(frozen=True)
class Alike(Likeness):
    bots: list[str]
    """The entry, and the bot that it plays like. Neither is known to be the original."""
    kind: SubjectKind
    contest: str | None
    version: int | None
    """These three are about the second bot."""
    examples: list[SharedChoice]

    def sentence(self) -> str:
        kinds = {"house": "the house bot ", "barred": "the barred bot "}
        where = f" of the contest {self.contest}" if self.kind == "earlier" else ""
        return (
            f"{self.bots[0]} plays like {kinds.get(self.kind, '')}{self.bots[1]}{where}: the same move in "
            f"{self.agreement:.1%} of {self.positions} positions, where others make it in {self.usual_agreement:.0%}."
        )


class PairSearch:
    """Compares the `entries` with all the `subjects`, whose `choices` are by their keys."""

    def __init__(
        self,
        subjects: Sequence[Subject],
        choices: Mapping[str, bytes],
        positions: Positions,
        entries: Mapping[str, Subject],
    ) -> None:
        self._subjects, self._positions = subjects, positions
        starters = [row for row, subject in enumerate(subjects) if subject.kind == "starter"]
        self._table = ChoiceTable([choices[each.key] for each in subjects], [each.team for each in subjects], starters)
        rows = (row for row, subject in enumerate(subjects) if subject.key in entries)
        self._entry_rows = sorted(rows, key=lambda row: subjects[row].name)
        self._is_a_starter = np.zeros(len(subjects), bool)
        for row in starters:
            self._is_a_starter |= Comparison(self._table, row).agreements >= SAME

    def starters(self) -> list[str]:
        return [self._subjects[row].name for row in self._entry_rows if self._is_a_starter[row]]

    def pairs(self) -> list[Alike]:
        """Return each two bots once, in their most alike versions."""
        found: dict[frozenset[tuple[str | None, str]], Alike] = {}
        for row in (row for row in self._entry_rows if not self._is_a_starter[row]):
            entry = self._subjects[row]
            for pair in self._pairs_of(row):
                bots = frozenset([(entry.contest, entry.name), (pair.contest, pair.bots[1])])
                if bots not in found or pair.agreement > found[bots].agreement:
                    found[bots] = pair
        return list(found.values())

    def _pairs_of(self, row: int) -> Iterator[Alike]:
        entry, comparison = self._subjects[row], Comparison(self._table, row)
        close = np.flatnonzero((comparison.agreements >= ALIKE_A_HOUSE_BOT) & ~self._is_a_starter).tolist()
        rivals_looked_at, rivals_shown = set[object](), 0
        for other_row in sorted(close, key=lambda each: -comparison.agreements[each]):
            other = self._subjects[other_row]
            if other.is_own_work_of(entry):
                continue
            if is_a_rival := other.kind in ("entry", "earlier"):
                is_enough = len(rivals_looked_at) == _CLOSEST_LOOKED_AT or rivals_shown == PAIRS_OF_AN_ENTRY
                if is_enough or other.team in rivals_looked_at:
                    continue
                rivals_looked_at.add(other.team)
            likeness = comparison.likeness(other_row)
            if likeness.stands_out(of_a_house_bot=other.kind == "house"):
                rivals_shown += is_a_rival
                yield self._described(row, other, likeness)

    def _described(self, row: int, other: Subject, likeness: Likeness) -> Alike:
        actions = self._table.actions[row]
        return Alike(
            **vars(likeness),
            bots=[self._subjects[row].name, other.name],
            kind=other.kind,
            contest=other.contest,
            version=other.version.number if other.version else None,
            examples=[
                SharedChoice(ACTIONS[actions[index]].text, share, self._positions, index)
                for index, share in likeness.rarest
            ],
        )
