"""The marks: a row for every contestant, with their team's result in each milestone."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy.orm import Session

from arena.competition.pool import DEFAULT_CONTEST
from arena.reasons import Code, Reason
from arena.service.paging import Page
from arena.service.permissions import Actor, Right, access_to, require_account
from arena.service.spreadsheets import as_csv, as_xlsx
from arena.service.teams import membership
from arena.service.teams.roster import Roster
from arena.service.tournaments.milestones.changed_marks import milestones_of
from arena.service.tournaments.milestones.marking import Facts, Marking
from arena.service.tournaments.own_faults import with_its_fault
from arena.service.tournaments.team_results import TeamResult, TeamResults
from arena.store.database import Store
from arena.store.models import TournamentRow
from arena.store.names import with_names


@dataclass(frozen=True)
class Milestone:
    id: int
    name: str
    deadline: float
    pass_mark: float


@dataclass(frozen=True)
class MemberMarks:
    account: str
    name: str
    team: str
    joined_at: float
    """When they became a member. For a milestone that was due before then, they have their first team's result."""
    results: list[TeamResult]
    """For each milestone, the result of the team that they were in at its deadline."""


@dataclass(frozen=True)
class Marks:
    milestones: list[Milestone]
    members: list[MemberMarks]
    more: bool = False
    """Whether another page of members follows."""

    def as_csv(self) -> str:
        return as_csv(*self._table())

    def as_xlsx(self) -> bytes:
        return as_xlsx("Marks", *self._table())

    def _table(self) -> tuple[list[str], list[list[object]]]:
        """Each milestone has a column with its status, and beside it the share of wins and the reason."""
        headings = ["account", "name", "team"]
        times_used = Counter([*headings, *(milestone.name for milestone in self.milestones)])
        for milestone in self.milestones:
            title = milestone.name if times_used[milestone.name] == 1 else f"{milestone.name} (No. {milestone.id})"
            headings += [title, f"{title}: share", f"{title}: reason"]
        rows: list[list[object]] = [[member.account, member.name, member.team] for member in self.members]
        for row, member in zip(rows, self.members, strict=True):
            for milestone, result in zip(self.milestones, member.results, strict=True):
                latecomer = "became a member after the deadline: " if member.joined_at > milestone.deadline else ""
                other_team = "" if result.team == member.team else f"with the team {result.team}: "
                row += [result.status, result.share, f"{latecomer}{other_team}{result.reason}"]
        return headings, rows


def marks(store: Store, actor: Actor, contest: str = DEFAULT_CONTEST, page: Page | None = None) -> Marks:
    """Return the marks of one page of the contestants, or of all."""
    with store.read() as session:
        contest_id = access_to(session, actor, contest, Right.RUN_CONTEST).contest.id
        rows, roster = milestones_of(session, contest_id), Roster.read(session, contest_id)
        everyone = [
            each for each in membership.all_members(session, contest_id) if each.account_id in roster.contestants
        ]
        members, more = page.of(everyone) if page else (everyone, False)
        roster = roster.only([member.account_id for member in members])
        results = [_results(session, row, roster) for row in rows]
        return Marks(
            milestones=_milestones(session, rows),
            members=[
                MemberMarks(
                    account=member.account.name,
                    name=member.real_name,
                    team=member.team.name,
                    joined_at=roster.stays[member.account_id][0].since,
                    results=[each.by_team[each.team_of_account[member.account_id]] for each in results],
                )
                for member in members
            ],
            more=more,
        )


def own_marks(store: Store, actor: Actor, contest: str = DEFAULT_CONTEST) -> list[tuple[Milestone, TeamResult]]:
    """Return the actor's own result in each milestone. One that only staff may see is pending."""
    account = require_account(actor)
    with store.read() as session:
        access, found = access_to(session, actor, contest), []
        contest_id = access.contest.id
        rows, roster = milestones_of(session, contest_id), Roster.read(session, contest_id, account.id)
        for row, milestone in zip(rows, _milestones(session, rows), strict=True):
            results = _results(session, row, roster)
            if result := results.of_account(account.id):
                if row.audience == "staff":
                    result = TeamResult(result.team, "pending", Reason(Code.NOT_RELEASED), result.extended_until)
                elif result.forfeits and access.may(Right.READ_BOT, team_id := results.team_of_account[account.id]):
                    result = with_its_fault(session, row, team_id, result)
                found.append((milestone, result))
        return found


def _results(session: Session, row: TournamentRow, roster: Roster) -> TeamResults:
    return Marking(session, row, Facts.read(session, row, roster), only_its_members=True).results()


def _milestones(session: Session, rows: Sequence[TournamentRow]) -> list[Milestone]:
    titles = with_names(session, [row.title for row in rows])
    return [
        Milestone(id=row.id, name=str(title), deadline=row.deadline, pass_mark=row.terms.pass_mark or 0)
        for row, title in zip(rows, titles, strict=True)
    ]
