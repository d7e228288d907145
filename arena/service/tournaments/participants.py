"""Queries about the bots of a tournament, and their standings."""

from collections.abc import Sequence

from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session, undefer

from arena.rating.standing import Meetings, Standing
from arena.rating.sums import Sums
from arena.store.models import BotRow, ParticipantRow, VersionRow
from arena.store.packing import pack_meetings, unpack_meetings


def by_name(session: Session, tournament_id: int) -> dict[str, ParticipantRow]:
    return {row.name: row for row in session.scalars(_of(tournament_id).order_by(ParticipantRow.name))}


def best_first(session: Session, tournament_id: int, limit: int | None, offset: int = 0) -> Sequence[ParticipantRow]:
    """Those without a standing come last."""
    return session.scalars(_ranked(tournament_id).limit(limit).offset(offset)).all()


def best_challengers(session: Session, tournament_id: int, limit: int) -> Sequence[ParticipantRow]:
    return session.scalars(_ranked(tournament_id).where(ParticipantRow.challenger).limit(limit)).all()


def absentees(session: Session, tournament_id: int) -> Sequence[ParticipantRow]:
    """Those that missed games or are disqualified, best first."""
    missed = ParticipantRow.disqualified.is_not(None) | (ParticipantRow.games_missed > 0)
    return session.scalars(_ranked(tournament_id).where(missed)).all()


def count(session: Session, tournament_id: int) -> int:
    return session.scalar(select(func.count()).where(ParticipantRow.tournament_id == tournament_id)) or 0


def remote(session: Session, tournament_id: int) -> Sequence[ParticipantRow]:
    rows = _of(tournament_id).join(VersionRow).join(BotRow).where(BotRow.remote)
    return session.scalars(rows.order_by(ParticipantRow.name)).all()


def meetings(rows: Sequence[ParticipantRow]) -> dict[tuple[str, str], Meetings]:
    """Of these with each other."""
    names = {row.number: row.name for row in rows}
    ranked = sorted((row for row in rows if row.rank), key=lambda row: row.name)
    pairs = ((row.name, unpack_meetings(row.meetings, list(names))) for row in ranked)
    return {(name, names[other]): met for name, own in pairs for other, met in own.items()}


def save_standings(session: Session, tournament_id: int, sums: Sums | None, standings: Sequence[Standing]) -> None:
    rows = by_name(session, tournament_id)
    packed = pack_meetings(sums, [rows[name].number for name in sums.names]) if sums else {}
    ranked = {standing.bot: (rank, vars(standing)) for rank, standing in enumerate(standings, 1)}
    for name, row in rows.items():
        (row.rank, row.stored_standing), row.meetings = ranked.get(name, (None, None)), packed.get(name)


def _of(tournament_id: int) -> Select[ParticipantRow]:
    return select(ParticipantRow).where(ParticipantRow.tournament_id == tournament_id)


def _ranked(tournament_id: int) -> Select[ParticipantRow]:
    rows = _of(tournament_id).order_by(ParticipantRow.rank.nulls_last(), ParticipantRow.name)
    return rows.options(undefer(ParticipantRow.meetings))
