"""The milestone, in which every team plays the same deals against the same opponents, for a mark."""

from collections.abc import Collection
from dataclasses import replace

from sqlalchemy.orm import Session

from arena.competition.audience import is_wider
from arena.competition.gauntlet import gauntlet_size
from arena.competition.round_robin import check_size
from arena.competition.terms import Terms
from arena.errors import InputError
from arena.messages import Message
from arena.reasons import Code, typed_text
from arena.service.teams.roster import Roster
from arena.service.tournaments.admission import Admission, Door, Histories
from arena.service.tournaments.formats.base import TournamentFormat
from arena.service.tournaments.lineup import Lineup, listed_bots
from arena.service.tournaments.milestones.marking import Facts, Marking
from arena.service.tournaments.milestones.seating import seat_the_entries
from arena.service.tournaments.team_results import TeamResults
from arena.store.database import Locked
from arena.store.models import ExtensionRow, ParticipantRow


class Milestone(TournamentFormat):
    """Its challengers are the teams' entries, and the bots that it lists are their opponents."""

    own_terms = ("pass_mark", "points", "practice")
    usual_audience = "own"
    rated = False
    gives_marks = True
    shares_deals = True
    # Then the others get their marks. A team without its verdict is pending, and plays when that comes.
    verdict_wait_seconds = 15 * 60
    places_by_elo = False
    plain_title = Code.TITLE_MILESTONE

    @classmethod
    def completed(cls, terms: Terms) -> Terms:
        if terms.pass_mark is None:
            raise InputError("a milestone needs a pass mark, and no other format has one")
        if any(listed.challenger for listed in terms.listed):
            raise InputError("a milestone has no challengers, since every team plays: list only its opponents")
        return replace(super().completed(terms), open=True, remote=False, bots_per_account=1)

    def check(self, lineup: Lineup) -> None:
        if is_wider(self.row.audience, "own"):
            raise InputError(
                "a milestone's audience is staff or own, as its deals must stay secret: release it afterwards"
            )
        if rivals := [each.bot.name for each in lineup.admissions if each.listed and each.bot.competing_team_id]:
            raise InputError(
                "a milestone's opponents are house bots and staff bots, and {rival} is a contestant's", rival=rivals[0]
            )
        self.table_count(len(self.terms.listed) + 1, 1)

    @property
    def win_rule(self) -> str:
        return Message(
            "A team passes if it wins at least {percent:g}% of its games. A shared first place is split. All teams "
            "get the same deals.",
            percent=100 * (self.terms.pass_mark or 0),
        )

    def lineup(self, session: Session, only_team: int | None = None) -> Lineup:
        marking = Marking(session, self.row, Facts.read(session, self.row))
        return Lineup([*self.listed_opponents(session), *marking.admissions_now()])

    def prospects(self, session: Session, team_id: int) -> list[Admission]:
        marking = Marking(session, self.row, Facts.read(session, self.row), only_teams=[team_id])
        opponents = self.listed_opponents(session) if self.row.state == "scheduled" else []
        return [*(each for each in opponents if each.bot.owner_id == team_id), *marking.prospects(team_id)]

    def deadline_of(self, session: Session, team_id: int | None) -> float:
        extension = session.get(ExtensionRow, (self.row.id, team_id or 0))
        return max(self.row.deadline, extension.deadline if extension else 0)

    def table_count(self, bots: int, challengers: int) -> int:
        each = gauntlet_size(1, bots - challengers, self.seats, self.terms.deals)
        return check_size(bots, self.seats, challengers * each, self.terms.deals)

    def first_tables(self, lineup: Lineup) -> list[tuple[int, ...]]:
        if lineup.refused:
            raise InputError(lineup.refused[0])  # The pass mark was set for all the opponents together.
        return super().first_tables(lineup)

    def add_next_round(self, session: Locked) -> bool:
        return seat_the_entries(session, self.row)

    def is_final(self, session: Session) -> bool:
        if self.row.state != "finished":
            return self.row.over
        return Marking(session, self.row, Facts.read(session, self.row)).is_complete()

    def check_disqualification(self, session: Session, participant: ParticipantRow) -> None:
        facts = Facts.read(session, self.row).with_disqualification(participant.key, typed_text(""))
        if not Marking(session, self.row, facts, only_teams=[]).groups:
            raise InputError(
                "without {bot}, the milestone would have no games left to mark: strike it from the marks instead",
                bot=participant.name,
            )

    def competes(self, participant: ParticipantRow) -> bool:
        return participant.challenger

    def winners(self, participants: Collection[ParticipantRow]) -> list[ParticipantRow]:
        return []

    def team_results(self, session: Session, only_account: int | None = None) -> TeamResults:
        facts = Facts.read(session, self.row, Roster.read(session, self.row.pool.contest_id, only_account))
        return Marking(session, self.row, facts, only_its_members=only_account is not None).results()

    def listed_opponents(self, session: Session) -> list[Admission]:
        pool = self.row.pool
        door = Door(Histories.read(session, pool.contest_id, self.row.deadline), self.terms, pool.pool.rules)
        return list(listed_bots(session, door, pool.contest_id))
