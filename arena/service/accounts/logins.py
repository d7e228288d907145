"""Registering, logging in, and passwords."""

import re
import secrets
from dataclasses import dataclass
from functools import cache
from typing import Literal, cast
from unicodedata import normalize

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from sqlalchemy.orm import Session

from arena.errors import ForbiddenError, InputError, LoginError, NotFoundError
from arena.service.accounts import queries as accounts
from arena.service.accounts import tokens
from arena.store import config
from arena.store.database import Store
from arena.store.models import AccountRow, TokenKind, TokenRow

Registration = Literal["open", "invite", "closed"]

PASSWORD_LENGTHS = range(8, 257)
LINK_SECONDS = 24 * 3600

# OWASP's minimum for Argon2id: a whole class must be able to log in at once on two cores.
_hasher = PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)


@dataclass(frozen=True)
class Account:
    id: int
    name: str
    organiser: bool
    session_id: str
    """What a login cookie holds."""

    @classmethod
    def of(cls, row: AccountRow) -> "Account":
        return cls(row.id, row.name, row.organiser, f"{row.id}:{row.session_key}")

    def require_organiser(self) -> None:
        if not self.organiser:
            raise ForbiddenError("only an organiser may do that")


def account_name(typed: str) -> str:
    """Phones capitalise a first letter and add a space, so neither matters."""
    return typed.strip().lower()


def registration(store: Store) -> Registration:
    with store.read() as session:
        return _registration(session)


def register(store: Store, name: str, password: str, invite: str = "") -> Account:
    password_hash = _hash(password)
    with store.write(exclusive=True) as session:
        mode = _registration(session)
        if mode == "closed":
            raise ForbiddenError("registration is closed: ask the organiser")
        if mode == "invite" and not tokens.find(session, "invite", invite):
            raise ForbiddenError("this arena needs a valid invite code: ask the organiser for one")
        return _create(session, name, password_hash, organiser=False)


def has_organiser(store: Store) -> bool:
    with store.read() as session:
        return accounts.has_organiser(session)


def setup_token(store: Store) -> str | None:
    """For the link that makes the organiser, as long as there is none."""
    with store.write(exclusive=True) as session:
        return None if accounts.has_organiser(session) else tokens.issue(session, "setup", seconds=LINK_SECONDS)


def become_organiser(store: Store, token: str, name: str, password: str) -> Account:
    password_hash = _hash(password)
    with store.write(exclusive=True) as session:
        _link(session, "setup", token)
        tokens.revoke(session, kind="setup")
        return _create(session, name, password_hash, organiser=True)


def check_link(store: Store, kind: TokenKind, token: str) -> str | None:
    """Raises NotFoundError if it is used or expired. Returns the name of the account that it is for."""
    with store.read() as session:
        account = _link(session, kind, token).account
        return account.name if account else None


def log_in(store: Store, name: str, password: str) -> Account:
    with store.read() as session:
        row = accounts.named(session, account_name(name))
    # An unknown name takes as long as a wrong password.
    if not _matches(row.password_hash if row else _decoy_hash(), password) or row is None:
        raise LoginError("the name or the password is wrong")
    return Account.of(row)


def with_session(store: Store, session_id: str) -> Account | None:
    number, _, key = session_id.partition(":")
    with store.read() as session:
        row = accounts.with_session_key(session, int(number), key)
        return Account.of(row) if row else None


def change_password(store: Store, account: Account, old: str, new: str) -> Account:
    """Ends the account's other browser sessions."""
    try:
        log_in(store, account.name, old)
    except LoginError:
        raise LoginError("the current password is wrong") from None
    password_hash = _hash(new)
    with store.write() as session:
        return _set_password(session, session.get_one(AccountRow, account.id), password_hash)


def reset_token(store: Store, name: str) -> str:
    """The caller has checked that an organiser, or whoever runs the arena's machine, is asking."""
    with store.write(exclusive=True) as session:
        row = accounts.named(session, account_name(name))
        if row is None:
            raise NotFoundError("there is no account of that name")
        tokens.revoke(session, kind="reset", account_id=row.id)
        return tokens.issue(session, "reset", seconds=LINK_SECONDS, account_id=row.id)


def reset_password(store: Store, token: str, password: str) -> Account:
    """Somebody else may have had the account, so its sessions and tokens all end."""
    password_hash = _hash(password)
    with store.write(exclusive=True) as session:
        row = _link(session, "reset", token).account
        assert row is not None
        tokens.revoke(session, account_id=row.id)
        return _set_password(session, row, password_hash)


def _registration(session: Session) -> Registration:
    return cast(Registration, config.get(session, "registration") or "open")


def _link(session: Session, kind: TokenKind, token: str) -> TokenRow:
    if row := tokens.find(session, kind, token):
        return row
    raise NotFoundError("this link has been used or has expired")


def _create(session: Session, typed: str, password_hash: str, *, organiser: bool) -> Account:
    name = account_name(typed)
    # ASCII only, so that nobody can pass for another with a letter that looks the same.
    if not re.fullmatch("[a-z0-9][a-z0-9_-]{1,29}", name):
        raise InputError("a name has 2 to 30 characters from a-z, 0-9, - and _, and starts with a letter or digit")
    if accounts.named(session, name):
        raise InputError(f"the name {name} is taken")
    row = AccountRow(name=name, organiser=organiser, password_hash=password_hash, session_key=secrets.token_hex(16))
    session.add(row)
    session.flush()
    return Account.of(row)


def _set_password(session: Session, row: AccountRow, password_hash: str) -> Account:
    row.password_hash, row.session_key = password_hash, secrets.token_hex(16)
    tokens.revoke(session, kind="reset", account_id=row.id)
    return Account.of(row)


def _hash(password: str) -> str:
    if len(password) not in PASSWORD_LENGTHS:
        raise InputError(f"a password has {PASSWORD_LENGTHS[0]} to {PASSWORD_LENGTHS[-1]} characters")
    return _hasher.hash(_as_bytes(password))


def _matches(password_hash: str, password: str) -> bool:
    try:
        return _hasher.verify(password_hash, _as_bytes(password))
    except VerificationError:
        return False


def _as_bytes(password: str) -> bytes:
    return normalize("NFC", password).encode(errors="surrogatepass")


@cache
def _decoy_hash() -> str:
    return _hasher.hash(secrets.token_bytes())
