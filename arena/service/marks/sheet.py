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
    points: float


@dataclass(frozen=True)
class MemberMarks:
    account: str
    name: str
    email: str | None
    external_id: str | None
    login_id: str | None
    canvas_id: str | None
    canvas_sis_id: str | None
    team: str
    team_title: str
    joined_at: float
    """When they became a member. For a milestone that was due before then, they have their first team's result."""
    results: list[TeamResult]
    """For each milestone, the result of the team that they were in at its deadline."""

    @property
    def total(self) -> float:
        """The points so far."""
        return round(sum(result.points or 0 for result in self.results), 2)


@dataclass(frozen=True)
class Marks:
    milestones: list[Milestone]
    members: list[MemberMarks]
    unknown_to_moodle: list[str]
    """The accounts on any page that have no ID or address, such as a guest's. If nobody has one, all go by name."""
    more: bool = False
    """Whether another page of members follows."""

    def as_csv(self) -> str:
        return as_csv(*self._table())

    def as_xlsx(self) -> bytes:
        return as_xlsx("Marks", *self._table())

    def titles(self, taken: Sequence[str]) -> list[str]:
        """Return a heading for each milestone. No two are alike, and none is one of those `taken`."""
        times_used = Counter([*taken, *(milestone.name for milestone in self.milestones)])
        return [each.name if times_used[each.name] == 1 else f"{each.name} (No. {each.id})" for each in self.milestones]

    def _table(self) -> tuple[list[str], list[list[object]]]:
        """Each milestone has a column with its status, and beside it the share of wins and the reason."""
        first, last = ["account", "name", "team"], ["total", "external_id", "email"]
        titles = self.titles(first + last)
        headings = [*first, *(title + end for title in titles for end in ("", ": share", ": reason"))]
        rows: list[list[object]] = [[member.account, member.name, member.team_title] for member in self.members]
        for row, member in zip(rows, self.members, strict=True):
            for milestone, result in zip(self.milestones, member.results, strict=True):
                latecomer = "became a member after the deadline: " if member.joined_at > milestone.deadline else ""
                other_team = "" if result.team == member.team else f"with the team {result.team}: "
                row += [result.status, result.share, f"{latecomer}{other_team}{result.reason}"]
            row += [*(result.points for result in member.results), member.total, member.external_id, member.email]
        return [*headings, *(f"{title}: points" for title in titles), *last], rows


def marks(store: Store, actor: Actor, contest: str = DEFAULT_CONTEST, page: Page | None = None) -> Marks:
    """Return the marks of one page of the contestants, or of all."""
    with store.read() as session:
        contest_id = access_to(session, actor, contest, Right.RUN_CONTEST).contest.id
        rows, roster = milestones_of(session, contest_id), Roster.read(session, contest_id)
        everyone = [
            each for each in membership.all_members(session, contest_id) if each.account_id in roster.contestants
        ]
        without_ids = [each.account.name for each in everyone if not (each.external_id or each.email)]
        members, more = page.of(everyone) if page else (everyone, False)
        roster = roster.only([member.account_id for member in members])
        results = [_results(session, row, roster) for row in rows]
        return Marks(
            milestones=_milestones(session, rows),
            members=[
                MemberMarks(
                    account=member.account.name,
                    name=member.real_name,
                    email=member.email,
                    external_id=member.external_id,
                    login_id=member.login_id,
                    canvas_id=member.canvas_id,
                    canvas_sis_id=member.canvas_sis_id,
                    team=member.team.name,
                    team_title=member.team.shown_name,
                    joined_at=roster.stays[member.account_id][0].since,
                    results=[result for each in results if (result := each.of_account(member.account_id))],
                )
                for member in members
            ],
            unknown_to_moodle=without_ids if len(without_ids) < len(everyone) else [],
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
        Milestone(
            id=row.id,
            name=str(title),
            deadline=row.deadline,
            pass_mark=row.terms.pass_mark or 0,
            points=row.terms.points,
        )
        for row, title in zip(rows, titles, strict=True)
    ]
