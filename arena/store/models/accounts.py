"""Accounts, their tokens, and the forms that people have sent."""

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
    created_at: Mapped[float] = mapped_column(default=Now())


class TokenRow(Base):
    """A browser's login, API token, bot token, invite code or one-time link. Only its hash is kept."""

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


class FormReceiptRow(Base):
    """A form that was sent, so that it is not carried out a second time."""

    __tablename__ = "form_receipts"

    key: Mapped[str] = mapped_column(primary_key=True)
    answer: Mapped[bytes | None]
    """The answer that it got, encrypted. It is empty while the form is being carried out."""
    expires_at: Mapped[float] = mapped_column(index=True)
