"""Contests, and their notices."""

from sqlalchemy import JSON, ForeignKey, true
from sqlalchemy.orm import Mapped, mapped_column

from arena.game.rules import Rules
from arena.store.models.base import Base
from arena.store.now import Now

DEFAULT_CONTEST_ID = 1
"""A migration makes this contest, which is always public and never archived."""


class ContestRow(Base):
    __tablename__ = "contests"

    id: Mapped[int] = mapped_column(primary_key=True)
    slug: Mapped[str] = mapped_column(unique=True)
    title: Mapped[str]
    text: Mapped[str] = mapped_column(default="")
    """Its front page, in Markdown."""
    public: Mapped[bool]
    self_enrol: Mapped[bool]
    """Whether any account that can see it may become a contestant."""
    team_size: Mapped[int] = mapped_column(default=1)
    """The largest team that contestants may form themselves. Staff can form larger ones."""
    archived: Mapped[bool] = mapped_column(default=False)
    review: Mapped[bool] = mapped_column(default=True, server_default=true())
    """Whether the arena reviews its games."""
    lessons: Mapped[bool] = mapped_column(default=True, server_default=true())
    """Whether its workshop shows the steps' lessons."""
    rules: Mapped[str | None]
    players: Mapped[int | None]
    list_columns: Mapped[dict[str, str] | None] = mapped_column(JSON(none_as_null=True))
    """What staff have chosen that columns of its class lists mean, by their headings."""
    created_at: Mapped[float] = mapped_column(default=Now())

    @property
    def game(self) -> Rules | None:
        """The only rule set and table size that it plays, if it names one."""
        return Rules(self.rules, self.players) if self.rules and self.players else None


class NoticeRow(Base):
    __tablename__ = "notices"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[int] = mapped_column(primary_key=True)
    contest_id: Mapped[int] = mapped_column(ForeignKey("contests.id"), index=True)
    text: Mapped[str]
    created_at: Mapped[float] = mapped_column(default=Now())
