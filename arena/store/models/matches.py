"""Tables, who sits at them, and their matches."""

from sqlalchemy import ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from arena.store.models.base import Base, MatchKind, MatchState
from arena.store.models.bots import VersionRow
from arena.store.models.pools import PoolRow


class TableRow(Base):
    """All that is needed to play its deals, with or without a tournament."""

    __tablename__ = "tables"
    __table_args__ = (UniqueConstraint("tournament_id", "number"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    tournament_id: Mapped[int | None] = mapped_column(ForeignKey("tournaments.id"))
    number: Mapped[int]
    pool_id: Mapped[int] = mapped_column(ForeignKey("pools.id"), index=True)
    secret: Mapped[str]
    kind: Mapped[MatchKind]
    priority: Mapped[int]
    account_id: Mapped[int | None] = mapped_column(ForeignKey("accounts.id"))
    """For whose sake it is played, unless it is a tournament's."""
    rated: Mapped[bool]
    void: Mapped[bool] = mapped_column(default=False)
    """Whether a bot here was disqualified, so that its games do not count in the tournament."""
    needs_sandbox: Mapped[bool]
    remote: Mapped[bool]
    """Whether a remote bot sits here."""
    deals: Mapped[int]
    deals_unplanned: Mapped[int] = mapped_column(index=True)
    matches_planned: Mapped[int] = mapped_column(default=0)

    pool: Mapped[PoolRow] = relationship()
    entrants: Mapped[list["EntrantRow"]] = relationship(order_by="EntrantRow.position")


class EntrantRow(Base):
    """A version at a table, under the name that it has in that table's records."""

    __tablename__ = "entrants"
    __table_args__ = (Index(None, "version_id", "table_id", "position"),)

    table_id: Mapped[int] = mapped_column(ForeignKey("tables.id"), primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id"))
    name: Mapped[str]
    forfeits: Mapped[int] = mapped_column(default=0)

    version: Mapped[VersionRow] = relationship()


class MatchRow(Base):
    __tablename__ = "matches"
    __table_args__ = (
        UniqueConstraint("table_id", "first_deal"),
        Index(None, "state", "priority"),
        Index(None, "tournament_id", "id"),
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    table_id: Mapped[int] = mapped_column(ForeignKey("tables.id"))
    tournament_id: Mapped[int | None] = mapped_column(ForeignKey("tournaments.id"))
    first_deal: Mapped[int]
    deals: Mapped[int]
    kind: Mapped[MatchKind]
    priority: Mapped[int]
    """Higher goes first."""
    rated: Mapped[bool]
    state: Mapped[MatchState] = mapped_column(default="planned")
    attempt: Mapped[int] = mapped_column(default=0)
    """Raised by each claim. A worker holds the lease only while this is the number that it claimed."""
    failures: Mapped[int] = mapped_column(default=0)
    error: Mapped[str | None]
    retry_at: Mapped[float] = mapped_column(default=0)
    queued_at: Mapped[float | None]
    worker: Mapped[str | None]
    lease_until: Mapped[float | None]
    games_played: Mapped[int] = mapped_column(default=0)
    claimed_at: Mapped[float | None]
    worked_at: Mapped[float | None] = mapped_column(index=True)
    """When a worker last reported on it, which for one that is done is its end."""
    seconds: Mapped[float | None]
    """What its latest attempt has taken."""
    changeover: Mapped[float | None]
    """The part of that which went on starting and stopping bots."""
    lag: Mapped[float | None]
    """The longest that its referee has been late, in seconds."""
    lost_at: Mapped[float | None]
    """When it first lost its worker."""
    mostly_forfeited: Mapped[bool] = mapped_column(default=False)
    sums: Mapped[bytes | None] = mapped_column(deferred=True)
    """The entrants' version ids and then `Tally.numbers()`, as little-endian 64-bit integers."""

    table: Mapped[TableRow] = relationship()
