"""Getting an account: registering, invite codes, and the first organiser."""

from collections.abc import Sequence
from typing import Literal, cast, get_args

from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from arena.errors import ForbiddenError, InputError
from arena.reasons import Code, Reason, typed_text
from arena.service import staff_log
from arena.service.accounts import tokens
from arena.service.accounts.passwords import hash_password
from arena.service.accounts.tokens import TokenInfo
from arena.service.paging import Page
from arena.service.permissions import Account, Actor, Right, require
from arena.service.teams import membership
from arena.service.teams.names import TakenNames, checked_account_name
from arena.store import config
from arena.store.database import Locked, Store
from arena.store.models import DEFAULT_CONTEST_ID, AccountRow, ContestRow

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
        raise InputError("registration is one of: {choices}", choices=", ".join(get_args(RegistrationMode)))
    with store.write(exclusive=True) as session:
        config.put(session, "registration", mode)
        staff_log.record_for_arena(session, actor, Reason(Code.SET_REGISTRATION, mode=mode))


def new_invite(store: Store, actor: Actor, label: str) -> str:
    """Return a new invite code. One code admits any number of people, so that a class needs just one."""
    require(actor, Right.ORGANISE)
    with store.write() as session:
        label = tokens.checked_label(label)
        staff_log.record_for_arena(session, actor, Reason(Code.MADE_INVITE, label=typed_text(label)))
        return tokens.issue(session, "invite", label, seconds=INVITE_DAYS * 24 * 3600)


def page_of_invites(store: Store, actor: Actor, page: Page) -> tuple[Sequence[TokenInfo], bool]:
    require(actor, Right.ORGANISE)
    with store.read() as session:
        return page.of(tokens.listed(session, ["invite"], account_id=None))


def revoke_invite(store: Store, actor: Actor, invite_id: int) -> None:
    """Revoke an invite code. Nothing happens if it is gone already."""
    require(actor, Right.ORGANISE)
    with store.write() as session:
        for invite in tokens.listed(session, ["invite"], account_id=None):
            if invite.id == invite_id:
                tokens.revoke(session, id=invite_id)
                staff_log.record_for_arena(session, actor, Reason(Code.REVOKED_INVITE, label=typed_text(invite.label)))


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


def _create_account(session: Locked, typed_name: str, password_hash: str, *, organiser: bool) -> Account:
    name = TakenNames(session).claim(checked_account_name(typed_name))
    row = AccountRow(name=name, organiser=organiser, password_hash=password_hash)
    session.add(row)
    session.flush()
    if session.get_one(ContestRow, DEFAULT_CONTEST_ID).self_enrol:
        membership.enrol(session, DEFAULT_CONTEST_ID, row)
    return Account.of(row)
