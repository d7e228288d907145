"""Finding a tournament's participants."""

from sqlalchemy import ColumnElement, Select, case, select
from sqlalchemy.orm import Session, contains_eager, undefer

from arena.store.models import BotRow, ParticipantRow, VersionRow


def participants_by_number(session: Session, tournament_id: int, *only: ColumnElement[bool]) -> list[ParticipantRow]:
    own = select(ParticipantRow).where(ParticipantRow.tournament_id == tournament_id, *only)
    return list(session.scalars(own.order_by(ParticipantRow.number)))


def participants_by_key(session: Session, tournament_id: int, *only: ColumnElement[bool]) -> dict[str, ParticipantRow]:
    return {row.key: row for row in participants_by_number(session, tournament_id, *only)}


def best_first(tournament_id: int) -> Select[ParticipantRow]:
    """Select the tournament's participants by rank, and then by name. Those without a standing come last."""
    own = select(ParticipantRow).where(ParticipantRow.tournament_id == tournament_id).join(VersionRow).join(BotRow)
    name = case((ParticipantRow.key.startswith("/"), BotRow.name), else_=ParticipantRow.key)
    loaded = contains_eager(ParticipantRow.version).contains_eager(VersionRow.bot), undefer(ParticipantRow.meetings)
    return own.order_by(ParticipantRow.rank.nulls_last(), name, ParticipantRow.key).options(*loaded)
