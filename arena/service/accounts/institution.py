"""Which account someone is, once the institution's login has said who they are. The dashboard talks to the provider."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.errors import ForbiddenError, InputError
from arena.service.accounts import tokens
from arena.service.accounts.listed_ids import MAX_ID, accounts_with, is_an_address
from arena.service.accounts.logins import refuse_if_suspended
from arena.service.permissions import Account, Actor, require_account
from arena.store.database import Store
from arena.store.models import AccountRow


class Identity(NamedTuple):
    issuer: str
    subject: str
    listed_as: str | None
    """The value of the claim by which class lists are matched. It is None if that is missing or unverified."""

    @classmethod
    def of(cls, id_token: Mapping[str, Any], claims: Mapping[str, Any], claim: str) -> "Identity":
        """Raises InputError. Both the token and the claims must have been checked."""
        issuer, subject, value = str(id_token["iss"]), str(id_token["sub"]), claims.get(claim)
        if not (subject and f"{issuer}{subject}".isprintable()):
            raise InputError("the institution's login has given no usable subject")
        # Some providers let people type any address, and some send this flag as text.
        is_verified = claim != "email" or claims.get("email_verified") in (True, "true")
        is_usable = type(value) in (str, int) and 0 < len(str(value)) <= MAX_ID and str(value).isprintable()
        return cls(issuer, subject, str(value) if is_verified and is_usable else None)


def log_in_by_institution(store: Store, identity: Identity) -> Account | None:
    """Return the account that is linked to the identity, or link the one that a class list has made for it.

    An account that has a password is never found by the claim, since its holder may be someone else.
    """
    with store.write(exclusive=True) as session:
        if row := _linked(session, identity):
            refuse_if_suspended(row)
            return Account.of(row)
        columns = [AccountRow.email]
        if store.settings.oidc_claim != "email":
            columns += [AccountRow.external_id, AccountRow.login_id]
        listed = accounts_with(session, identity.listed_as or "", *columns)
        free = [row for row in listed if not row.password_hash and row.issuer != identity.issuer and not row.organiser]
        if len(free) > 1:
            raise ForbiddenError(
                "the class lists have {text} for several accounts: ask the staff to put that right",
                text=identity.listed_as,
            )
        if not free:
            return None
        (row,) = free
        refuse_if_suspended(row)
        row.issuer, row.subject = identity.issuer, identity.subject
        tokens.revoke(session, account_id=row.id)  # A link that was handed out must not get in too.
        return Account.of(row)


def link(store: Store, actor: Actor, identity: Identity) -> None:
    """Let the identity log in to the actor's account, whose password they have just shown."""
    account = require_account(actor)
    with store.write(exclusive=True) as session:
        row = session.get_one(AccountRow, account.id)
        if _linked(session, identity) not in (None, row):
            raise ForbiddenError("that login of the institution belongs to another account here")
        row.issuer, row.subject = identity.issuer, identity.subject
        # A later class list then finds this account, and makes no second one.
        if (value := identity.listed_as) and store.settings.oidc_claim == "email":
            row.email = row.email or (value if is_an_address(value) else None)
        else:
            row.external_id = row.external_id or value


def _linked(session: Session, identity: Identity) -> AccountRow | None:
    return session.scalar(select(AccountRow).filter_by(issuer=identity.issuer, subject=identity.subject))
