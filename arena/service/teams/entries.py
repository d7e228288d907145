"""The bot that a team has named as its entry."""

from collections.abc import Collection

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from arena.store.models import EntryRow


def present_bot_ids(session: Session, team_ids: Collection[int | None]) -> dict[int, int | None]:
    """Return the ids of these teams' entries, by team id."""
    latest = select(func.max(EntryRow.id)).where(EntryRow.team_id.in_(team_ids)).group_by(EntryRow.team_id)
    named = select(EntryRow.team_id, EntryRow.bot_id).where(EntryRow.id.in_(latest.correlate(None)))
    return dict(session.execute(named).all())


def present_bot_id(session: Session, team_id: int) -> int | None:
    return present_bot_ids(session, [team_id]).get(team_id)


def name_entry(session: Session, team_id: int, bot_id: int | None) -> None:
    if present_bot_id(session, team_id) != bot_id:
        session.add(EntryRow(team_id=team_id, bot_id=bot_id))
