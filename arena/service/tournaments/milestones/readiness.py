"""Before a milestone's deadline: where each team stands, and trying entries on practice deals.

A try is a challenge that only staff can see, with the milestone's opponents and a seed of its own.
"""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, get_args

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from arena.competition.terms import ListedBot, Terms
from arena.errors import ForbiddenError, InputError
from arena.rating.share import share_interval
from arena.reasons import Code, Reason
from arena.service.jobs.kinds import PRIORITIES
from arena.service.permissions import Access, Actor, Right, require_account
from arena.service.teams.membership import own_membership
from arena.service.tournaments.announce import MAX_LISTED, TournamentRequest, create, listed_bot
from arena.service.tournaments.challenge import MAX_CHALLENGE_DEALS
from arena.service.tournaments.formats import format_of
from arena.service.tournaments.formats.milestone import Milestone
from arena.service.tournaments.milestones.marking import Facts, Marking
from arena.service.tournaments.own_faults import first_fault
from arena.service.tournaments.progress import open_tournament
from arena.store.database import Store
from arena.store.models import BotRow, ParticipantRow, TournamentRow, ValidationRow, VersionRow

Prospect = Literal[
    "nothing uploaded",
    "nothing valid",
    "being tested",
    "likely to fail",
    "too close to call",
    "not tried",
    "being tried",
    "likely to pass",
]
"""Those that most need a look come first."""


@dataclass(frozen=True)
class TeamReadiness:
    team: str
    team_title: str
    members: list[str]
    deadline: float
    prospect: Prospect
    latest_failed: bool
    """Whether its latest upload has failed validation. An earlier one may still be its entry."""
    objection: Reason | None = None
    """Why a bot that has passed validation cannot play, if the team has no other."""
    bot: str | None = None
    version: int | None = None
    games: int = 0
    share: float | None = None
    """Its entry's share of wins on practice deals. `low` to `high` is the 95% interval of that."""
    low: float | None = None
    high: float | None = None
    forfeits: int = 0
    fault: Reason | None = None
    """Why it first forfeited there. Only the team itself is told."""


class _Try(NamedTuple):
    finished: bool
    participant: ParticipantRow


class Readiness:
    """Where the teams stand whose deadline is still ahead."""

    def __init__(self, session: Session, row: TournamentRow, only_teams: Collection[int] | None = None) -> None:
        self._session, self._row, self._facts = session, row, Facts.read(session, row)
        self._is_for_one_team = only_teams is not None
        self.marking = marking = Marking(session, row, self._facts, only_teams=only_teams, only_its_members=True)
        is_open = row.state != "cancelled"
        self.teams = {team_id for team_id in marking.teams if is_open and marking.deadline_of(team_id) > marking.now}
        admissions = {team_id: marking.entry_of(team_id, foreseen=True) for team_id in self.teams}
        self.entries = {team_id: entry.plays for team_id, entry in admissions.items() if entry and entry.plays}

    def with_nothing_valid(self) -> set[int]:
        return self.teams - self.entries.keys() - self.marking.awaiting_verdicts

    def of_each_team(self) -> list[TeamReadiness]:
        roster, tries, verdicts = self._facts.roster, self.tries(), self._latest_verdicts()
        members = defaultdict[int, list[str]](list)
        for account_id, team_id in self.marking.team_of_account.items():
            members[team_id].append(roster.contestants[account_id])
        found = []
        for team_id in self.teams:
            prospect: Prospect = "nothing valid" if team_id in verdicts else "nothing uploaded"
            team = TeamReadiness(
                team=roster.team_names[team_id],
                team_title=roster.title_of(team_id),
                members=sorted(members[team_id]),
                deadline=self.marking.deadline_of(team_id),
                prospect="being tested" if team_id in self.marking.awaiting_verdicts else prospect,
                latest_failed=verdicts.get(team_id) is False,
            )
            entry = self.entries.get(team_id)
            notes = (each.note for each in self.marking.admissions_of(team_id, foreseen=True) if each.note)
            found.append(
                self._with_its_entry(team, entry, tries.get(entry.id))
                if entry
                else replace(team, objection=next(notes, None))
            )
        return sorted(found, key=lambda team: (get_args(Prospect).index(team.prospect), team.team))

    def opponents(self) -> dict[str, VersionRow]:
        """Return the versions that the entries play, or would if it started now, by their keys."""
        if self.marking.opponents:
            return {bot.key: bot.version for bot in self.marking.opponents if not bot.disqualified}
        return {each.key: each.version for each in Milestone(self._row).listed_opponents(self._session) if each.version}

    def tries(self) -> dict[int, _Try]:
        """Return each entry's try against the milestone as it is now, by version id."""
        tried = select(TournamentRow.id, TournamentRow.state).filter_by(
            practice_for=self._row.id, pool_id=self._row.pool_id
        )
        tried = tried.where(TournamentRow.state.not_in(("cancelled", "stalled"))).join(ParticipantRow)
        states = dict(
            self._session.execute(
                tried.where(ParticipantRow.version_id.in_([each.id for each in self.entries.values()]))
            ).all()
        )
        everyone = self._session.scalars(select(ParticipantRow).where(ParticipantRow.tournament_id.in_(states))).all()
        opponents_in = defaultdict[int, Counter[int]](Counter)
        for bot in everyone:
            if not bot.challenger:
                opponents_in[bot.tournament_id][bot.version_id] += 1
        present = Counter(version.id for version in self.opponents().values())
        return {
            bot.version_id: _Try(states[bot.tournament_id] == "finished", bot)
            for bot in everyone
            if bot.challenger and opponents_in[bot.tournament_id] == present
        }

    def _with_its_entry(self, team: TeamReadiness, entry: VersionRow, tried: _Try | None) -> TeamReadiness:
        team = replace(team, bot=entry.bot.name, version=entry.number)
        if not (tried and tried.finished and tried.participant.stored_rating):
            return replace(team, prospect="being tried" if tried and not tried.finished else "not tried")
        rating, pass_mark = tried.participant.rating, self._row.terms.pass_mark or 0
        if rating.forfeits and self._is_for_one_team:
            team = replace(team, fault=first_fault(self._session, tried.participant.tournament_id, entry.id))
        low, high = share_interval(rating.win_rate, rating.games)
        prospect: Prospect = (
            "likely to pass" if low >= pass_mark else "likely to fail" if high < pass_mark else "too close to call"
        )
        return replace(
            team,
            prospect=prospect,
            games=rating.games,
            share=rating.win_rate,
            low=low,
            high=high,
            forfeits=rating.forfeits,
        )

    def _latest_verdicts(self) -> dict[int | None, bool | None]:
        latest = select(func.max(VersionRow.id)).join(BotRow).group_by(BotRow.owner_id).correlate(None)
        latest = latest.where(BotRow.owner_id.in_(self.teams), BotRow.kind == "contestant")
        verdicts = (
            select(BotRow.owner_id, ValidationRow.passed).select_from(VersionRow).join(BotRow).outerjoin(ValidationRow)
        )
        return dict(self._session.execute(verdicts.where(VersionRow.id.in_(latest))).all())


def readiness(store: Store, actor: Actor, tournament_id: int) -> list[TeamReadiness]:
    """Say where each team stands. Staff are told of all, and a contestant of their own, if teams may practise."""
    with store.read() as session:
        return _open(session, actor, tournament_id)[2].of_each_team()


def practise(store: Store, actor: Actor, tournament_id: int) -> int:
    """Try those of these teams' entries that have no try yet, and return how many they are."""
    require_account(actor)
    with store.write(exclusive=True) as session:
        row, access, teams = _open(session, actor, tournament_id)
        if not teams.entries:
            raise InputError(
                "there is no entry to try: that needs an upload that has passed, and a deadline that is ahead"
            )
        opponents, tried = teams.opponents(), teams.tries()
        untried = [each for each in teams.entries.values() if each.id not in tried and not each.bot.withdrawn]
        challengers = [listed_bot(version.bot, version) for version in untried[: MAX_LISTED - len(opponents)]]
        if challengers:
            bots: list[ListedBot] = [
                bot._replace(version=opponents[bot.name].number) for bot in row.terms.listed if bot.name in opponents
            ]
            terms = Terms(min(row.terms.deals, MAX_CHALLENGE_DEALS), remote=False)
            request = TournamentRequest(row.pool.pool, terms, bots, challengers, audience="staff")
            made = create(session, access, request, PRIORITIES["challenge"], own_membership(session, access).team_id)
            made.practice_for, made.rated, made.title = row.id, False, Reason(Code.TITLE_PRACTICE, number=row.id)
        return len(challengers)


def _open(session: Session, actor: Actor, tournament_id: int) -> tuple[TournamentRow, Access, Readiness]:
    row, access = open_tournament(session, actor, tournament_id, Right.SEE_AS_MEMBER)
    is_staff = access.may(Right.RUN_CONTEST)
    if not (is_staff or row.terms.practice):
        raise ForbiddenError("its staff have not opened it for practice")
    if not format_of(row).gives_marks:
        raise InputError("that is only for a milestone, and only if it is not cancelled")
    return row, access, Readiness(session, row, None if is_staff else [access.team_id or 0])
