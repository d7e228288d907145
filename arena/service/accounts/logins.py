"""Logging in, staying logged in, and changing or resetting a password."""

import secrets

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.errors import LoginError, NotFoundError
from arena.service.accounts import tokens
from arena.service.accounts.passwords import hash_password, password_matches
from arena.service.permissions import Account, Actor, Right, require, require_account
from arena.store.database import Store
from arena.store.models import AccountRow, TokenKind


def account_name(typed: str) -> str:
    """Return a typed name as it is stored. Phones capitalise a first letter and add a space, so neither matters."""
    return typed.strip().lower()


def find_account(session: Session, typed: str) -> AccountRow | None:
    name = account_name(typed)
    return session.scalar(select(AccountRow).where(AccountRow.name == name)) if name.isprintable() else None


def log_in(store: Store, name: str, password: str) -> Account:
    with store.read() as session:
        row = find_account(session, name)
    if not password_matches(row.password_hash if row else None, password) or row is None:
        raise LoginError("the name or the password is wrong")
    return Account.of(row)


def account_for_session(store: Store, session_id: str) -> Account | None:
    """Return the account that a login cookie stands for, or None if its sessions have been ended."""
    account_id, _, key = session_id.partition(":")
    with store.read() as session:
        row = session.scalar(select(AccountRow).where(AccountRow.id == int(account_id), AccountRow.session_key == key))
        return Account.of(row) if row else None


def change_password(store: Store, actor: Actor, old: str, new: str) -> Account:
    """Change the actor's own password. This ends all its browser sessions, so log in again with what is returned."""
    account = require_account(actor)
    try:
        log_in(store, account.name, old)
    except LoginError:
        raise LoginError("the current password is wrong") from None
    password_hash = hash_password(new)
    with store.write() as session:
        return _set_password(session, session.get_one(AccountRow, account.id), password_hash)


def new_reset_token(store: Store, actor: Actor, name: str) -> str:
    """Return the token for a one-time link that sets the account's password. Earlier links stop working."""
    require(actor, Right.ORGANISE)
    with store.write(exclusive=True) as session:
        row = find_account(session, name)
        if row is None:
            raise NotFoundError("there is no account of that name")
        tokens.revoke(session, kind="reset", account_id=row.id)
        return tokens.issue(session, "reset", seconds=tokens.LINK_SECONDS, account_id=row.id)


def check_link(store: Store, kind: TokenKind, token: str) -> str | None:
    """Return the name of the account that a one-time link is for, if any. Raises NotFoundError if it is not valid."""
    with store.read() as session:
        account = tokens.one_time_link(session, kind, token).account
        return account.name if account else None


def reset_password(store: Store, token: str, password: str) -> Account:
    """Set a password through a reset link. Someone else may have had the account, so its sessions and tokens end."""
    password_hash = hash_password(password)
    with store.write(exclusive=True) as session:
        row = tokens.one_time_link(session, "reset", token).account
        assert row is not None
        tokens.revoke(session, account_id=row.id)
        return _set_password(session, row, password_hash)


def _set_password(session: Session, row: AccountRow, password_hash: str) -> Account:
    row.password_hash, row.session_key = password_hash, secrets.token_hex(16)
    tokens.revoke(session, kind="reset", account_id=row.id)
    return Account.of(row)
