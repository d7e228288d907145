"""Logging in, staying logged in, and changing or resetting a password."""

from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.errors import ForbiddenError, LoginError, NotFoundError
from arena.reasons import Code, Reason
from arena.service import staff_log
from arena.service.accounts import tokens
from arena.service.accounts.passwords import hash_password, password_matches
from arena.service.permissions import Account, Actor, Right, may_look_after, require, require_account
from arena.service.teams.names import normal_name
from arena.store.database import Store
from arena.store.models import AccountRow, MemberRow, TokenKind

LOGIN_SECONDS = 14 * 86400
MAX_LOGINS = 50
"""How many browsers may be logged in to one account. A further login ends the oldest."""


def find_account(session: Session, typed: str) -> AccountRow | None:
    name = normal_name(typed)
    return session.scalar(select(AccountRow).where(AccountRow.name == name)) if name.isprintable() else None


def account_in_care(session: Session, actor: Actor, typed: str, right: Right) -> AccountRow:
    """Return an account that the actor may look after with this right. Only organisers learn which ones exist."""
    row = find_account(session, typed)
    if row is None or row.erased or not may_look_after(session, actor, row, right):
        require(actor, Right.ORGANISE)
        raise NotFoundError("there is no account of that name")
    return row


def log_in(store: Store, name: str, password: str) -> Account:
    with store.read() as session:
        row = find_account(session, name)
    if not password_matches(row.password_hash if row else None, password) or row is None:
        raise LoginError("the name or the password is wrong")
    refuse_if_suspended(row)
    return Account.of(row)


@dataclass(frozen=True)
class OwnAccess:
    has_password: bool
    is_linked: bool
    """Whether the institution's login leads to it."""
    addresses: list[str]
    wants_reminders: bool


def own_access(store: Store, actor: Actor) -> OwnAccess:
    account = require_account(actor)
    with store.read() as session:
        row = session.get_one(AccountRow, account.id)
        addresses = {row.email, *session.scalars(select(MemberRow.email).filter_by(account_id=row.id))}
        return OwnAccess(
            bool(row.password_hash), bool(row.subject), sorted(filter(None, addresses)), row.wants_reminders
        )


def begin_login(store: Store, actor: Actor) -> str:
    """Return a token for the cookie of a browser that has shown who the actor is."""
    account = require_account(actor)
    with store.write() as session:
        for old in tokens.listed(session, ["login"], account.id)[: 1 - MAX_LOGINS]:
            tokens.revoke(session, id=old.id)
        return tokens.issue(session, "login", seconds=LOGIN_SECONDS, account_id=account.id)


def account_for_login(store: Store, token: str) -> Account | None:
    """Return the account that a browser's login stands for, or None if that has ended."""
    with store.read() as session:
        row = tokens.find(session, "login", token)
        return Account.of(row.account) if row and row.account else None


def end_login(store: Store, token: str) -> None:
    """End a browser's login, so that no copy of its cookie works any more. Whoever has the token may do that."""
    with store.write() as session:
        if row := tokens.find(session, "login", token):
            session.delete(row)


def change_password(store: Store, actor: Actor, old: str, new: str) -> None:
    """Change the actor's own password. All that the old one could get ends: logins, API tokens, reset links, and the
    link to the institution's login.

    Bot tokens stay, since they can only play, and a remote bot may be in the middle of a tournament.
    """
    account = require_account(actor)
    try:
        log_in(store, account.name, old)
    except LoginError:
        raise LoginError("the current password is wrong") from None
    password_hash = hash_password(new)
    with store.write() as session:
        row = session.get_one(AccountRow, account.id)
        row.password_hash = password_hash
        row.unlink_the_institution()
        for kind in ("login", "api", "upload", "reset"):
            tokens.revoke(session, kind=kind, account_id=account.id)


def new_reset_token(store: Store, actor: Actor, name: str) -> str:
    """Return the token for a one-time link that sets the account's password.

    Someone else may have the account, so its logins, tokens and earlier links end at once, as does its link to the
    institution's login.
    """
    with store.write(exclusive=True) as session:
        row = account_in_care(session, actor, name, Right.RUN_CONTEST)
        staff_log.record_for_arena(session, actor, Reason(Code.MADE_RESET_LINK, account=row.named), about=row)
        tokens.revoke(session, account_id=row.id)
        row.unlink_the_institution()
        return tokens.issue(session, "reset", seconds=tokens.LINK_SECONDS, account_id=row.id)


def check_link(store: Store, kind: TokenKind, token: str) -> str | None:
    """Return the name of the account that a one-time link is for, if any. Raises NotFoundError if it is not valid."""
    with store.read() as session:
        account = tokens.one_time_link(session, kind, token).account
        return account.name if account else None


def reset_password(store: Store, token: str, password: str) -> Account:
    """Set a password through a reset link. Logins and tokens that were got with the old one meanwhile end."""
    password_hash = hash_password(password)
    with store.write(exclusive=True) as session:
        row = tokens.one_time_link(session, "reset", token).account
        assert row is not None
        refuse_if_suspended(row)
        tokens.revoke(session, account_id=row.id)
        row.password_hash = password_hash
        row.unlink_the_institution()
        return Account.of(row)


def refuse_if_suspended(row: AccountRow) -> None:
    if row.suspended:
        raise ForbiddenError(
            "this account is suspended, until staff lift that. Their reason: {suspended}", suspended=row.suspended
        )
