"""What came of a team in a tournament, and why. A milestone's results are worked out in milestones/marking.py."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from arena.competition.timetable import moment_in
from arena.reasons import Code, Named, Reason, typed_text
from arena.service.teams.roster import Roster
from arena.service.tournaments.participants import participants_by_number
from arena.store.models import BotRow, TournamentRow, VersionRow
from arena.store.names import with_names

Status = Literal[
    "passed", "partial", "failed", "late", "invalid", "disqualified", "nothing handed in", "pending", "played"
]
"""A milestone's result is "pending" until it is final, and "partial" only if staff have given some of its points.

In other formats, a team that has a standing has "played".
"""

_STAFF_DECISIONS = (Code.BARRED, Code.EXCLUDED)


@dataclass(frozen=True)
class TeamResult:
    team: str
    status: Status
    reason: Reason | None = None
    extended_until: float | None = None
    bot: str | None = None
    version: int | None = None
    games: int = 0
    share: float | None = None
    """Its share of wins. `low` to `high` is the 95% interval of that."""
    low: float | None = None
    high: float | None = None
    forfeits: int = 0
    fault: Reason | None = None
    """Why it first forfeited. Only a team's own result says."""
    team_title: str | None = None
    """The name under which the team is shown, if it was given one."""
    points: float | None = None
    """In a milestone, what it is worth, unless it is pending."""


class Override(NamedTuple):
    points: float | None
    """None stands for all that the milestone has."""
    reason: str

    def applied_to(self, result: TeamResult, most: float) -> TeamResult:
        points = most if self.points is None else min(self.points, most)
        status: Status = "passed" if points == most else "partial" if points else "failed"
        reason = Reason(Code.OVERRIDDEN, why=typed_text(self.reason))
        return replace(result, status=status, reason=reason, points=points)


class TeamResults(NamedTuple):
    team_of_account: Mapping[int, int]
    """The id of the team whose result each contestant gets, by account id."""
    by_team: Mapping[int, TeamResult]
    overridden: Mapping[int, TeamResult] = {}
    """The results that staff have given in place of their teams', by account id."""

    def of_account(self, account_id: int) -> TeamResult | None:
        return self.overridden.get(account_id) or self.by_team.get(self.team_of_account.get(account_id, 0))

    def by_name(self) -> list[TeamResult]:
        return sorted(self.by_team.values(), key=lambda result: result.team)


def first_uploads(session: Session, contest_id: int) -> dict[int | None, float]:
    """Return when each team first uploaded a bot that competes, by team id."""
    uploads = select(BotRow.owner_id, func.min(VersionRow.created_at)).join(VersionRow).group_by(BotRow.owner_id)
    return dict(session.execute(uploads.where(BotRow.contest_id == contest_id, BotRow.kind == "contestant")).all())


def without_an_entry(
    team: str, note: Reason | None, first_upload: float | None, deadline: float, zone: str
) -> TeamResult:
    """Return the result of a team for which nothing plays. The `note` says why its first candidate was left out."""
    if note:
        why = note.parameters["why"]
        by_staff = isinstance(why, Reason) and why.code in _STAFF_DECISIONS
        return TeamResult(team, "disqualified" if by_staff else "invalid", note)
    if first_upload is None:
        return TeamResult(team, "nothing handed in", Reason(Code.NOTHING_HANDED_IN))
    if first_upload > deadline:
        return TeamResult(team, "late", Reason(Code.HANDED_IN_LATE, at=moment_in(first_upload, zone)))
    return TeamResult(team, "invalid", Reason(Code.NO_VALID_UPLOAD))


def of_open_tournament(
    session: Session, row: TournamentRow, roster: Roster, team_ids: Iterable[int], with_all_that_play: bool
) -> dict[int, TeamResult]:
    """Say of each of these teams whether it has played, or why not."""
    wanted, results = set(team_ids), dict[int, TeamResult]()
    for bot in sorted(participants_by_number(session, row.id), key=lambda bot: bot.disqualified is not None):
        team = bot.version.bot.owner
        if team and bot.version.bot.kind == "contestant" and (with_all_that_play or team.id in wanted):
            status: Status = "disqualified" if bot.disqualified else "played"
            result = TeamResult(team.name, status, bot.disqualified, bot=bot.name, version=bot.version.number)
            results.setdefault(team.id, result)
    uploads, notes = first_uploads(session, row.pool.contest_id), _first_note_of_each_team(session, row.notes)
    for team_id in wanted - results.keys():
        name, zone = roster.team_names[team_id], row.terms.timetable.timezone
        results[team_id] = without_an_entry(name, notes.get(team_id), uploads.get(team_id), row.deadline, zone)
    return {team_id: replace(result, team_title=roster.titles.get(team_id)) for team_id, result in results.items()}


def _first_note_of_each_team(session: Session, notes: Collection[Reason]) -> dict[int | None, Reason]:
    named = with_names(session, list(notes))
    about = [(bot.id, note) for note in named if isinstance(bot := note.parameters.get("bot"), Named)]
    wanted = BotRow.id.in_([bot_id for bot_id, _ in about])
    owners = dict(session.execute(select(BotRow.id, BotRow.owner_id).where(wanted)).all())
    return {owners[bot_id]: note for bot_id, note in reversed(about)}
