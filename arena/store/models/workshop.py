"""The workshop's drafts and trials, and the steps that teams have won."""

from typing import Any

from sqlalchemy import JSON, ForeignKey, Index, String
from sqlalchemy.orm import Mapped, mapped_column, relationship

from arena.reasons import Reason
from arena.store.models.base import Base, TrialPurpose
from arena.store.models.bots import VersionRow
from arena.store.models.jobs import JobRow
from arena.store.now import Now


class DraftRow(Base):
    """Text from the editor. It belongs to an account and not to a team, so a change of teams loses none."""

    __tablename__ = "drafts"
    __table_args__ = (Index(None, "account_id", "contest_id"), {"sqlite_autoincrement": True})

    id: Mapped[int] = mapped_column(primary_key=True)
    account_id: Mapped[int] = mapped_column(ForeignKey("accounts.id"))
    contest_id: Mapped[int] = mapped_column(ForeignKey("contests.id"))
    language: Mapped[str]
    revision: Mapped[int] = mapped_column(default=1)
    saved_at: Mapped[float] = mapped_column(default=Now())
    window: Mapped[str | None]
    """The id of the browser's window in which it was typed last."""
    edits: Mapped[int] = mapped_column(default=0)
    """How many edits that window had made by then."""
    source: Mapped[bytes] = mapped_column(deferred=True)


class TrialRow(Base):
    """A private job with text from the editor. It holds no names, and expires with its job."""

    __tablename__ = "trials"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[int] = mapped_column(primary_key=True)
    job_id: Mapped[int] = mapped_column(ForeignKey("jobs.id"), unique=True)
    team_id: Mapped[int] = mapped_column(ForeignKey("teams.id"), index=True)
    account_id: Mapped[int] = mapped_column(ForeignKey("accounts.id"))
    created_at: Mapped[float] = mapped_column(default=Now(), index=True)
    purpose: Mapped[TrialPurpose] = mapped_column(String)
    language: Mapped[str]
    rules: Mapped[str]
    players: Mapped[int]
    deals: Mapped[int]
    opponent: Mapped[str | None]
    """The name of a step or a house bot. Any other opponent is a version."""
    opponent_version_id: Mapped[int | None] = mapped_column(ForeignKey("versions.id"))
    question_move: Mapped[int | None]
    """The move of the `question` that the bot is asked for."""
    fault: Mapped[Reason | None]
    result: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True))
    question: Mapped[str | None] = mapped_column(deferred=True)
    """A game's record."""
    source: Mapped[bytes] = mapped_column(deferred=True)
    games: Mapped[bytes | None] = mapped_column(deferred=True)
    """The games that can be watched, as compressed JSON."""

    job: Mapped[JobRow] = relationship(lazy="joined", innerjoin=True)
    opponent_version: Mapped[VersionRow | None] = relationship()


class StepRow(Base):
    __tablename__ = "steps"

    team_id: Mapped[int] = mapped_column(ForeignKey("teams.id"), primary_key=True)
    opponent: Mapped[str] = mapped_column(primary_key=True)
    won_at: Mapped[float] = mapped_column(default=Now())
