"""Queries about tournaments and challenges."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement, Select, exists, func, select
from sqlalchemy.orm import Session

from arena.service.games import tables
from arena.service.jobs import leases
from arena.service.rankings import fits
from arena.store.models import LARGEST_ID, MatchRow, ParticipantRow, TableRow, TournamentRow, VersionRow

_NOT_OVER = TournamentRow.state.in_(("scheduled", "running", "paused", "stalled"))


class Progress(NamedTuple):
    games_played: int
    """Includes those of matches under way."""
    failed_matches: int


def find(session: Session, tournament_id: int) -> TournamentRow | None:
    return session.get(TournamentRow, tournament_id) if 0 < tournament_id <= LARGEST_ID else None


def newest(session: Session, limit: int, offset: int = 0) -> Sequence[TournamentRow]:
    """Without challenges."""
    return _page(session, TournamentRow.challenger_id.is_(None), limit, offset)


def challenges(session: Session, bot_id: int, limit: int, offset: int = 0) -> Sequence[TournamentRow]:
    """Those that the bot made or got, newest first."""
    played = select(ParticipantRow.tournament_id).join(VersionRow).where(VersionRow.bot_id == bot_id)
    return _page(session, TournamentRow.challenger_id.is_not(None) & TournamentRow.id.in_(played), limit, offset)


def open_challenges(session: Session, account_id: int) -> int:
    return session.scalar(select(func.count()).where(TournamentRow.challenger_id == account_id, _NOT_OVER)) or 0


def due(session: Session, now: float) -> Sequence[TournamentRow]:
    waiting = select(TournamentRow).where(TournamentRow.state == "scheduled", TournamentRow.starts_at <= now)
    return session.scalars(waiting.order_by(TournamentRow.starts_at, TournamentRow.id)).all()


def running(session: Session, series_id: int | None = None) -> Sequence[TournamentRow]:
    rows = select(TournamentRow).where(TournamentRow.state == "running")
    return session.scalars(rows.where(TournamentRow.series_id == series_id) if series_id else rows).all()


def next_of_series(session: Session, row: TournamentRow) -> int | None:
    upcoming = select(TournamentRow.id).where(TournamentRow.state == "scheduled")
    return session.scalar(upcoming.where(TournamentRow.series_id == row.series_id)) if row.series_id else None


def name_exists(session: Session, name: str) -> bool:
    return bool(session.scalar(select(exists().where(TournamentRow.name == name))))


def secret_was_used(session: Session, pool_id: int, secret: str) -> bool:
    """Whether the pool has, or will get, games dealt from it."""
    same = select(TournamentRow).where(TournamentRow.pool_id == pool_id, TournamentRow.secret == secret)
    return any(not row.over or row.state == "finished" or row.games_stored for row in session.scalars(same))


def secret_in_use(session: Session, secret: str) -> bool:
    """Whether any tournament may still deal from it."""
    return bool(session.scalar(select(exists().where(TournamentRow.secret == secret, _NOT_OVER))))


def progress(session: Session, row: TournamentRow) -> Progress:
    # Few matches are in these states, so the index of states finds them at once however large the tournament.
    states = MatchRow.state.in_(("running", "failed")), MatchRow.tournament_id + 0 == row.id, ~TableRow.void
    sums = select(func.coalesce(func.sum(MatchRow.games_played), 0), func.count().filter(MatchRow.state == "failed"))
    under_way, failed = session.execute(sums.join(TableRow).where(*states)).one()
    return Progress(row.games_stored + under_way, failed)


def deals_left(session: Session, table_ids: Select[int]) -> int:
    return _deals(session, table_ids, MatchRow.state.in_(leases.UNFINISHED))


def recount(session: Session, tournament: TournamentRow) -> None:
    """After tables were called off."""
    own, seats = tables.of_tournament(tournament.id), tournament.pool.players
    stored = select(func.sum(MatchRow.games_played)).where(MatchRow.table_id.in_(own), MatchRow.state == "done")
    tournament.games_stored = session.scalar(stored) or 0
    if tournament.state != "cancelled":
        tournament.games = seats * _deals(session, own, MatchRow.state != "cancelled")
    fits.mark_changed(session, TournamentRow, tournament.id)


def last_failure(session: Session, tournament_id: int) -> str | None:
    errors = select(MatchRow.error).where(MatchRow.tournament_id == tournament_id)
    return session.scalar(errors.where(MatchRow.state == "failed").order_by(MatchRow.id.desc()).limit(1))


def has_games_left(session: Session, tournament_id: int) -> bool:
    return _any_table_left(session, tournament_id)


def still_needs_sandbox(session: Session, tournament_id: int) -> bool:
    return _any_table_left(session, tournament_id, TableRow.needs_sandbox.is_(True))


def can_go_on(session: Session, tournament_id: int) -> bool:
    """Whether it has games left that do not wait for an offline bot."""
    return _any_table_left(session, tournament_id, ~tables.awaits_a_bot() | tables.under_way())


def _any_table_left(session: Session, tournament_id: int, *which: ColumnElement[bool]) -> bool:
    own = select(TableRow.id).where(TableRow.tournament_id == tournament_id, *which, tables.unfinished())
    return session.scalar(own.limit(1)) is not None


def _deals(session: Session, table_ids: Select[int], matches: ColumnElement[bool]) -> int:
    unplanned = session.scalar(select(func.sum(TableRow.deals_unplanned)).where(TableRow.id.in_(table_ids)))
    planned = session.scalar(select(func.sum(MatchRow.deals)).where(MatchRow.table_id.in_(table_ids), matches))
    return (unplanned or 0) + (planned or 0)


def _page(session: Session, which: ColumnElement[bool], limit: int, offset: int) -> Sequence[TournamentRow]:
    newest_first = select(TournamentRow).where(which).order_by(TournamentRow.id.desc())
    return session.scalars(newest_first.limit(limit).offset(offset)).all()
