"""Accounts and their tokens."""

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from arena.store.models.base import Base, TokenKind
from arena.store.now import Now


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
