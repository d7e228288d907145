"""The schema. A change here needs a migration, and a test compares the two.

Times are seconds since the epoch on the database's clock, so machines need not agree on the time.
"""

from dataclasses import replace
from typing import Any, ClassVar, Literal

from sqlalchemy import JSON, BigInteger, Double, ForeignKey, Index, LargeBinary, MetaData, String, UniqueConstraint
from sqlalchemy.orm import DeclarativeBase, Mapped, column_property, mapped_column, relationship

from arena.competition.entry import Entry
from arena.competition.pool import Pool
from arena.competition.terms import Terms
from arena.game.rules import RULE_SETS, TABLE_SIZES, Rules
from arena.rating.standing import Standing
from arena.referee.clock import parse_clock
from arena.store.now import Now

LARGEST_ID = 2**31 - 1

MatchState = Literal["planned", "queued", "running", "done", "failed", "cancelled"]
MatchKind = Literal["validation", "challenge", "tournament", "ladder"]
TournamentState = Literal["scheduled", "running", "paused", "stalled", "finished", "cancelled"]
TokenKind = Literal["api", "bot", "invite", "reset", "setup"]


class Base(DeclarativeBase):
    # SQLite can only alter a constraint that has a name.
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        }
    )
    type_annotation_map: ClassVar[dict[Any, Any]] = {
        float: Double,
        bytes: LargeBinary,
        **dict.fromkeys([MatchState, MatchKind, TournamentState, TokenKind], String),
    }


class ConfigRow(Base):
    """The arena's own secrets, and what the organiser sets on the dashboard."""

    __tablename__ = "config"

    key: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[str]


class AccountRow(Base):
    __tablename__ = "accounts"

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(unique=True)
    password_hash: Mapped[str]
    organiser: Mapped[bool]
    session_key: Mapped[str]
    """Part of every login cookie, so changing it ends them all."""
    created_at: Mapped[float] = mapped_column(default=Now())


class TokenRow(Base):
    """An API token, bot token, invite code or one-time link. Only its hash is kept."""

    __tablename__ = "tokens"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[int] = mapped_column(primary_key=True)
    kind: Mapped[TokenKind]
    digest: Mapped[str] = mapped_column(unique=True)
    label: Mapped[str]
    account_id: Mapped[int | None] = mapped_column(ForeignKey("accounts.id"), index=True)
    bot_id: Mapped[int | None] = mapped_column(ForeignKey("bots.id"))
    created_at: Mapped[float] = mapped_column(default=Now())
    expires_at: Mapped[float | None]

    account: Mapped[AccountRow | None] = relationship()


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
    def entry(self) -> Entry:
        return Entry(tuple(self.rules), tuple(self.players))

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


class _Fitted:
    """Has standings, which the scheduler brings up to date."""

    changes: Mapped[int] = mapped_column(default=0)
    """Raised by whatever may change them."""
    changes_fitted: Mapped[int] = mapped_column(default=0)
    games_fitted: Mapped[int] = mapped_column(BigInteger, default=0)
    refit_at: Mapped[float] = mapped_column(default=0)


class _Ranked:
    """A row of the latest fit, which can always be rebuilt from the matches."""

    rank: Mapped[int | None]
    """From 1. Empty if it is not listed."""
    stored_standing: Mapped[dict[str, Any] | None] = mapped_column("standing", JSON(none_as_null=True))
    meetings: Mapped[bytes | None] = mapped_column(deferred=True)
    """For each opponent: its version id in a pool or its number in a tournament, the games and the points, as
    little-endian 32-bit integers."""

    @property
    def standing(self) -> Standing:
        assert self.stored_standing is not None
        stored = Standing(**self.stored_standing)
        return replace(stored, win_rate_by_seat=tuple(stored.win_rate_by_seat))


class PoolRow(_Fitted, Base):
    __tablename__ = "pools"
    __table_args__ = (UniqueConstraint("rules", "players", "options", "clock"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    rules: Mapped[str]
    players: Mapped[int]
    options: Mapped[str]
    """Sorted, and separated by spaces."""
    clock: Mapped[str]
    ladder_target: Mapped[int | None]
    """The margin in Elo that its ladder plays for, or empty if it has none."""
    ladder_rests_until: Mapped[float] = mapped_column(default=0)

    @property
    def pool(self) -> Pool:
        return Pool(Rules.of(self.rules, self.players, self.options.split()), parse_clock(self.clock))


class RatingRow(_Ranked, Base):
    __tablename__ = "ratings"
    __table_args__ = (Index(None, "pool_id", "rank"),)

    pool_id: Mapped[int] = mapped_column(ForeignKey("pools.id"), primary_key=True)
    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id"), primary_key=True, index=True)
    games: Mapped[int]
    trend: Mapped[float | None]
    last_point: Mapped[list[float]] = mapped_column(JSON)
    """The time, Elo and games of its latest row in the history."""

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


class StyleRow(Base):
    """What `count_styles` has counted in a version's rated games."""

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
    reason: Mapped[str]
    output: Mapped[str]

    pool: Mapped[PoolRow] = relationship()


class TournamentRow(_Fitted, Base):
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


class ParticipantRow(_Ranked, Base):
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
    lag: Mapped[float | None]
    """The longest that its referee has been late, in seconds."""
    lost_at: Mapped[float | None]
    """When it first lost its worker."""
    mostly_forfeited: Mapped[bool] = mapped_column(default=False)
    sums: Mapped[bytes | None] = mapped_column(deferred=True)
    """The entrants' version ids and then `Tally.numbers()`, as little-endian 64-bit integers."""

    table: Mapped[TableRow] = relationship()


class ChunkRow(Base):
    """The records of consecutive deals, compressed."""

    __tablename__ = "chunks"

    id: Mapped[int] = mapped_column(primary_key=True)
    match_id: Mapped[int] = mapped_column(ForeignKey("matches.id"), index=True)
    codec: Mapped[str]
    data: Mapped[bytes]


class GameRow(Base):
    """Where a game's record is. Its key makes it impossible to store a game twice."""

    __tablename__ = "games"
    __table_args__ = ({"sqlite_with_rowid": False},)

    table_id: Mapped[int] = mapped_column(ForeignKey("tables.id"), primary_key=True)
    deal: Mapped[int] = mapped_column(primary_key=True)
    rotation: Mapped[int] = mapped_column(primary_key=True)
    chunk_id: Mapped[int] = mapped_column(ForeignKey("chunks.id"))
    places: Mapped[str]
    """One digit for each entrant, by position."""
    forfeited: Mapped[int]
    """One bit for each entrant, by position."""


class PlayRow(Base):
    """A visitor's game against copies of a house bot."""

    __tablename__ = "plays"

    key: Mapped[str] = mapped_column(primary_key=True)
    """What the visitor's cookie holds."""
    secret: Mapped[str]
    rules: Mapped[str]
    players: Mapped[int]
    options: Mapped[list[str]] = mapped_column(JSON)
    opponent: Mapped[str]
    seat: Mapped[int]
    moves: Mapped[str]
    moved_at: Mapped[float] = mapped_column(default=Now(), index=True)


class HeartbeatRow(Base):
    """A worker, scheduler or gateway that was alive lately."""

    __tablename__ = "heartbeats"

    name: Mapped[str] = mapped_column(primary_key=True)
    role: Mapped[str] = mapped_column(primary_key=True)
    slots: Mapped[int]
    sandboxed: Mapped[bool]
    details: Mapped[dict[str, Any]] = mapped_column(JSON)
    """What a worker offers to bots, or where a gateway listens."""
    seen_at: Mapped[float]


class CounterRow(Base):
    """A total for the metrics."""

    __tablename__ = "counters"

    name: Mapped[str] = mapped_column(primary_key=True)
    label: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[int] = mapped_column(BigInteger)
