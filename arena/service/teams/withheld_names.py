"""Names that must not come back: those that staff have removed, and erased accounts in a contest's class list.

Only keyed hashes are stored, so the names cannot be read here.
"""

import hmac
import secrets

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from arena.store import config
from arena.store.models import WithheldNameRow

REMOVED = "removed"
"""The scope of names that staff have taken from an account or a team."""

_KEY = "withheld_names_secret"


def removed_from(team_id: int | None) -> str:
    """Return the scope of the names that staff have taken from this team's bots."""
    return f"removed from {team_id}"


def erased_from(contest_id: int) -> str:
    """Return the scope of the accounts that were in this contest, and have been erased."""
    return f"erased from {contest_id}"


class WithheldNames:
    def __init__(self, session: Session) -> None:
        self._key = config.get(session, _KEY) or ""
        self._digests = set(session.scalars(select(WithheldNameRow.digest))) if self._key else set()

    def has(self, scope: str, name: str) -> bool:
        return bool(self._digests) and _digest(self._key, scope, name) in self._digests


def withhold(session: Session, scope: str, name: str) -> None:
    if not (key := config.get(session, _KEY)):
        config.put(session, _KEY, key := secrets.token_hex(32))
    session.merge(WithheldNameRow(digest=_digest(key, scope, name)))


def set_free(session: Session, scope: str, name: str) -> None:
    session.execute(delete(WithheldNameRow).filter_by(digest=_digest(config.get(session, _KEY) or "", scope, name)))


def _digest(key: str, scope: str, name: str) -> str:
    return hmac.digest(key.encode(), f"{scope}/{name}".encode(errors="replace"), "sha256").hex()
