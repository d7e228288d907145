"""Versions that passed validation and no longer run, because the workers have lost a package or a toolchain.

That is the arena's trouble, so their games wait, and count again once a worker starts that may have what they need.
"""

import logging
import re
from collections.abc import Iterable

from sqlalchemy import ColumnElement, delete, select
from sqlalchemy.orm import Session

from arena.game.records import Fault
from arena.reasons import Code, Reason
from arena.service import pools
from arena.service.games import tables
from arena.store.database import Locked, Store
from arena.store.models import QuarantineRow, VersionRow
from arena.text import printable

_log = logging.getLogger(__name__)

_FAILED_IMPORT = r"(?:ModuleNotFoundError|ImportError): "
_PATH_OF_THE_OTHER_SANDBOX = r"(?=.*(?:Permission denied|No such file)).*(?<![\w./-])/(?:tmp|bot)\b"
_LACKS_SOMETHING = re.compile(f"^(?:{_FAILED_IMPORT}|{_PATH_OF_THE_OTHER_SANDBOX}).*", re.MULTILINE)
_MOST_CHARACTERS = 300
_CANNOT_RUN = QuarantineRow.cannot_run.is_not(None)


def what_is_missing(startup_failure: tuple[Reason, str] | None, faults: Iterable[Fault]) -> Reason | None:
    """Return the sign that a bot lacks something: it never started, or missed a module or a folder in a game."""
    if startup_failure:
        how, output = startup_failure
        line = output.strip().rpartition("\n")[2] or str(how)
    else:
        found = (_LACKS_SOMETHING.search(f"{fault.reason}\n{fault.output}") for fault in faults)
        line = next((match[0] for match in found if match), "")
    return Reason(Code.CANNOT_RUN, output=printable(line[:_MOST_CHARACTERS])) if line else None


def hold_back(session: Locked, version_id: int, why: Reason, environment: str) -> None:
    if session.get(QuarantineRow, version_id) is None:
        session.add(QuarantineRow(version_id=version_id, matches=0, cannot_run=why, environment=environment))
        version = session.get_one(VersionRow, version_id)
        _log.error("the games of %s version %d wait, as %s", version.bot.name, version.number, why)


def try_them_again(store: Store) -> None:
    """Call this when a worker starts, since only a new one can offer anything new."""
    with store.write(exclusive=True) as session:
        if session.scalars(delete(QuarantineRow).where(_CANNOT_RUN).returning(QuarantineRow.version_id)).all():
            pools.wake_ladders(session)


def held_back(session: Session) -> dict[int, Reason]:
    """Return why each version cannot run, by its id."""
    return {row.version_id: row.cannot_run for row in session.scalars(select(QuarantineRow)) if row.cannot_run}


def at_the_table() -> ColumnElement[bool]:
    """Return the condition that a table has such a version. Usually there is none, which is quick to see."""
    ids = select(QuarantineRow.version_id).where(_CANNOT_RUN).correlate(None)
    return ids.exists() & tables.has_a_bot(VersionRow.id.in_(ids))
