"""Whose marks an act would change. It is worked out before the act, without writing anything."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.messages import Message
from arena.service.teams.roster import Roster
from arena.service.tournaments.milestones.marking import Facts, Marking
from arena.service.tournaments.team_results import Status, TeamResult
from arena.store.models import PoolRow, TournamentRow


@dataclass(frozen=True)
class ChangedMark:
    account: str
    tournament: int
    before: Status | None
    after: Status | None
    """It is None for no mark, and "pending" where a version has to be played first."""
    share_before: float | None
    share_after: float | None
    points_before: float | None
    points_after: float | None

    def __str__(self) -> str:
        return Message(
            "{account} in milestone {number}: {before} → {after}",
            account=self.account,
            number=self.tournament,
            before=self.before_in_words,
            after=self.after_in_words,
        )

    @property
    def before_in_words(self) -> str:
        return _in_words(self.before, self.share_before, self.points_before)

    @property
    def after_in_words(self) -> str:
        return _in_words(self.after, self.share_after, self.points_after)


def milestones_of(session: Session, contest_id: int) -> list[TournamentRow]:
    """Return the milestones that count for the marks, in the order of their deadlines."""
    own = select(TournamentRow).join(PoolRow).where(PoolRow.contest_id == contest_id, ~TournamentRow.struck)
    own = own.where(TournamentRow.state != "cancelled", TournamentRow.stored_terms["format"].as_string() == "milestone")
    return sorted(session.scalars(own), key=lambda row: (row.deadline, row.id))


def changed_by_facts(session: Session, row: TournamentRow, before: Facts, after: Facts) -> list[ChangedMark]:
    """Compare one milestone's marks under two sets of facts."""
    old, new = _marks(session, row, before), _marks(session, row, after)
    return [
        ChangedMark(account, row.id, was[0], will_be[0], was[1], will_be[1], was[2], will_be[2])
        for account in sorted(old.keys() | new.keys())
        if (was := _mark(old.get(account))) != (will_be := _mark(new.get(account)))
    ]


def changed_by_roster(session: Session, contest_id: int, before: Roster, after: Roster) -> Iterator[ChangedMark]:
    """Compare all of a contest's marks under two rosters. A newcomer who has no result yet is no news."""
    moved = {
        key
        for key in before.contestants.keys() | after.contestants.keys()
        if (key in before.contestants, before.stays.get(key)) != (key in after.contestants, after.stays.get(key))
    }
    for row in milestones_of(session, contest_id) if moved else ():
        facts = Facts.read(session, row, before.only(moved))
        for change in changed_by_facts(session, row, facts, replace(facts, roster=after.only(moved))):
            if (change.before, change.after) not in ((None, "pending"), ("pending", None), (None, "nothing handed in")):
                yield change


def _marks(session: Session, row: TournamentRow, facts: Facts) -> dict[str, TeamResult | None]:
    if facts.struck or row.state == "cancelled":
        return {}
    results = Marking(session, row, facts, only_its_members=True).results()
    return {name: results.of_account(account_id) for account_id, name in facts.roster.contestants.items()}


def _mark(result: TeamResult | None) -> tuple[Status | None, float | None, float | None]:
    if result is None:
        return None, None, None
    return result.status, None if result.status == "pending" else result.share, result.points


def _in_words(status: Status | None, share: float | None, points: float | None) -> str:
    if status is None:
        return Message("no mark")
    if status == "partial":
        return Message("{mark} ({points:g} points)", mark=status, points=points)
    return (
        Message("{mark}", mark=status) if share is None else Message("{mark} ({share:.2%})", mark=status, share=share)
    )
