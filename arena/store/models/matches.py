"""Tables, the bots that sit at them, and their matches."""

from sqlalchemy import ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from arena.competition.audience import Audience
from arena.store.models.base import Base, JobKind
from arena.store.models.bots import VersionRow
from arena.store.models.jobs import JobRow
from arena.store.models.pools import PoolRow
from arena.store.models.seats import HasKey


class TableRow(Base):
    """A group of bots and the deals that they are to play, for a tournament, a challenge or a ladder."""

    __tablename__ = "tables"
    __table_args__ = (
        UniqueConstraint("tournament_id", "number"),
        Index(None, "tournament_id", "matches_planned", "number"),
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    tournament_id: Mapped[int | None] = mapped_column(ForeignKey("tournaments.id"))
    number: Mapped[int]
    """Its number within its tournament. The secret and this number determine its deals."""
    deal_set: Mapped[int | None]
    """In a milestone, this determines its deals in place of its number, so that all teams get the same ones."""
    pool_id: Mapped[int] = mapped_column(ForeignKey("pools.id"), index=True)
    secret: Mapped[str]
    kind: Mapped[JobKind]
    """The jobs of its matches get this kind, and also the next three columns."""
    priority: Mapped[int]
    team_id: Mapped[int | None] = mapped_column(ForeignKey("teams.id"))
    needs_sandbox: Mapped[bool]
    rated: Mapped[bool]
    audience: Mapped[Audience] = mapped_column(default="everyone", server_default="everyone")
    """Who may see its games. It is never "own", and in a members-only contest it is never "members"."""
    void: Mapped[bool] = mapped_column(default=False)
    """Whether a bot here was disqualified or replaced, so that the table's games do not count in the tournament."""
    remote: Mapped[bool]
    """Whether a remote bot sits here."""
    deals: Mapped[int]
    deals_unplanned: Mapped[int] = mapped_column(index=True)
    """How many of its deals are not in a match yet."""
    matches_planned: Mapped[int] = mapped_column(default=0)

    pool: Mapped[PoolRow] = relationship()
    participants: Mapped[list["TableParticipantRow"]] = relationship(order_by="TableParticipantRow.position")


class TableParticipantRow(HasKey, Base):
    """A version at a table, under the key that it has in that table's records."""

    __tablename__ = "table_participants"
    __table_args__ = (Index(None, "version_id", "table_id", "position"),)

    table_id: Mapped[int] = mapped_column(ForeignKey("tables.id"), primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    """Its index among the table's bots. This is not its seat, which changes from game to game."""
    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id"))
    key: Mapped[str]
    forfeits: Mapped[int] = mapped_column(default=0)

    version: Mapped[VersionRow] = relationship()


class MatchRow(Base):
    """A run of consecutive deals at one table, stored all at once. Its job is that of the heat that it is in now."""

    __tablename__ = "matches"
    __table_args__ = (UniqueConstraint("table_id", "first_deal"), Index(None, "tournament_id", "id"))

    id: Mapped[int] = mapped_column(primary_key=True)
    job_id: Mapped[int] = mapped_column(ForeignKey("jobs.id"), index=True)
    table_id: Mapped[int] = mapped_column(ForeignKey("tables.id"))
    tournament_id: Mapped[int | None] = mapped_column(ForeignKey("tournaments.id"))
    first_deal: Mapped[int]
    deals: Mapped[int]
    rated: Mapped[bool]
    earlier_attempts: Mapped[int] = mapped_column(default=0, server_default="0")
    """How many attempts its earlier jobs have made. Each attempt at a remote bot's table needs shuffles of its own."""
    progress: Mapped[bytes | None] = mapped_column(deferred=True)
    """The games so far of a match that was parked, packed by arena/store/parking.py."""
    games_parked: Mapped[int] = mapped_column(default=0, server_default="0")
    """How many of those games are over."""
    parked_in_attempt: Mapped[int | None]
    serial: Mapped[int | None] = mapped_column(index=True)
    """This is higher for a match that was stored later."""
    sums: Mapped[bytes | None] = mapped_column(deferred=True)
    """Its results, packed by arena/store/packing.py. They are empty until its games are stored."""

    job: Mapped[JobRow] = relationship(lazy="joined", innerjoin=True)
    table: Mapped[TableRow] = relationship()

    @property
    def deal_numbers(self) -> range:
        return range(self.first_deal, self.first_deal + self.deals)
