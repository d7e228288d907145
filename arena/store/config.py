"""Values that all services share through the database: the arena's own secrets, and the organiser's switches."""

import secrets

from sqlalchemy.orm import Session

from arena.store.database import Store
from arena.store.models import ConfigRow


def get(session: Session, key: str) -> str | None:
    row = session.get(ConfigRow, key)
    return row.value if row else None


def put(session: Session, key: str, value: str) -> None:
    session.merge(ConfigRow(key=key, value=value))


def secret(store: Store, purpose: str) -> str:
    """Return the arena's secret for a purpose. It is made at first use, so that none is built in or has to be set."""
    with store.read() as session:
        if value := get(session, f"{purpose}_secret"):
            return value
    with store.write(exclusive=True) as session:
        value = get(session, f"{purpose}_secret") or secrets.token_hex(32)
        put(session, f"{purpose}_secret", value)
    return value
