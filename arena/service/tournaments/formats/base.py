"""What a format decides, with the answers that most formats give."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from math import inf
from typing import ClassVar

from sqlalchemy.orm import Session

from arena.competition.audience import Audience
from arena.competition.terms import Terms
from arena.errors import InputError
from arena.messages import Message
from arena.rating.standing import Rating, places
from arena.reasons import Code, Reason
from arena.reasons.wording import Wording
from arena.service.teams.roster import Roster
from arena.service.tournaments import team_results
from arena.service.tournaments.admission import Admission, Door, Histories
from arena.service.tournaments.finals.qualifiers import best_of_qualifier
from arena.service.tournaments.lineup import Lineup, finalists, listed_bots
from arena.service.tournaments.team_results import TeamResult, TeamResults
from arena.store.database import Locked
from arena.store.models import DEFAULT_CONTEST_ID, ParticipantRow, TournamentRow

ELO_TIE_RULE = Message("A tie, to a tenth of a point, goes to the lower fault rate, then to the higher mean score.")

# The terms that only some formats have, with the refusal of all others.
_SPECIAL_TERMS = {
    "settle": Message("only a round-robin can settle its podium"),
    "pass_mark": Message("a milestone needs a pass mark, and no other format has one"),
    "points": Message("only a milestone has points"),
    "practice": Message("only a milestone can be tried on practice deals"),
    "final_of": Message("a final is a round-robin or a knockout"),
}
_MOST_NAMES_IN_A_TITLE = 4


class TournamentFormat(ABC):
    """The format of one tournament, which may be a draft that is not stored."""

    own_terms: ClassVar[Collection[str]] = ()
    """Which of the special terms it takes."""
    usual_audience: ClassVar[Audience] = "everyone"
    rated: ClassVar[bool] = True
    """Whether its games belong in a ranking."""
    gives_marks: ClassVar[bool] = False
    shares_deals: ClassVar[bool] = False
    """Whether every challenger gets the same deals, which must then stay secret until the last one has played."""
    verdict_wait_seconds: ClassVar[float] = inf
    """How long after the deadline its start waits for the verdicts on uploads that were in time."""
    places_by_elo: ClassVar[bool] = True
    plain_title: ClassVar[Wording] = Code.TITLE_ROUND_ROBIN
    title_with_bots: ClassVar[Wording | None] = None

    def __init__(self, row: TournamentRow) -> None:
        self.row, self.seats = row, row.pool.players

    @cached_property
    def terms(self) -> Terms:
        return self.row.terms

    # Announcing it.

    @classmethod
    def completed(cls, terms: Terms) -> Terms:
        """Return the terms with all that the format implies. Raises InputError if they do not suit it."""
        for term, refusal in _SPECIAL_TERMS.items():
            if term not in cls.own_terms and getattr(terms, term) != getattr(Terms, term):
                raise InputError(refusal)
        # A remote bot's code could change after the deadline.
        return replace(terms, remote=False) if terms.deadline else terms

    def check(self, lineup: Lineup) -> None:
        """Raise InputError if it could never start. Bots have until then to get ready, and more may join."""
        challengers = sum(listed.challenger for listed in self.terms.listed)
        expected = self.terms.finalists or len(lineup.players) + len(lineup.refused)
        self.table_count(max(expected, self.seats + challengers) if self.terms.open else expected, challengers)

    @property
    def can_be_rated(self) -> bool:
        """A secret bot has no Elo."""
        return self.rated and not any(listed.secret for listed in self.terms.listed)

    @property
    @abstractmethod
    def win_rule(self) -> str:
        """The text that tells people how the winner is decided."""

    def title(self, participants: Sequence[ParticipantRow] = ()) -> Reason:
        """Return the title of one that staff have not named. Once it has `participants`, the title may name them."""
        if not (participants and self.title_with_bots):
            return Reason(Code.TITLE_FINAL if self.terms.final_of else self.plain_title)
        bots = tuple(bot.named for bot in participants if self.competes(bot))
        whom = bots if len(bots) <= _MOST_NAMES_IN_A_TITLE else Reason(Code.SO_MANY_BOTS, count=len(bots))
        return Reason(self.title_with_bots, whom=whom)

    # Whom it admits.

    def lineup(self, session: Session, only_team: int | None = None) -> Lineup:
        """Say who would play if it started now. With `only_team`, other teams' bots may be missing or wrong."""
        contest_id, teams = self.row.pool.contest_id, None if only_team is None or self.terms.final_of else [only_team]
        door = Door(Histories.read(session, contest_id, self.row.deadline, teams), self.terms, self.row.pool.pool.rules)
        admitted = [*finalists(door, best_of_qualifier(session, self.terms)), *listed_bots(session, door, contest_id)]
        return Lineup([*admitted, *door.admit_unlisted(admitted)] if self.terms.open else admitted)

    def prospects(self, session: Session, team_id: int) -> list[Admission]:
        """Return what it would do with each of a team's bots as things stand, unless it has admitted them already."""
        admissions = self.lineup(session, team_id).admissions if self.row.state == "scheduled" else []
        return [each for each in admissions if each.bot.owner_id == team_id]

    def deadline_of(self, session: Session, team_id: int | None) -> float:
        return self.row.deadline

    # Its tables.

    @abstractmethod
    def table_count(self, bots: int, challengers: int) -> int:
        """Return the number of tables. Raises InputError if a tournament of this size is impossible."""

    def most_games(self, bots: int) -> int | None:
        """Return how many games it may have in all, if it can add rounds that `table_count` does not count."""
        return None

    def first_tables(self, lineup: Lineup) -> list[tuple[int, ...]]:
        """Return the tables of the start, by the numbers of their bots. Raises InputError if it cannot start.

        If there are none, `add_next_round` gives it its first.
        """
        self.table_count(len(lineup.players), lineup.challengers)
        return []

    def add_next_round(self, session: Locked) -> bool:
        """Add the tables that it owes once all others are played and fitted, and return whether there were any."""
        return False

    def is_final(self, session: Session) -> bool:
        """Say whether it is over, and will get no more tables unless staff correct something."""
        return self.row.over

    def check_disqualification(self, session: Session, participant: ParticipantRow) -> None:  # noqa: B027
        """Raise InputError if it cannot do without this participant."""

    # Its results.

    def competes(self, participant: ParticipantRow) -> bool:
        """Say whether the participant is there to be placed, and not only as an opponent."""
        return True

    def contenders(self, participants: Collection[ParticipantRow]) -> list[ParticipantRow]:
        """Return those that can win. Staff bots never do."""
        return [bot for bot in participants if self.competes(bot) and bot.version.bot.kind == "contestant"]

    def ranks(self, participants: Collection[ParticipantRow], best_first: Mapping[str, Rating]) -> dict[str, int]:
        """Return the places, by key."""
        placing = {bot.key for bot in participants if bot.version.bot.kind == "contestant"}
        placed = {key: rating for key, rating in best_first.items() if key in placing}
        return dict(zip(placed, places(placed.values()), strict=True))

    def winners(self, participants: Collection[ParticipantRow]) -> list[ParticipantRow]:
        """Return who has won a finished tournament: one bot, or all that share first place. A lone bot wins nothing."""
        competing = [bot for bot in participants if self.competes(bot)]
        ranked = [bot for bot in competing if bot.rank and bot.rating.comparable]
        best = min((bot.rank or 0 for bot in ranked), default=None)
        return [bot for bot in ranked if bot.rank == best] if len(competing) > 1 else []

    def team_results(self, session: Session, only_account: int | None = None) -> TeamResults:
        """Say what came of each team of a class, or only of the one that an account was in."""
        roster = Roster.read(session, self.row.pool.contest_id, only_account)
        teams = {account_id: roster.team_at(account_id, self.row.deadline) for account_id in roster.contestants}
        by_team: dict[int, TeamResult] = {}
        # In the default contest, anyone who ever registered would be listed as having handed nothing in.
        if self.terms.open and self.row.pool.contest_id != DEFAULT_CONTEST_ID and self.row.state != "scheduled":
            by_team = team_results.of_open_tournament(session, self.row, roster, teams.values(), only_account is None)
        return TeamResults(teams, by_team)
