"""Tournaments with their participants, and what staff have granted in milestones."""

from dataclasses import asdict
from typing import Any

from sqlalchemy import JSON, ForeignKey, UniqueConstraint, false
from sqlalchemy.orm import Mapped, mapped_column, relationship

from arena.competition.audience import Audience
from arena.competition.knockout import Bracket, Pairing
from arena.competition.terms import Terms
from arena.reasons import Reason
from arena.store.models.base import Base, TournamentState
from arena.store.models.bots import VersionRow
from arena.store.models.pools import PoolRow
from arena.store.models.seats import HasKey
from arena.store.models.standings import FittedRating, HasClockUse, HasStandings
from arena.store.now import Now


class TournamentRow(HasStandings, Base):
    """A tournament or a challenge. It gets its participants and tables when it starts."""

    __tablename__ = "tournaments"
    __table_args__ = (UniqueConstraint("series_id", "starts_at"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    title: Mapped[Reason]
    """Its name: what staff have typed, or one that is made of its format and its bots."""
    pool_id: Mapped[int] = mapped_column(ForeignKey("pools.id"))
    stored_terms: Mapped[dict[str, Any]] = mapped_column("terms", JSON)
    secret: Mapped[str] = mapped_column(index=True)
    rated: Mapped[bool]
    """Whether its games count in the pool's ranking, once they are released."""
    audience: Mapped[Audience] = mapped_column(default="everyone", server_default="everyone")
    rounds_released: Mapped[int] = mapped_column(default=0, server_default="0")
    """How many rounds of a knockout have been released to everyone, ahead of the rest."""
    priority: Mapped[int]
    challenger_id: Mapped[int | None] = mapped_column(ForeignKey("teams.id"), index=True)
    """The team that made it, if it is a challenge."""
    practice_for: Mapped[int | None] = mapped_column(index=True)
    """For a challenge that tries entries on practice deals, the id of the milestone."""
    series_id: Mapped[int | None]
    """If it recurs, the id of the first tournament of its series."""
    state: Mapped[TournamentState] = mapped_column(index=True, default="scheduled")
    """Only arena/service/tournaments/lifecycle.py changes it."""
    notes: Mapped[list[Reason]] = mapped_column(default=list)
    """Who was left out at the start, or why it could not start."""
    games: Mapped[int] = mapped_column(default=0)
    """How many games it has once it is complete."""
    games_stored: Mapped[int] = mapped_column(default=0)
    failures_accepted: Mapped[int] = mapped_column(default=0, server_default="0")
    """Staff have chosen to go on without the failed matches up to this id."""
    settling_rounds: Mapped[int] = mapped_column(default=0, server_default="0")
    """How many rounds it has added to settle its podium."""
    in_doubt: Mapped[list[list[str]] | None] = mapped_column(JSON(none_as_null=True))
    """If it is to settle its podium, the groups of keys whose order the latest fit leaves in doubt."""
    leader_chance: Mapped[float | None]
    """The chance that its leader is really the best of the bots that can win."""
    created_at: Mapped[float] = mapped_column(default=Now())
    starts_at: Mapped[float]
    early_deadline: Mapped[float | None]
    """The deadline for uploads, if that is not the start. A milestone's may have been moved past its start."""
    struck: Mapped[bool] = mapped_column(default=False, server_default=false())
    """Whether this milestone is left out of the marks."""
    recheck_at: Mapped[float | None] = mapped_column(index=True)
    """When the scheduler next looks whether this milestone has other versions to play."""
    stored_bracket: Mapped[list[list[dict[str, Any]]] | None] = mapped_column("bracket", JSON(none_as_null=True))
    finished_at: Mapped[float | None]
    released_at: Mapped[float | None]

    pool: Mapped[PoolRow] = relationship(lazy="joined", innerjoin=True)

    @property
    def terms(self) -> Terms:
        return Terms.from_json(self.stored_terms)

    @terms.setter
    def terms(self, terms: Terms) -> None:
        self.stored_terms = terms.as_json()

    @property
    def deadline(self) -> float:
        return self.starts_at if self.early_deadline is None else self.early_deadline

    @property
    def bracket(self) -> Bracket:
        """A knockout's rounds so far. Other formats have none."""
        return [[Pairing.from_json(pairing) for pairing in stored] for stored in self.stored_bracket or ()]

    @bracket.setter
    def bracket(self, rounds: Bracket) -> None:
        self.stored_bracket = [[asdict(pairing) for pairing in pairings] for pairings in rounds]

    @property
    def over(self) -> bool:
        return self.state in ("finished", "cancelled")


class ParticipantRow(HasKey, FittedRating, HasClockUse, Base):
    """The version of a bot that plays in a tournament, under the key that it has there."""

    __tablename__ = "participants"

    tournament_id: Mapped[int] = mapped_column(ForeignKey("tournaments.id"), primary_key=True)
    key: Mapped[str] = mapped_column(primary_key=True)
    number: Mapped[int]
    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id"), index=True)
    challenger: Mapped[bool]
    games: Mapped[int]
    """How many games have been scheduled for it."""
    styles: Mapped[dict[str, int] | None] = mapped_column(JSON(none_as_null=True))
    """What `count_style` has counted in games that are not released yet."""
    games_missed: Mapped[int] = mapped_column(default=0)
    disqualified: Mapped[Reason | None]
    disqualified_by_staff: Mapped[bool] = mapped_column(default=False, server_default=false())
    wait_left: Mapped[float | None]
    """How many more seconds this remote bot will be waited for, once it has used up some of its wait."""
    deadline: Mapped[float | None]
    """When the wait for it ends. This is set only while the tournament is waiting for it."""
    deadline_gateway: Mapped[str | None]
    """The gateway that was running when the deadline was set."""

    version: Mapped[VersionRow] = relationship(lazy="joined", innerjoin=True)


class ExtensionRow(Base):
    """A later deadline for one team in a milestone."""

    __tablename__ = "extensions"

    tournament_id: Mapped[int] = mapped_column(ForeignKey("tournaments.id"), primary_key=True)
    team_id: Mapped[int] = mapped_column(ForeignKey("teams.id"), primary_key=True)
    deadline: Mapped[float]


class OverrideRow(Base):
    """A mark that staff have given one contestant, in place of the derived one."""

    __tablename__ = "overrides"

    tournament_id: Mapped[int] = mapped_column(ForeignKey("tournaments.id"), primary_key=True)
    account_id: Mapped[int] = mapped_column(ForeignKey("accounts.id"), primary_key=True)
    points: Mapped[float | None]
    """It is empty for a pass, which earns all the milestone's points, even if those are changed."""
    reason: Mapped[str]


class ShowingRow(Base):
    """A team may see its own games of a milestone, and so knows the deals from this time on."""

    __tablename__ = "showings"

    tournament_id: Mapped[int] = mapped_column(ForeignKey("tournaments.id"), primary_key=True)
    team_id: Mapped[int] = mapped_column(ForeignKey("teams.id"), primary_key=True)
    since: Mapped[float]
