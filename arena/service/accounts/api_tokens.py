"""The tokens on an account's page: making API tokens, and listing and revoking API tokens and bot tokens."""

from dataclasses import replace

from arena.errors import InputError, NotFoundError
from arena.service.accounts import tokens
from arena.service.accounts.tokens import TokenInfo
from arena.service.permissions import Account, Actor, require_account
from arena.store.database import Store

MAX_API_TOKENS = 20


def new_api_token(store: Store, actor: Actor, label: str, *, upload_only: bool = False) -> str:
    account = require_account(actor)
    with store.write(exclusive=True) as session:
        if len(tokens.listed(session, ["api", "upload"], account.id)) >= MAX_API_TOKENS:
            raise InputError(
                "you have {limit} API tokens, the limit: revoke one on your account page", limit=MAX_API_TOKENS
            )
        return tokens.issue(
            session, "upload" if upload_only else "api", tokens.checked_label(label), account_id=account.id
        )


def account_for_api_token(store: Store, token: str) -> Account | None:
    with store.read() as session:
        row = tokens.find(session, "api", token) or tokens.find(session, "upload", token)
        return replace(Account.of(row.account), upload_only=row.kind == "upload") if row and row.account else None


def own_tokens(store: Store, actor: Actor) -> list[TokenInfo]:
    account = require_account(actor)
    with store.read() as session:
        return tokens.listed(session, ["api", "upload", "bot"], account.id)


def revoke_token(store: Store, actor: Actor, token_id: int) -> None:
    """Revoke one of the actor's own tokens. Anyone else's is reported as not found."""
    if token_id not in [token.id for token in own_tokens(store, actor)]:
        raise NotFoundError("you have no such token")
    with store.write() as session:
        tokens.revoke(session, id=token_id)
