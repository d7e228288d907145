"""Storing secret tokens of every kind: browsers' logins, API tokens, bot tokens, codes and one-time links.

Only a token's hash is stored. A token is 192 random bits, so a plain hash keeps it safe.
"""

import hashlib
import secrets
from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import delete, insert, select
from sqlalchemy.orm import Session

from arena.errors import InputError, NotFoundError
from arena.store.models import BotRow, TokenKind, TokenRow
from arena.store.now import Now, now

LINK_SECONDS = 24 * 3600
"""How long a one-time link works."""
INVITATION_DAYS = 30
"""How long the link works with which someone from a class list sets their first password."""
MAX_LABEL = 60

_VALID = TokenRow.expires_at.is_(None) | (TokenRow.expires_at > Now())


@dataclass(frozen=True)
class TokenInfo:
    """What may be shown of a token after it was made."""

    id: int
    kind: TokenKind
    label: str
    created_at: float
    expires_at: float | None


def checked_label(typed: str) -> str:
    label = typed.strip() or "unnamed"
    if len(label) > MAX_LABEL or not label.isprintable():
        raise InputError("a label has up to {limit} printable characters", limit=MAX_LABEL)
    return label


def issue(
    session: Session,
    kind: TokenKind,
    label: str = "",
    *,
    seconds: float | None = None,
    account_id: int | None = None,
    bot_id: int | None = None,
    team_id: int | None = None,
) -> str:
    """Make a token that lasts `seconds`, or for ever, and return it. Tokens that have expired are cleared away."""
    token = _new(kind)
    session.execute(delete(TokenRow).where(~_VALID).execution_options(synchronize_session=False))
    row = TokenRow(kind=kind, digest=_digest(token), label=label, account_id=account_id, bot_id=bot_id, team_id=team_id)
    if seconds:
        row.expires_at = Now() + seconds
    session.add(row)
    return token


def issue_links(session: Session, account_ids: Collection[int], seconds: float) -> dict[int, str]:
    """Give each account a token for a link that sets its password, in place of any earlier one."""
    revoke_links(session, account_ids)
    links, same = (
        {key: _new("reset") for key in account_ids},
        {"kind": "reset", "label": "", "expires_at": now(session) + seconds},
    )
    if links:
        session.execute(insert(TokenRow), [same | {"account_id": key, "digest": _digest(links[key])} for key in links])
    return links


def revoke_links(session: Session, account_ids: Collection[int]) -> None:
    session.execute(delete(TokenRow).where(TokenRow.kind == "reset", TokenRow.account_id.in_(account_ids)))


def find(session: Session, kind: TokenKind, token: str) -> TokenRow | None:
    """Return the token's row, unless it is unknown, revoked or expired."""
    return session.scalar(select(TokenRow).where(TokenRow.kind == kind, TokenRow.digest == _digest(token), _VALID))


def one_time_link(session: Session, kind: TokenKind, token: str) -> TokenRow:
    if row := find(session, kind, token):
        return row
    raise NotFoundError("this link has been used or has expired")


def listed(session: Session, kinds: Collection[TokenKind], account_id: int | None) -> list[TokenInfo]:
    """Return the valid tokens of one account, or those of no account, oldest first."""
    valid = select(TokenRow, BotRow.name).outerjoin(BotRow, BotRow.id == TokenRow.bot_id)
    valid = valid.where(TokenRow.kind.in_(kinds), TokenRow.account_id == account_id, _VALID)
    return [
        TokenInfo(
            id=row.id, kind=row.kind, label=bot or row.label, created_at=row.created_at, expires_at=row.expires_at
        )
        for row, bot in session.execute(valid.order_by(TokenRow.id))
    ]


def still_valid(session: Session, token_ids: Collection[int]) -> set[int]:
    return set(session.scalars(select(TokenRow.id).where(TokenRow.id.in_(token_ids), _VALID)))


def revoke(session: Session, **columns: object) -> None:
    """Revoke all tokens that have these values, as in `revoke(session, kind="reset", account_id=7)`."""
    session.execute(delete(TokenRow).filter_by(**columns))


def _new(kind: TokenKind) -> str:
    return f"{kind}_{secrets.token_hex(24)}"


def _digest(token: str) -> str:
    return hashlib.sha256(token.strip().encode(errors="replace")).hexdigest()
