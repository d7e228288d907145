"""Accounts, their tokens, the forms that people have sent, and what staff have done."""

from sqlalchemy import ForeignKey, Index, false, true
from sqlalchemy.orm import Mapped, mapped_column, relationship

from arena.reasons import Named, Reason
from arena.store.models.base import Base, TokenKind
from arena.store.now import Now


class HasListedIds:
    """What a class list has said that a person goes by, as it was typed."""

    email: Mapped[str | None]
    external_id: Mapped[str | None]
    """The institution's ID, such as a student's number."""
    login_id: Mapped[str | None]
    """The name in the list's column of accounts."""


class AccountRow(HasListedIds, Base):
    """Whoever proves one of its listed IDs can get in. So only staff who could hand out a link may change them."""

    __tablename__ = "accounts"
    __table_args__ = (Index(None, "issuer", "subject", unique=True),)

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(unique=True)
    password_hash: Mapped[str]
    """It is empty until an imported account's link has been used, and after an erasure."""
    issuer: Mapped[str | None]
    subject: Mapped[str | None]
    """`issuer` and `subject` say who it is to the institution's login, once that has been used."""
    wants_reminders: Mapped[bool] = mapped_column(default=True, server_default=true())
    organiser: Mapped[bool]
    suspended: Mapped[Reason | None]
    erased: Mapped[bool] = mapped_column(default=False, server_default=false())
    """Whether only a pseudonym is left of it."""
    home_contest_id: Mapped[int | None] = mapped_column(ForeignKey("contests.id"))
    """The contest whose staff have made it, and may look after it."""
    created_at: Mapped[float] = mapped_column(default=Now())

    @property
    def chose_its_name(self) -> bool:
        """Whether someone registered it. A name from a class list may be a student's number, which only staff see."""
        return self.home_contest_id is None

    @property
    def has_a_holder(self) -> bool:
        """Whether anyone can log in to it yet."""
        return bool(self.password_hash or self.subject)

    @property
    def named(self) -> Named:
        return Named("account", self.id, name=self.name)

    def unlink_the_institution(self) -> None:
        self.issuer = self.subject = None


class TokenRow(Base):
    """A browser's login, API token, bot token, invite code, join code or one-time link. Only its hash is kept."""

    __tablename__ = "tokens"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[int] = mapped_column(primary_key=True)
    kind: Mapped[TokenKind]
    digest: Mapped[str] = mapped_column(unique=True)
    label: Mapped[str]
    """A bot token has none, and goes by its bot's name."""
    account_id: Mapped[int | None] = mapped_column(ForeignKey("accounts.id"), index=True)
    bot_id: Mapped[int | None] = mapped_column(ForeignKey("bots.id"))
    team_id: Mapped[int | None] = mapped_column(ForeignKey("teams.id"))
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


class StaffActRow(Base):
    """A line of the staff log. Nothing about it ever changes, except that its free text can be struck out."""

    __tablename__ = "staff_log"

    id: Mapped[int] = mapped_column(primary_key=True)
    contest_id: Mapped[int | None] = mapped_column(ForeignKey("contests.id"), index=True)
    """It is empty for an act on the whole arena."""
    actor_id: Mapped[int | None] = mapped_column(ForeignKey("accounts.id"))
    """It is empty for the operator."""
    subject_id: Mapped[int | None] = mapped_column(ForeignKey("accounts.id"))
    """The account that the act was about, if any."""
    act: Mapped[Reason]
    at: Mapped[float] = mapped_column(default=Now())

    actor: Mapped[AccountRow | None] = relationship(foreign_keys=[actor_id], lazy="joined")
