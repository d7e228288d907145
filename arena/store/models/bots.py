"""Bots, their versions, and whether a version may play."""

from sqlalchemy import JSON, ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, column_property, mapped_column, relationship

from arena.competition.entered_games import EnteredGames
from arena.game.rules import RULE_SETS, TABLE_SIZES
from arena.store.models.accounts import AccountRow
from arena.store.models.base import Base
from arena.store.now import Now


class BotRow(Base):
    __tablename__ = "bots"

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(unique=True)
    """OWNER/NAME if it has an owner."""
    house: Mapped[bool] = mapped_column(default=False)
    remote: Mapped[bool] = mapped_column(default=False)
    owner_id: Mapped[int | None] = mapped_column(ForeignKey("accounts.id"), index=True)
    """Empty for house bots and for files given to `arena tournament`."""
    active_version: Mapped[int | None]
    """The number of the version that new tournaments take."""
    retired: Mapped[bool] = mapped_column(default=False)
    rules: Mapped[list[str]] = mapped_column(JSON, default=RULE_SETS)
    players: Mapped[list[int]] = mapped_column(JSON, default=tuple(TABLE_SIZES))
    online_until: Mapped[float] = mapped_column(default=0)
    walkouts: Mapped[list[float]] = mapped_column(JSON, default=list)
    """When it last left a match, and was excused."""

    online: Mapped[bool] = column_property(online_until > Now())
    owner: Mapped[AccountRow | None] = relationship(lazy="joined")

    @property
    def entry(self) -> EnteredGames:
        return EnteredGames(tuple(self.rules), tuple(self.players))

    @property
    def stranger_id(self) -> int | None:
        """The owner, unless the arena trusts the bot: it is the house's or an organiser's."""
        return self.owner.id if self.owner and not self.owner.organiser else None


class VersionRow(Base):
    """Never changed once written, though its build adds files. A remote bot has one, without files."""

    __tablename__ = "versions"
    __table_args__ = (UniqueConstraint("bot_id", "number"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    bot_id: Mapped[int] = mapped_column(ForeignKey("bots.id"))
    number: Mapped[int]
    digest: Mapped[str]
    created_at: Mapped[float] = mapped_column(default=Now())

    bot: Mapped[BotRow] = relationship(lazy="joined", innerjoin=True)


class FileRow(Base):
    __tablename__ = "files"

    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id"), primary_key=True)
    built: Mapped[bool] = mapped_column(primary_key=True)
    path: Mapped[str] = mapped_column(primary_key=True)
    content: Mapped[bytes]


class ValidationRow(Base):
    """The test of an uploaded version. It is scheduled as the one match of a table of its own."""

    __tablename__ = "validations"

    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id"), primary_key=True)
    table_id: Mapped[int] = mapped_column(ForeignKey("tables.id"), unique=True)
    rules: Mapped[list[str]] = mapped_column(JSON)
    players: Mapped[list[int]] = mapped_column(JSON)
    """With `rules`, what it is tested in, and what the bot enters once it passes."""
    passed: Mapped[bool | None]
    summary: Mapped[str] = mapped_column(default="")
    position: Mapped[str] = mapped_column(default="")
    output: Mapped[str] = mapped_column(default="")
    build_log: Mapped[str] = mapped_column(default="")
    record: Mapped[str] = mapped_column(default="")


class QuarantineRow(Base):
    """A version that is not played, since its matches keep losing their workers."""

    __tablename__ = "quarantines"

    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id"), primary_key=True)
    matches: Mapped[int]
    created_at: Mapped[float] = mapped_column(default=Now())

    version: Mapped[VersionRow] = relationship(lazy="joined", innerjoin=True)
