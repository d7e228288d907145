"""The members of contests, their teams, and names that lead on after a renaming."""

from typing import TYPE_CHECKING

from sqlalchemy import ForeignKey, UniqueConstraint, exists, false
from sqlalchemy.orm import Mapped, column_property, mapped_column, relationship

from arena.reasons import Named
from arena.store.models.accounts import AccountRow, HasListedIds
from arena.store.models.base import Base, MemberRole
from arena.store.models.contests import ContestRow
from arena.store.now import Now


class TeamRow(Base):
    """What owns bots in a contest. It stays when its last member leaves, since its games do."""

    __tablename__ = "teams"
    __table_args__ = (UniqueConstraint("contest_id", "name"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    contest_id: Mapped[int] = mapped_column(ForeignKey("contests.id"))
    name: Mapped[str]
    """It goes into addresses, commands and the names of bots."""
    title: Mapped[str | None]
    """The name as it was given, with its capitals, spaces and signs."""
    account_id: Mapped[int | None] = mapped_column(ForeignKey("accounts.id"), index=True)
    """For a lone author's team of one, their account. Nobody else can join such a team."""
    erased: Mapped[bool] = mapped_column(default=False, server_default=false())
    """Whether it was erased with its only member."""
    if TYPE_CHECKING:
        has_members: Mapped[bool]

    account: Mapped[AccountRow | None] = relationship(lazy="joined")

    @property
    def shown_name(self) -> str:
        return self.title or self.name

    @property
    def named(self) -> Named:
        return Named("team", self.id, name=self.name)


class MemberRow(HasListedIds, Base):
    __tablename__ = "members"

    contest_id: Mapped[int] = mapped_column(ForeignKey("contests.id"), primary_key=True)
    account_id: Mapped[int] = mapped_column(ForeignKey("accounts.id"), primary_key=True, index=True)
    role: Mapped[MemberRole]
    real_name: Mapped[str] = mapped_column(default="")
    canvas_id: Mapped[str | None]
    canvas_sis_id: Mapped[str | None]
    """The institution's ID as Canvas has it, which another system's list may spell otherwise."""
    team_id: Mapped[int] = mapped_column(ForeignKey("teams.id"), index=True)

    contest: Mapped[ContestRow] = relationship()
    account: Mapped[AccountRow] = relationship()
    team: Mapped[TeamRow] = relationship()


TeamRow.has_members = column_property(exists().where(MemberRow.team_id == TeamRow.id).correlate_except(MemberRow))


class TeamChangeRow(Base):
    """The team that an account is in from some time on. A higher id overrides a lower one, which corrects a slip."""

    __tablename__ = "team_changes"

    id: Mapped[int] = mapped_column(primary_key=True)
    account_id: Mapped[int] = mapped_column(ForeignKey("accounts.id"))
    team_id: Mapped[int] = mapped_column(ForeignKey("teams.id"), index=True)
    since: Mapped[float] = mapped_column(default=Now())
    by_staff: Mapped[bool] = mapped_column(default=False)
    """Whether staff put it there."""


class EntryRow(Base):
    """The bot that a team has named as its entry from some time on. A higher id overrides a lower one."""

    __tablename__ = "entries"

    id: Mapped[int] = mapped_column(primary_key=True)
    team_id: Mapped[int] = mapped_column(ForeignKey("teams.id"), index=True)
    bot_id: Mapped[int | None] = mapped_column(ForeignKey("bots.id"))
    since: Mapped[float] = mapped_column(default=Now())


class FormerNameRow(Base):
    """A name that leads on to the team that had it, or with a `bot_id`, to that bot of the team."""

    __tablename__ = "former_names"

    contest_id: Mapped[int] = mapped_column(ForeignKey("contests.id"), primary_key=True)
    name: Mapped[str] = mapped_column(primary_key=True)
    team_id: Mapped[int] = mapped_column(ForeignKey("teams.id"))
    bot_id: Mapped[int | None] = mapped_column(ForeignKey("bots.id"))


class WithheldNameRow(Base):
    """A name that must not come back. Only a keyed hash is kept: see arena/service/teams/withheld_names.py."""

    __tablename__ = "withheld_names"

    digest: Mapped[str] = mapped_column(primary_key=True)
