"""Which entries of a tournament or a ranking play like another bot, with the evidence. Asking starts the comparison."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from sqlalchemy import select
from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Session

from arena.competition.pool import DEFAULT_CONTEST, Pool
from arena.lab.copies.likeness import has_enough_choices
from arena.lab.copies.positions import Positions
from arena.service import pools
from arena.service.copies.job import FAILED_A_WHILE_AGO, positions_for, request_choices
from arena.service.copies.pairs import Alike, PairSearch
from arena.service.copies.subjects import Subject, built_in_subjects, uploaded_subjects
from arena.service.games.quarantine import quarantined_ids
from arena.service.jobs import leases
from arena.service.permissions import Access, Actor, Right, access_to
from arena.service.tournaments.participants import participants_by_number
from arena.service.tournaments.progress import open_tournament
from arena.store.database import Store
from arena.store.models import BotRow, ChoicesRow, JobRow, PoolRow, RatingRow, VersionRow

BEST_OF_A_RANKING = 10


@dataclass(frozen=True)
class Likenesses:
    """Hints for a person to look at, and no proof."""

    alike: list[Alike] = field(default_factory=list)
    unchanged_starters: list[str] = field(default_factory=list)
    not_compared: list[str] = field(default_factory=list)
    """The entries that are remote, have no files, or made too few moves, and any house bot that failed."""
    finished: bool = True

    @cached_property
    def pointed_out(self) -> set[str]:
        """The names of the pairs' bots that are in this contest."""
        return {bot for pair in self.alike for bot in pair.bots[: 2 if pair.kind == "entry" else 1]}

    def sentences(self) -> list[str]:
        return [
            *(pair.sentence() for pair in self.alike),
            *(f"{bot} is an unchanged starter." for bot in self.unchanged_starters),
            *(f"How {bot} plays could not be compared." for bot in self.not_compared),
            *([] if self.finished else ["The workers are still comparing how the entries play. Ask again later."]),
        ]


def likenesses_in_tournament(store: Store, actor: Actor, tournament_id: int) -> Likenesses:
    with store.read() as session:
        row, access = open_tournament(session, actor, tournament_id, Right.RUN_CONTEST)
        entries = [each.version for each in participants_by_number(session, row.id)]
        compared = _Entries(session, access, row.pool, entries)
    return compared.likenesses(store)


def likenesses_in_ranking(store: Store, actor: Actor, pool: Pool, contest: str = DEFAULT_CONTEST) -> Likenesses:
    """Compare the contestants' bots that have the best ranks."""
    with store.read() as session:
        access = access_to(session, actor, contest, Right.RUN_CONTEST)
        if (row := pools.find(session, pool, access.contest.id)) is None:
            return Likenesses()
        ranked = select(VersionRow).join(RatingRow).where(RatingRow.pool_id == row.id, RatingRow.rank.is_not(None))
        of_contestants = ranked.join(BotRow).where(BotRow.owner_id.is_not(None), BotRow.kind == "contestant")
        best = session.scalars(of_contestants.order_by(RatingRow.rank).limit(BEST_OF_A_RANKING)).all()
        compared = _Entries(session, access, row, best)
    return compared.likenesses(store)


class _Entries:
    """The contestants' bots among these versions, and all that they are compared with."""

    def __init__(self, session: Session, access: Access, pool: PoolRow, versions: Sequence[VersionRow]) -> None:
        self._pool = pool
        entered = [row for row in versions if row.bot.owner_id and row.bot.kind == "contestant"]
        self._entries = {entry.key: entry for entry in (Subject.of(row, access.contest.slug) for row in entered)}
        others = built_in_subjects(session, entered) + uploaded_subjects(session, access, pool.pool.rules)
        self._subjects = self._entries | {subject.key: subject for subject in others}
        self._quarantined = quarantined_ids(session)

    def likenesses(self, store: Store) -> Likenesses:
        if not self._entries:
            return Likenesses()
        try:
            positions = positions_for(store, self._pool.pool.rules)
            choices, waiting = self._choices(store, positions)
        except OperationalError:  # The marks must still show while the disk is full, and no job can be stored.
            return Likenesses(finished=False)
        known = [subject for key, subject in self._subjects.items() if key in choices]
        search = PairSearch(known, choices, positions, self._entries) if choices.keys() & self._entries.keys() else None
        house_bots = {key for key, subject in self._subjects.items() if subject.kind == "house"}
        missing = (self._entries.keys() | house_bots) - choices.keys() - waiting
        return Likenesses(
            alike=sorted(search.pairs(), key=lambda pair: (-pair.agreement, pair.bots)) if search else [],
            unchanged_starters=search.starters() if search else [],
            not_compared=sorted(self._subjects[key].name for key in missing),
            finished=not waiting,
        )

    def _choices(self, store: Store, positions: Positions) -> tuple[dict[str, bytes], set[str]]:
        """Return the choices that are fit to compare, and the keys of the subjects that workers will still ask."""
        columns = ChoicesRow.subject, ChoicesRow.actions, leases.UNFINISHED, FAILED_A_WHILE_AGO
        stored = select(*columns).join(JobRow).where(ChoicesRow.positions == positions.checksum)
        with store.read() as session:
            rows = session.execute(stored.where(ChoicesRow.subject.in_(self._subjects))).all()
        asked = {key for key, _, _, due_again in rows if not due_again}
        unasked = [
            subject for key, subject in self._subjects.items() if key not in asked and self._can_be_asked(subject)
        ]
        if unasked:
            with store.write(exclusive=True) as session:
                request_choices(session, positions, self._pool.id, unasked)
        choices = {key: actions for key, actions, _, _ in rows if actions and has_enough_choices(actions)}
        return choices, {key for key, _, unfinished, _ in rows if unfinished} | {subject.key for subject in unasked}

    def _can_be_asked(self, subject: Subject) -> bool:
        """A remote bot's author would learn the positions."""
        version = subject.version
        return version is None or not (version.bot.remote or version.deleted or version.id in self._quarantined)
