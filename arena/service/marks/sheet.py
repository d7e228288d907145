"""The marks: a row for every contestant, with their team's result in each milestone."""

from collections import Counter
from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.competition.pool import DEFAULT_CONTEST
from arena.reasons import Code, Reason
from arena.service.paging import Page
from arena.service.permissions import Actor, Right, access_to, require_account
from arena.service.spreadsheets import as_csv, as_xlsx
from arena.service.teams import membership
from arena.service.tournaments.milestones.results import TeamResult, TeamResults
from arena.store.database import Store
from arena.store.models import PoolRow, TournamentRow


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
    """With a `page`, it holds only the members that `Page.cut` needs."""
    with store.read() as session:
        contest_id = access_to(session, actor, contest, Right.RUN_CONTEST).contest.id
        rows = _milestones(session, contest_id)
        members = [
            each for each in membership.all_members(session, contest_id) if membership.role_of(each) == "contestant"
        ]
        only = None
        if page:
            members = members[page.offset : page.offset + page.size + 1]
            only = membership.past_and_present_teams(session, [member.account_id for member in members])
        results = [TeamResults(session, row, only) for row in rows]
        joined_at = membership.times_of_joining(session, contest_id)
        return Marks(
            milestones=list(map(_milestone, rows)),
            members=[
                MemberMarks(
                    account=member.account.name,
                    name=member.real_name,
                    team=member.team.name,
                    joined_at=joined_at[member.account_id],
                    results=[each.by_team[each.team_of_account[member.account_id].id] for each in results],
                )
                for member in members
            ],
        )


def own_marks(store: Store, actor: Actor, contest: str = DEFAULT_CONTEST) -> list[tuple[Milestone, TeamResult]]:
    """Return the actor's own result in each milestone. One that only staff may see is pending."""
    account = require_account(actor)
    with store.read() as session:
        access, found = access_to(session, actor, contest), []
        own_teams = membership.past_and_present_teams(session, [account.id])
        for row in _milestones(session, access.contest.id) if access.member else ():
            results = TeamResults(session, row, only=own_teams)
            if team := results.team_of_account.get(account.id):
                result = results.by_team[team.id]
                if row.audience == "staff":
                    result = TeamResult(team.name, "pending", Reason(Code.NOT_RELEASED), result.extended_until)
                found.append((_milestone(row), result))
        return found


def _milestones(session: Session, contest_id: int) -> list[TournamentRow]:
    """Return those that are not cancelled, in the order of their deadlines."""
    own = (
        select(TournamentRow).join(PoolRow).where(PoolRow.contest_id == contest_id, TournamentRow.state != "cancelled")
    )
    rows = session.scalars(own.where(TournamentRow.stored_terms["format"].as_string() == "milestone"))
    return sorted(rows, key=lambda row: (row.deadline, row.id))


def _milestone(row: TournamentRow) -> Milestone:
    return Milestone(id=row.id, name=row.name, deadline=row.deadline, pass_mark=row.terms.pass_mark or 0)
