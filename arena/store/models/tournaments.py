"""Tournaments and their participants."""

from typing import Any

from sqlalchemy import JSON, ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from arena.competition.terms import Terms
from arena.store.models.base import Base, TournamentState
from arena.store.models.bots import VersionRow
from arena.store.models.pools import PoolRow
from arena.store.models.standings import HasStandings, Ranked
from arena.store.now import Now


class TournamentRow(HasStandings, Base):
    """A tournament or a challenge. It gets its participants and tables when it starts."""

    __tablename__ = "tournaments"
    __table_args__ = (UniqueConstraint("series_id", "starts_at"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    pool_id: Mapped[int] = mapped_column(ForeignKey("pools.id"))
    stored_terms: Mapped[dict[str, Any]] = mapped_column("terms", JSON)
    secret: Mapped[str] = mapped_column(index=True)
    rated: Mapped[bool]
    priority: Mapped[int]
    challenger_id: Mapped[int | None] = mapped_column(ForeignKey("accounts.id"), index=True)
    """Set for a challenge."""
    series_id: Mapped[int | None]
    """For one that recurs, the id of the first."""
    state: Mapped[TournamentState] = mapped_column(index=True)
    notes: Mapped[list[str]] = mapped_column(JSON, default=list)
    """Who was left out at the start, or why it could not start."""
    games: Mapped[int] = mapped_column(default=0)
    """How many it has when complete."""
    games_stored: Mapped[int] = mapped_column(default=0)
    created_at: Mapped[float] = mapped_column(default=Now())
    starts_at: Mapped[float]
    finished_at: Mapped[float | None]

    pool: Mapped[PoolRow] = relationship(lazy="joined", innerjoin=True)

    @property
    def terms(self) -> Terms:
        return Terms.from_json(self.stored_terms)

    @property
    def over(self) -> bool:
        return self.state in ("finished", "cancelled")


class ParticipantRow(Ranked, Base):
    """The version that a tournament pinned, under the name that it has there."""

    __tablename__ = "participants"

    tournament_id: Mapped[int] = mapped_column(ForeignKey("tournaments.id"), primary_key=True)
    name: Mapped[str] = mapped_column(primary_key=True)
    number: Mapped[int]
    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id"), index=True)
    challenger: Mapped[bool]
    games: Mapped[int]
    """Those scheduled for it at the start."""
    games_missed: Mapped[int] = mapped_column(default=0)
    disqualified: Mapped[str | None]
    """The reason."""
    wait_left: Mapped[float | None]
    """The seconds that it may still keep everyone waiting, if it has used some."""
    deadline: Mapped[float | None]
    """Set while it does."""
    deadline_gateway: Mapped[str | None]
    """The gateway that was running when the deadline was set."""

    version: Mapped[VersionRow] = relationship(lazy="joined", innerjoin=True)
