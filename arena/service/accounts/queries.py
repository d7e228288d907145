"""Queries about accounts."""

from collections.abc import Sequence

from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from arena.store.models import AccountRow


def named(session: Session, name: str) -> AccountRow | None:
    return session.scalar(select(AccountRow).where(AccountRow.name == name)) if name.isprintable() else None


def with_session_key(session: Session, account_id: int, key: str) -> AccountRow | None:
    return session.scalar(select(AccountRow).where(AccountRow.id == account_id, AccountRow.session_key == key))


def has_organiser(session: Session) -> bool:
    return bool(session.scalar(select(exists().where(AccountRow.organiser))))


def by_name(session: Session, limit: int, offset: int) -> Sequence[AccountRow]:
    return session.scalars(select(AccountRow).order_by(AccountRow.name).limit(limit).offset(offset)).all()
