"""Mail that is to be sent, or that lately was."""

from sqlalchemy import ForeignKey, String, false
from sqlalchemy.orm import Mapped, mapped_column, relationship

from arena.store.models.accounts import AccountRow
from arena.store.models.base import Base, MailKind
from arena.store.now import Now


class MailRow(Base):
    """Its address, its text and its link are made when it is sent. So it holds no secret, and follows a correction."""

    __tablename__ = "mails"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[int] = mapped_column(primary_key=True)
    kind: Mapped[MailKind] = mapped_column(String)
    account_id: Mapped[int | None] = mapped_column(ForeignKey("accounts.id"), index=True)
    """It is empty for a reset that named nobody, which is stored too, so that it takes as long."""
    contest_id: Mapped[int | None] = mapped_column(ForeignKey("contests.id"))
    tournament_id: Mapped[int | None] = mapped_column(ForeignKey("tournaments.id"), index=True)
    deadline: Mapped[float | None]
    """What a reminder is about. An extension gets a reminder of its own."""
    created_at: Mapped[float] = mapped_column(default=Now())
    due_at: Mapped[float | None] = mapped_column(default=0, index=True)
    """When it is tried next. This is empty once it is sent or given up."""
    attempts: Mapped[int] = mapped_column(default=0)
    sent: Mapped[bool] = mapped_column(default=False, server_default=false())
    problem: Mapped[str | None]
    """Why the latest attempt failed."""

    account: Mapped[AccountRow | None] = relationship(lazy="joined")
