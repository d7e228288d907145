"""Pools, and what each knows of a version: its rating, history, style and strikes."""

from typing import Any

from sqlalchemy import JSON, ForeignKey, Index, UniqueConstraint, false
from sqlalchemy.orm import Mapped, mapped_column, relationship

from arena.competition.pool import Pool
from arena.game.rules import Rules
from arena.reasons import Reason
from arena.referee.clock import parse_clock
from arena.store.models.base import Base
from arena.store.models.bots import VersionRow
from arena.store.models.contests import ContestRow
from arena.store.models.standings import FittedRating, HasClockUse, HasStandings


class PoolRow(HasStandings, Base):
    __tablename__ = "pools"
    __table_args__ = (UniqueConstraint("contest_id", "rules", "players", "options", "clock"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    contest_id: Mapped[int] = mapped_column(ForeignKey("contests.id"))
    rules: Mapped[str]
    players: Mapped[int]
    options: Mapped[str]
    """Sorted, and separated by spaces."""
    clock: Mapped[str]
    ladder_target: Mapped[int | None]
    """The margin in Elo that its ladder plays for, or empty if it has none."""
    ladder_rests_until: Mapped[float] = mapped_column(default=0)

    contest: Mapped[ContestRow] = relationship()

    @property
    def pool(self) -> Pool:
        return Pool(Rules.of(self.rules, self.players, self.options.split()), parse_clock(self.clock))


class RatingRow(FittedRating, Base):
    __tablename__ = "ratings"
    __table_args__ = (Index(None, "pool_id", "rank"),)

    pool_id: Mapped[int] = mapped_column(ForeignKey("pools.id"), primary_key=True)
    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id"), primary_key=True, index=True)
    games: Mapped[int]
    listed: Mapped[bool] = mapped_column(default=False, server_default=false())
    """Whether the ranking shows it. It has no rank while it is being measured."""
    trend: Mapped[float | None]
    lead: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True))
    """Its `Lead` over the version before. That needs the fit's covariance, which is not stored."""
    last_point: Mapped[list[float]] = mapped_column(JSON)
    """The time, Elo and games of its latest row in the history, and 1 if that is on the anchor's scale."""

    version: Mapped[VersionRow] = relationship(lazy="joined", innerjoin=True)


class HistoryRow(Base):
    """A rating as it once stood."""

    __tablename__ = "history"
    __table_args__ = (Index(None, "version_id", "pool_id"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    pool_id: Mapped[int] = mapped_column(ForeignKey("pools.id"))
    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id"))
    at: Mapped[float]
    elo: Mapped[float]
    low: Mapped[float]
    high: Mapped[float]
    games: Mapped[int]
    scale: Mapped[str]
    """Only ratings with the same scale can be compared: see `Fit.scales`."""


class StyleRow(HasClockUse, Base):
    """What `count_style` has counted in a version's rated games."""

    __tablename__ = "styles"

    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id"), primary_key=True)
    pool_id: Mapped[int] = mapped_column(ForeignKey("pools.id"), primary_key=True)
    counts: Mapped[dict[str, int]] = mapped_column(JSON)


class StrikeRow(Base):
    """A version whose latest ladder matches in a pool had too many faults."""

    __tablename__ = "strikes"

    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id"), primary_key=True)
    pool_id: Mapped[int] = mapped_column(ForeignKey("pools.id"), primary_key=True)
    matches: Mapped[int]
    """How many such matches it has played in a row."""
    reason: Mapped[Reason]
    output: Mapped[str]

    pool: Mapped[PoolRow] = relationship()


class LadderTimeRow(Base):
    """How much of the workers' time a pool's ladder has spent on the matches for a version."""

    __tablename__ = "ladder_times"

    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id"), primary_key=True)
    pool_id: Mapped[int] = mapped_column(ForeignKey("pools.id"), primary_key=True)
    seconds: Mapped[float]
    played_at: Mapped[float]
