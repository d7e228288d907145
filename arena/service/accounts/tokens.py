"""Queries about tokens. A token is 192 random bits, so a plain hash keeps it safe."""

import hashlib
import secrets
from collections.abc import Collection, Sequence

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from arena.store.models import TokenKind, TokenRow
from arena.store.now import Now

_VALID = TokenRow.expires_at.is_(None) | (TokenRow.expires_at > Now())


def issue(session: Session, kind: TokenKind, label: str = "", seconds: float | None = None, **owner: int) -> str:
    """Returns the token, which cannot be had again."""
    token = f"{kind}_{secrets.token_hex(24)}"
    session.execute(delete(TokenRow).where(~_VALID).execution_options(synchronize_session=False))
    expires_at = Now() + seconds if seconds else None
    session.add(TokenRow(kind=kind, digest=_digest(token), label=label, expires_at=expires_at, **owner))
    return token


def find(session: Session, kind: TokenKind, token: str) -> TokenRow | None:
    return session.scalar(select(TokenRow).where(TokenRow.kind == kind, TokenRow.digest == _digest(token), _VALID))


def listed(session: Session, kinds: Collection[TokenKind], account_id: int | None) -> Sequence[TokenRow]:
    tokens = select(TokenRow).where(TokenRow.kind.in_(kinds), TokenRow.account_id == account_id, _VALID)
    return session.scalars(tokens.order_by(TokenRow.id)).all()


def still_valid(session: Session, token_ids: Collection[int]) -> set[int]:
    return set(session.scalars(select(TokenRow.id).where(TokenRow.id.in_(token_ids), _VALID)))


def revoke(session: Session, **columns: object) -> None:
    session.execute(delete(TokenRow).filter_by(**columns))


def _digest(token: str) -> str:
    return hashlib.sha256(token.strip().encode(errors="replace")).hexdigest()
