"""Comparing the addresses and IDs that class lists give, and finding the accounts that have one."""

import string
from email.errors import HeaderParseError
from email.headerregistry import Address

from sqlalchemy import func, or_, select
from sqlalchemy.orm import InstrumentedAttribute, Session

from arena.store.models import AccountRow

MAX_ID = 254
LISTED_IDS = "email", "external_id", "login_id"
"""The columns in which accounts and members have them."""

_LOWER_CASE = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)


def comparable(listed_id: str) -> str:
    """Only A to Z lose their case, since Unicode's rules would turn the kelvin sign into a k."""
    return listed_id.translate(_LOWER_CASE)


def is_an_address(text: str) -> bool:
    """Say whether the text is one plain mail address, which a header carries unchanged."""
    try:
        return "@" in text and len(text) <= MAX_ID and Address(addr_spec=text).addr_spec == text
    except (ValueError, IndexError, AttributeError, HeaderParseError):  # The parser raises each of these.
        return False


def accounts_with(session: Session, value: str, *columns: InstrumentedAttribute[str | None]) -> list[AccountRow]:
    """Return the accounts that have this value in one of these columns."""
    if not value.isprintable() or not (wanted := comparable(value.strip())):
        return []
    alike = or_(*(func.lower(column) == func.lower(wanted) for column in columns))
    rows = session.scalars(select(AccountRow).where(alike))
    return [row for row in rows if wanted in {comparable(getattr(row, column.key) or "") for column in columns}]


def forget_listed_ids(account: AccountRow) -> None:
    for kind in LISTED_IDS:
        setattr(account, kind, None)
