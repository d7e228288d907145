"""Getting an account: registering, invite codes, the first organiser, and the organiser's list of accounts."""

import re
from collections.abc import Sequence
from typing import Literal, cast, get_args

from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from arena.errors import ForbiddenError, InputError
from arena.service.accounts import tokens
from arena.service.accounts.logins import account_name, find_account
from arena.service.accounts.passwords import hash_password
from arena.service.accounts.tokens import TokenInfo
from arena.service.paging import Page
from arena.service.permissions import Account, Actor, Right, require
from arena.store import config
from arena.store.database import Store
from arena.store.models import AccountRow

RegistrationMode = Literal["open", "invite", "closed"]

INVITE_DAYS = 30


def register(store: Store, name: str, password: str, invite: str = "") -> Account:
    password_hash = hash_password(password)
    with store.write(exclusive=True) as session:
        mode = _mode(session)
        if mode == "closed":
            raise ForbiddenError("registration is closed: ask the organiser")
        if mode == "invite" and not tokens.find(session, "invite", invite):
            raise ForbiddenError("this arena needs a valid invite code: ask the organiser for one")
        return _create_account(session, name, password_hash, organiser=False)


def registration_mode(store: Store, actor: Actor) -> RegistrationMode:
    require(actor, Right.VISIT)
    with store.read() as session:
        return _mode(session)


def set_registration_mode(store: Store, actor: Actor, mode: str) -> None:
    require(actor, Right.ORGANISE)
    if mode not in get_args(RegistrationMode):
        raise InputError(f"registration is one of: {', '.join(get_args(RegistrationMode))}")
    with store.write(exclusive=True) as session:
        config.put(session, "registration", mode)


def new_invite(store: Store, actor: Actor, label: str) -> str:
    """Return a new invite code. One code admits any number of people, so that a class needs just one."""
    require(actor, Right.ORGANISE)
    with store.write() as session:
        return tokens.issue(session, "invite", tokens.checked_label(label), seconds=INVITE_DAYS * 24 * 3600)


def page_of_invites(store: Store, actor: Actor, page: Page) -> tuple[Sequence[TokenInfo], bool]:
    require(actor, Right.ORGANISE)
    with store.read() as session:
        return page.cut(tokens.listed(session, ["invite"], account_id=None)[page.offset :])


def revoke_invite(store: Store, actor: Actor, invite_id: int) -> None:
    """Revoke an invite code. Nothing happens if it is gone already."""
    require(actor, Right.ORGANISE)
    with store.write() as session:
        if invite_id in [invite.id for invite in tokens.listed(session, ["invite"], account_id=None)]:
            tokens.revoke(session, id=invite_id)


def page_of_accounts(store: Store, actor: Actor, page: Page) -> tuple[list[Account], bool]:
    require(actor, Right.ORGANISE)
    by_name = select(AccountRow).order_by(AccountRow.name).limit(page.limit).offset(page.offset)
    with store.read() as session:
        rows, more = page.cut(session.scalars(by_name).all())
        return [Account.of(row) for row in rows], more


def has_organiser(store: Store, actor: Actor) -> bool:
    require(actor, Right.OPERATE)
    with store.read() as session:
        return _has_organiser(session)


def new_setup_token(store: Store, actor: Actor) -> str | None:
    """Return the token for a one-time link that makes the first organiser, or None if there is an organiser."""
    require(actor, Right.OPERATE)
    with store.write(exclusive=True) as session:
        return None if _has_organiser(session) else tokens.issue(session, "setup", seconds=tokens.LINK_SECONDS)


def become_organiser(store: Store, token: str, name: str, password: str) -> Account:
    """Make the first organiser's account through a setup link. All setup links then stop working."""
    password_hash = hash_password(password)
    with store.write(exclusive=True) as session:
        tokens.one_time_link(session, "setup", token)
        tokens.revoke(session, kind="setup")
        return _create_account(session, name, password_hash, organiser=True)


def _mode(session: Session) -> RegistrationMode:
    return cast(RegistrationMode, config.get(session, "registration") or "open")


def _has_organiser(session: Session) -> bool:
    return bool(session.scalar(select(exists().where(AccountRow.organiser))))


def _create_account(session: Session, typed_name: str, password_hash: str, *, organiser: bool) -> Account:
    name = account_name(typed_name)
    # Names are ASCII only, so that nobody can pass for another with a letter that looks the same.
    if not re.fullmatch("[a-z0-9][a-z0-9_-]{1,29}", name):
        raise InputError("a name has 2 to 30 characters from a-z, 0-9, - and _, and starts with a letter or digit")
    if find_account(session, name):
        raise InputError(f"the name {name} is taken")
    row = AccountRow(name=name, organiser=organiser, password_hash=password_hash)
    session.add(row)
    session.flush()
    return Account.of(row)
