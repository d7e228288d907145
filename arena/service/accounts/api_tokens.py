"""An account's API tokens and bot tokens."""

from dataclasses import dataclass

from arena.errors import InputError, NotFoundError
from arena.service.accounts import tokens
from arena.service.accounts.logins import Account
from arena.store.database import Store
from arena.store.models import TokenRow

MAX_API_TOKENS = 20
MAX_LABEL = 60


@dataclass(frozen=True)
class TokenInfo:
    id: int
    kind: str
    label: str
    created_at: float
    expires_at: float | None

    @classmethod
    def of(cls, row: TokenRow) -> "TokenInfo":
        return cls(row.id, row.kind, row.label, row.created_at, row.expires_at)


def checked_label(typed: str) -> str:
    label = typed.strip() or "unnamed"
    if len(label) > MAX_LABEL or not label.isprintable():
        raise InputError(f"a label has up to {MAX_LABEL} printable characters")
    return label


def new_api_token(store: Store, account: Account, label: str) -> str:
    with store.write(exclusive=True) as session:
        if len(tokens.listed(session, ["api"], account.id)) >= MAX_API_TOKENS:
            raise InputError(f"you have {MAX_API_TOKENS} API tokens, the limit: revoke one on your account page")
        return tokens.issue(session, "api", checked_label(label), account_id=account.id)


def with_api_token(store: Store, token: str) -> Account | None:
    with store.read() as session:
        row = tokens.find(session, "api", token)
        return Account.of(row.account) if row and row.account else None


def tokens_of(store: Store, account: Account) -> list[TokenInfo]:
    with store.read() as session:
        return list(map(TokenInfo.of, tokens.listed(session, ["api", "bot"], account.id)))


def revoke_token(store: Store, account: Account, token_id: int) -> None:
    if token_id not in [token.id for token in tokens_of(store, account)]:
        raise NotFoundError("you have no such token")
    with store.write() as session:
        tokens.revoke(session, id=token_id)
