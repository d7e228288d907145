"""Bots, their versions, and whether a version may play."""

from sqlalchemy import JSON, ForeignKey, UniqueConstraint, false
from sqlalchemy.orm import Mapped, column_property, mapped_column, relationship

from arena.competition.bot_kind import BotKind
from arena.competition.entered_games import EnteredGames
from arena.game.rules import RULE_SETS, TABLE_SIZES
from arena.reasons import Named, Reason
from arena.store.models.accounts import AccountRow
from arena.store.models.base import Base, ReasonListColumn
from arena.store.models.jobs import JobRow
from arena.store.models.teams import TeamRow
from arena.store.now import Now


class BotRow(Base):
    __tablename__ = "bots"
    __table_args__ = (UniqueConstraint("name", "contest_id"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    """A submitted bot's name is OWNER/NAME, where the owner is its team."""
    contest_id: Mapped[int | None] = mapped_column(ForeignKey("contests.id"), index=True)
    """House bots have none, and are in every contest."""
    kind: Mapped[BotKind] = mapped_column(default="contestant", server_default="contestant")
    barred: Mapped[Reason | None]
    house: Mapped[bool] = mapped_column(default=False)
    remote: Mapped[bool] = mapped_column(default=False)
    owner_id: Mapped[int | None] = mapped_column(ForeignKey("teams.id"), index=True)
    """House bots, and files that were given to `arena tournament`, have no owner."""
    active_version: Mapped[int | None]
    """The number of the version that new tournaments take."""
    retired: Mapped[bool] = mapped_column(default=False)
    rules: Mapped[list[str]] = mapped_column(JSON, default=RULE_SETS)
    players: Mapped[list[int]] = mapped_column(JSON, default=tuple(TABLE_SIZES))
    online_until: Mapped[float] = mapped_column(default=0)
    gateway: Mapped[str | None]
    """The name of the gateway that holds this remote bot, or that held it last."""
    walkouts: Mapped[list[float]] = mapped_column(JSON, default=list)
    """The recent times at which this remote bot left a match and was excused."""

    online: Mapped[bool] = column_property(online_until > Now())
    owner: Mapped[TeamRow | None] = relationship(lazy="joined")

    @property
    def key(self) -> str:
        """What stands for it in tournaments, tables and records: see arena/store/names.py."""
        return f"/{self.id}" if self.owner_id else self.name

    @property
    def named(self) -> Named:
        return Named("bot", self.id, name=self.name)

    @property
    def entered_games(self) -> EnteredGames:
        return EnteredGames(tuple(self.rules), tuple(self.players))

    @entered_games.setter
    def entered_games(self, entered: EnteredGames) -> None:
        self.rules, self.players = list(entered.rules), list(entered.players)

    @property
    def needs_sandbox(self) -> bool:
        """Whether its code runs on our machines, and may do so only in the sandbox."""
        return self.untrusted_owner_id is not None and not self.remote

    @property
    def untrusted_owner_id(self) -> int | None:
        """The id of its owner, or None if the arena trusts the bot because it has no owner or an organiser owns it."""
        return self.owner.id if self.owner and not (self.owner.account and self.owner.account.organiser) else None

    @property
    def competing_team_id(self) -> int | None:
        """The team whose limit of entries it counts against, and whose other bots it must not meet, if any."""
        return self.untrusted_owner_id if self.kind == "contestant" else None

    @property
    def abandoned(self) -> bool:
        """Whether everyone has left its team. It then rests, or one person would have two entries."""
        return (
            self.kind == "contestant" and self.owner is not None and not (self.owner.has_members or self.owner.erased)
        )

    @property
    def withdrawn(self) -> bool:
        """Whether it is out of the rankings and of new tournaments."""
        return self.retired or self.barred is not None or self.abandoned


class VersionRow(Base):
    """One state of a bot's code. It never changes, though its build adds files. A remote bot has one, with no files."""

    __tablename__ = "versions"
    __table_args__ = (UniqueConstraint("bot_id", "number"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    bot_id: Mapped[int] = mapped_column(ForeignKey("bots.id"))
    number: Mapped[int]
    digest: Mapped[str]
    uploader_id: Mapped[int | None] = mapped_column(ForeignKey("accounts.id"))
    message: Mapped[str | None]
    """What its uploader has said about it."""
    deleted: Mapped[bool] = mapped_column(default=False, server_default=false())
    """Whether its files are gone for good. Its games and its rating stay."""
    created_at: Mapped[float] = mapped_column(default=Now())

    bot: Mapped[BotRow] = relationship(lazy="joined", innerjoin=True)
    uploader: Mapped[AccountRow | None] = relationship()


class FileRow(Base):
    __tablename__ = "files"

    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id"), primary_key=True)
    built: Mapped[bool] = mapped_column(primary_key=True)
    path: Mapped[str] = mapped_column(primary_key=True)
    content: Mapped[bytes]


class ValidationRow(Base):
    """The test of an uploaded version. Its job says how far the test has got, and `passed` is its verdict."""

    __tablename__ = "validations"

    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id"), primary_key=True)
    job_id: Mapped[int] = mapped_column(ForeignKey("jobs.id"), unique=True)
    secret: Mapped[str]
    """The seed of its test games."""
    rules: Mapped[list[str]] = mapped_column(JSON)
    players: Mapped[list[int]] = mapped_column(JSON)
    """`rules` and `players` are the games that it is tested in, and that the bot enters once it passes."""
    passed: Mapped[bool | None]
    summary: Mapped[Reason | None]
    position: Mapped[str] = mapped_column(default="")
    output: Mapped[str] = mapped_column(default="")
    build_log: Mapped[str] = mapped_column(default="")
    record: Mapped[str] = mapped_column(default="")
    kinds_passed: Mapped[int | None]
    """If the test takes several jobs, how many kinds of game the earlier ones have passed. The build is then stored."""
    games_passed: Mapped[int] = mapped_column(default=0, server_default="0")
    environment: Mapped[str | None]
    """What the worker offered to bots when it was tested: see `Worker.environment`."""
    notes: Mapped[list[Reason] | None] = mapped_column(ReasonListColumn)
    """What the author should know about the upload itself."""
    quota_mib: Mapped[int | None]
    """The team's quota at the upload, which also bounds what the build may add. Organisers have none."""
    base_mib: Mapped[float | None]
    game_mib: Mapped[float | None]
    """The memory that the version takes by itself, and for each open game, if that was measured."""

    version: Mapped[VersionRow] = relationship()
    job: Mapped[JobRow] = relationship(lazy="joined", innerjoin=True)

    @property
    def entered_games(self) -> EnteredGames:
        return EnteredGames(tuple(self.rules), tuple(self.players))


class ActivationRow(Base):
    """What a submitted bot entered from some time on. Of its rows, a higher id overrides a lower one."""

    __tablename__ = "activations"

    id: Mapped[int] = mapped_column(primary_key=True)
    bot_id: Mapped[int] = mapped_column(ForeignKey("bots.id"), index=True)
    since: Mapped[float]
    """For a version that became active by passing, this is the time of its upload and not of its verdict."""
    version_id: Mapped[int | None] = mapped_column(ForeignKey("versions.id"))
    """The active version. It is empty while the bot is retired."""
    rules: Mapped[list[str]] = mapped_column(JSON)
    players: Mapped[list[int]] = mapped_column(JSON)

    version: Mapped[VersionRow | None] = relationship(lazy="joined")

    @property
    def entered_games(self) -> EnteredGames:
        return EnteredGames(tuple(self.rules), tuple(self.players))


class QuarantineRow(Base):
    """A version that is not played, since its matches keep losing their workers, or since it cannot run."""

    __tablename__ = "quarantines"

    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id"), primary_key=True)
    matches: Mapped[int]
    cannot_run: Mapped[Reason | None]
    """What it lacks on workers with this `environment`. Its matches then wait, and it still enters tournaments."""
    environment: Mapped[str | None]
    created_at: Mapped[float] = mapped_column(default=Now())

    version: Mapped[VersionRow] = relationship(lazy="joined", innerjoin=True)


class PaceRow(Base):
    """What a version cost when it was last measured under some rules: see `Pace`."""

    __tablename__ = "paces"

    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id"), primary_key=True)
    rules: Mapped[str] = mapped_column(primary_key=True)
    players: Mapped[int] = mapped_column(primary_key=True)
    start_seconds: Mapped[float]
    move_seconds: Mapped[float]
    memory_mib: Mapped[float]
