"""Remembering the forms that were sent, so that any dashboard can tell a repeat and give the first answer again."""

from typing import NamedTuple

from sqlalchemy import delete, select, update

from arena.store.database import Store
from arena.store.models import FormReceiptRow
from arena.store.now import Now

RECEIPT_SECONDS = 3600


class Receipt(NamedTuple):
    answer: bytes | None
    """This is None while the form is being carried out."""


def find_receipt(store: Store, key: str) -> Receipt | None:
    with store.read() as session:
        row = session.execute(select(FormReceiptRow.answer).where(FormReceiptRow.key == key)).first()
        return Receipt(row.answer) if row else None


def open_receipt(store: Store, key: str) -> bool:
    """Note that a form is being carried out, and return True, unless it has a receipt already."""
    with store.write(exclusive=True) as session:
        if session.get(FormReceiptRow, key):
            return False
        old = delete(FormReceiptRow).where(FormReceiptRow.expires_at < Now())
        session.execute(old.execution_options(synchronize_session=False))
        session.add(FormReceiptRow(key=key, expires_at=Now() + RECEIPT_SECONDS))
    return True


def close_receipt(store: Store, key: str, answer: bytes, seconds: float) -> None:
    """Store a form's answer, to be kept for this long."""
    with store.write() as session:
        own = update(FormReceiptRow).where(FormReceiptRow.key == key)
        session.execute(own.values(answer=answer, expires_at=Now() + seconds))


def discard_receipt(store: Store, key: str) -> None:
    """Forget a form that was refused, so that it can be sent again."""
    with store.write() as session:
        session.execute(delete(FormReceiptRow).where(FormReceiptRow.key == key))
