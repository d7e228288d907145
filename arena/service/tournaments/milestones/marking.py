"""A milestone's marks, which are derived and never stored.

A mark is a function of the facts, with their corrections, and of what each version has played on the milestone's deals.
So after a correction the marks are what they would have been without the slip, and a preview is the same function of
facts that are not stored yet.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.competition.gauntlet import gauntlet
from arena.competition.timetable import moment_in
from arena.rating.share import share_interval
from arena.reasons import Code, Reason
from arena.service.bots import versions
from arena.service.teams.roster import Roster
from arena.service.tournaments.admission import Admission, Door, Histories
from arena.service.tournaments.milestones.played import PlayedTable, Share, played_tables, shares_of
from arena.service.tournaments.participants import participants_by_number
from arena.service.tournaments.team_results import (
    Override,
    Status,
    TeamResult,
    TeamResults,
    first_uploads,
    without_an_entry,
)
from arena.store.models import BotRow, ExtensionRow, OverrideRow, ParticipantRow, ShowingRow, TournamentRow, VersionRow
from arena.store.now import now


@dataclass(frozen=True)
class Facts:
    """All that staff can correct about a milestone."""

    deadline: float
    extensions: Mapping[int, float]
    """Later deadlines, by team id."""
    disqualified: Mapping[str, Reason | None]
    """The reasons, by the participants' keys."""
    struck: bool
    roster: Roster
    overrides: Mapping[int, Override]
    """By account id."""
    showings: Mapping[int, float]
    """Since when each team that was shown its games knows the deals, by team id."""

    @classmethod
    def read(cls, session: Session, row: TournamentRow, roster: Roster | None = None) -> "Facts":
        extensions = select(ExtensionRow.team_id, ExtensionRow.deadline).filter_by(tournament_id=row.id)
        disqualified = select(ParticipantRow.key, ParticipantRow.disqualified).filter_by(tournament_id=row.id)
        overrides = session.scalars(select(OverrideRow).filter_by(tournament_id=row.id))
        showings = select(ShowingRow.team_id, ShowingRow.since).filter_by(tournament_id=row.id)
        return cls(
            deadline=row.deadline,
            extensions=dict(session.execute(extensions).all()),
            disqualified=dict(session.execute(disqualified.where(ParticipantRow.disqualified.is_not(None))).all()),
            struck=row.struck,
            roster=roster or Roster.read(session, row.pool.contest_id),
            overrides={each.account_id: Override(each.points, each.reason) for each in overrides},
            showings=dict(session.execute(showings).all()),
        )

    def with_disqualification(self, key: str, reason: Reason | None) -> "Facts":
        return replace(self, disqualified={**self.disqualified, key: reason})


class Marking:
    """Works out each team's entry and result.

    It covers the teams that give a contestant of the roster their mark, and those that have an entry seated. To keep
    one team's page quick in a large class, that can be narrowed to `only_teams`, or to the roster's own teams.
    """

    def __init__(
        self,
        session: Session,
        row: TournamentRow,
        facts: Facts,
        *,
        only_teams: Collection[int] | None = None,
        only_its_members: bool = False,
    ) -> None:
        self._row, self._terms, self._facts, self.now = row, row.terms, facts, now(session)
        self.extensions = {team_id: at for team_id, at in facts.extensions.items() if at > facts.deadline}

        participants = participants_by_number(session, row.id)
        self.opponents = [bot for bot in participants if not bot.challenger]
        self.seated = {bot.version.bot.owner_id or 0: bot for bot in participants if bot.challenger}
        """Each team's present participant."""
        self.groups = self._groups_of_opponents()

        self._first_uploads = first_uploads(session, row.pool.contest_id)
        handed_in = {team_id or 0 for team_id, at in self._first_uploads.items() if at <= facts.deadline}
        self.team_of_account = facts.roster.teams_for_marks(facts.deadline, self.extensions, handed_in)
        teams = {*self.team_of_account.values(), *(() if only_its_members else self.seated)}
        self.teams = teams if only_teams is None else teams.intersection(only_teams)

        self.tables = played_tables(session, row, self.teams)
        self._at_the_deadline = self._admit(session, self.teams, {})
        self._at_extensions = self._admit(session, self.teams & self.extensions.keys(), self.extensions)
        self.awaiting_verdicts = self._teams_awaiting_verdicts(session)

    def deadline_of(self, team_id: int) -> float:
        return self.extensions.get(team_id, self._facts.deadline)

    def disqualification_of(self, team_id: int) -> Reason | None:
        """It is the team's, so no other deadline undoes it."""
        return self._facts.disqualified.get(self.seated[team_id].key) if team_id in self.seated else None

    def admissions_of(self, team_id: int, *, foreseen: bool = False) -> list[Admission]:
        """Return what becomes of each of a team's bots. An extension counts once it has ended, or if it is `foreseen`.

        If the team has nothing that can play by the end of its extension, its earlier entry stands.
        """
        earlier, later = self._at_the_deadline[team_id], self._at_extensions[team_id]
        if team_id not in self.extensions or (self.extensions[team_id] > self.now and not foreseen):
            return earlier
        return earlier if _entry_among(earlier) and not _entry_among(later) else later

    def admissions_now(self) -> list[Admission]:
        admissions = (each for team_id in self.teams for each in self.admissions_of(team_id))
        return sorted(admissions, key=lambda each: -each.version.id if each.version else 0)

    def prospects(self, team_id: int) -> list[Admission]:
        """Return what will become of a team's bots as things stand, unless its mark is settled or being played for."""
        admissions = self.admissions_of(team_id, foreseen=True)
        entry, seated = _entry_among(admissions), self.seated.get(team_id)
        is_owed = entry is not None and (seated is None or seated.version is not entry.version)
        is_ahead = self._row.state == "scheduled" or self.deadline_of(team_id) > self.now or is_owed
        return admissions if is_ahead and not self.disqualification_of(team_id) else []

    def entry_of(self, team_id: int, *, foreseen: bool = False) -> Admission | None:
        return _entry_among(self.admissions_of(team_id, foreseen=foreseen))

    def is_complete(self) -> bool:
        """Say whether every deadline has passed, and every team has its final result."""
        if max([self._facts.deadline, *self.extensions.values()]) > self.now:
            return False
        return all(result.status != "pending" for result in self.results().by_team.values())

    def results(self) -> TeamResults:
        entries = {team_id: entry.version for team_id in self.teams if (entry := self.entry_of(team_id))}
        played = {row.id: tables for row in entries.values() if row and (tables := self._finished_tables(row.id))}
        shares = shares_of(played, self._row.pool.players)
        results = {team_id: self._result(team_id, entries.get(team_id), shares) for team_id in self.teams}
        overridden = {
            account_id: override.applied_to(results[team_id], self._terms.points)
            for account_id, override in self._facts.overrides.items()
            if (team_id := self.team_of_account.get(account_id, 0)) in results
        }
        return TeamResults(self.team_of_account, results, overridden)

    def _result(self, team_id: int, version: VersionRow | None, shares: Mapping[int, Share]) -> TeamResult:
        name, deadline = self._facts.roster.team_names[team_id], self.deadline_of(team_id)
        if why := self.disqualification_of(team_id):
            seated = self.seated[team_id]
            result = TeamResult(name, "disqualified", why, bot=seated.name, version=seated.version.number)
        elif not self.opponents:  # It has not started.
            result = TeamResult(name, "pending", Reason(Code.NOT_PLAYED_YET))
        elif version:
            result = self._played(name, version, shares.get(version.id))
        else:
            note = next((each.note for each in self.admissions_of(team_id) if each.note), None)
            zone = self._terms.timetable.timezone
            result = without_an_entry(name, note, self._first_uploads.get(team_id), deadline, zone)
        if not why and (wait := self._what_it_waits_for(team_id)):
            result = replace(result, status="pending", reason=wait)
        points = None if result.status == "pending" else self._terms.points if result.status == "passed" else 0
        title, extension = self._facts.roster.titles.get(team_id), self.extensions.get(team_id)
        return replace(result, extended_until=extension, team_title=title, points=points)

    def _played(self, team: str, version: VersionRow, share: Share | None) -> TeamResult:
        result = TeamResult(team, "pending", Reason(Code.NOT_PLAYED_YET), bot=version.bot.name, version=version.number)
        if share is None:
            given_up = bool(self._finished_tables(version.id))
            return replace(result, status="invalid", reason=Reason(Code.NO_GAME_COMPLETED)) if given_up else result
        pass_mark = self._terms.pass_mark or 0
        status: Status = "passed" if share.wins >= pass_mark else "failed"
        reason = Reason(Code.SHARE_OF_WINS, share=share.wins, games=share.games, pass_mark=pass_mark)
        if share.forfeits:
            reason = Reason(Code.WITH_FORFEITS, forfeits=share.forfeits, games=share.games, result=reason)
        low, high = share_interval(share.wins, share.games)
        result = replace(result, games=share.games, forfeits=share.forfeits, share=share.wins, low=low, high=high)
        return replace(result, status=status, reason=reason)

    def _what_it_waits_for(self, team_id: int) -> Reason | None:
        deadline = self.deadline_of(team_id)
        if deadline > self.now and (self.opponents or team_id in self.extensions):
            code = Code.EXTENSION_RUNS if team_id in self.extensions else Code.DEADLINE_AHEAD
            return Reason(code, at=moment_in(deadline, self._terms.timetable.timezone))
        return Reason(Code.AWAITS_ITS_VERDICT) if team_id in self.awaiting_verdicts and self.opponents else None

    def _finished_tables(self, version_id: int) -> list[PlayedTable]:
        """Return the version's table against each group of opponents, or none while any is missing or in play."""
        tables = [self.tables.get((version_id, deal_set)) for deal_set in self.groups]
        finished = [table for table in tables if table and not table.in_play]
        return finished if len(finished) == len(tables) else []

    def _groups_of_opponents(self) -> dict[int, list[ParticipantRow]]:
        """Return the groups that count, by their deal sets. Each group has its own deals, which all entries get."""
        opponents = self.opponents
        tables = gauntlet(1, len(opponents), self._row.pool.players, self._terms.deals) if opponents else []
        groups = ([opponents[number - 1] for number in others] for _, *others in tables)
        return {
            deal_set: group
            for deal_set, group in enumerate(groups)
            if not any(self._facts.disqualified.get(bot.key) for bot in group)
        }

    def _admit(
        self, session: Session, teams: Collection[int], extensions: Mapping[int, float]
    ) -> Mapping[int, list[Admission]]:
        by_team = defaultdict[int, list[Admission]](list)
        if not teams:
            return by_team
        pool = self._row.pool
        seated = {bot.version_id for bot in self.seated.values()}
        seated |= {version_id for version_id, _ in self.tables if self._finished_tables(version_id)}
        histories = Histories.read(session, pool.contest_id, self._facts.deadline, teams, extensions)
        can_play_more = not any(bot.version.deleted for group in self.groups.values() for bot in group)
        for each in Door(histories, self._terms, pool.pool.rules, for_marks=True, seated=seated).admit_unlisted():
            if each.plays and each.plays.id not in seated and not can_play_more:
                each = replace(each, objection=Reason(Code.OPPONENT_ERASED))
            key = f"{each.key}/{each.plays.number}" if each.plays else each.key
            by_team[each.bot.owner_id or 0].append(replace(each, key=key, challenger=True))
        return by_team

    def _teams_awaiting_verdicts(self, session: Session) -> set[int]:
        own, rules = BotRow.owner_id.in_(self.teams) & (BotRow.kind == "contestant"), self._row.pool.pool.rules
        uploads = [row.version for row in versions.without_verdicts(session, own) if row.entered_games.admits(rules)]
        return {team for row in uploads if (team := row.bot.owner_id) and row.created_at <= self.deadline_of(team)}


def _entry_among(admissions: Iterable[Admission]) -> Admission | None:
    return next((each for each in admissions if each.plays), None)
