"""The organiser's say in who gets an account."""

from collections.abc import Sequence
from typing import get_args

from arena.errors import InputError
from arena.service.accounts import queries as accounts
from arena.service.accounts import tokens
from arena.service.accounts.api_tokens import TokenInfo, checked_label
from arena.service.accounts.logins import Account, Registration
from arena.service.paging import Page
from arena.store import config
from arena.store.database import Store

INVITE_DAYS = 30


def set_registration(store: Store, organiser: Account, mode: str) -> None:
    organiser.require_organiser()
    if mode not in get_args(Registration):
        raise InputError(f"registration is one of: {', '.join(get_args(Registration))}")
    with store.write(exclusive=True) as session:
        config.put(session, "registration", mode)


def new_invite(store: Store, organiser: Account, label: str) -> str:
    """One code admits any number of people, so that a class needs just one."""
    organiser.require_organiser()
    with store.write() as session:
        return tokens.issue(session, "invite", checked_label(label), seconds=INVITE_DAYS * 24 * 3600)


def invites(store: Store, organiser: Account) -> list[TokenInfo]:
    organiser.require_organiser()
    with store.read() as session:
        return list(map(TokenInfo.of, tokens.listed(session, ["invite"], None)))


def page_of_invites(store: Store, organiser: Account, page: Page) -> tuple[Sequence[TokenInfo], bool]:
    _, offset = page.window
    return page.cut(invites(store, organiser)[offset:])


def revoke_invite(store: Store, organiser: Account, invite_id: int) -> None:
    if invite_id in [invite.id for invite in invites(store, organiser)]:
        with store.write() as session:
            tokens.revoke(session, id=invite_id)


def page_of_accounts(store: Store, organiser: Account, page: Page) -> tuple[list[Account], bool]:
    organiser.require_organiser()
    with store.read() as session:
        rows, more = page.cut(accounts.by_name(session, *page.window))
        return list(map(Account.of, rows)), more
