"""Queries about tournaments."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import exists, func, select, update
from sqlalchemy.orm import Session

from arena.store.models import LARGEST_ID, EntrantRow, MatchRow, TableRow, TournamentRow, VersionRow
from arena.store.now import Now

_UNFINISHED = ("planned", "queued", "running")


class Progress(NamedTuple):
    games_stored: int
    games_played: int
    """Includes those of matches under way."""
    failed_matches: int


def create(
    session: Session,
    tournament: TournamentRow,
    tables: Sequence[Sequence[tuple[str, VersionRow]]],
    deals: int,
    priority: int,
) -> None:
    """Store a tournament with its tables, each given as its entrants' names and versions."""
    session.add(tournament)
    session.flush()
    shared = {"tournament_id": tournament.id, "pool_id": tournament.pool_id, "secret": tournament.secret}
    session.add_all(
        new_table(
            entrants, deals, number=number, kind="tournament", priority=priority, rated=tournament.rated, **shared
        )
        for number, entrants in enumerate(tables)
    )


def new_table(entrants: Sequence[tuple[str, VersionRow]], deals: int, **columns: object) -> TableRow:
    bots = [version.bot for _, version in entrants]
    return TableRow(
        deals=deals,
        deals_unplanned=deals,
        needs_sandbox=any(bot.stranger_id and not bot.remote for bot in bots),
        remote=any(bot.remote for bot in bots),
        entrants=[
            EntrantRow(position=position, name=name, version_id=version.id)
            for position, (name, version) in enumerate(entrants)
        ],
        **columns,
    )


def find(session: Session, tournament_id: int) -> TournamentRow | None:
    return session.get(TournamentRow, tournament_id) if 0 < tournament_id <= LARGEST_ID else None


def newest(session: Session, limit: int, offset: int = 0) -> Sequence[TournamentRow]:
    return session.scalars(select(TournamentRow).order_by(TournamentRow.id.desc()).limit(limit).offset(offset)).all()


def name_exists(session: Session, name: str) -> bool:
    return bool(session.scalar(select(exists().where(TournamentRow.name == name))))


def secret_was_used(session: Session, pool_id: int, secret: str) -> bool:
    return bool(
        session.scalar(select(exists().where(TournamentRow.pool_id == pool_id, TournamentRow.secret == secret)))
    )


def entrants(session: Session, tournament_id: int) -> dict[str, VersionRow]:
    pairs = select(EntrantRow.name, EntrantRow.version_id).join(TableRow).where(TableRow.tournament_id == tournament_id)
    distinct = pairs.distinct().subquery()
    versions = select(distinct.c.name, VersionRow).join(VersionRow, VersionRow.id == distinct.c.version_id)
    return {name: version for name, version in session.execute(versions.order_by(distinct.c.name))}  # noqa: C416


def progress(session: Session, tournament_id: int) -> Progress:
    sums = select(
        func.coalesce(func.sum(MatchRow.games_played).filter(MatchRow.state == "done"), 0),
        func.coalesce(func.sum(MatchRow.games_played), 0),
        func.count().filter(MatchRow.state == "failed"),
    )
    return Progress(*session.execute(sums.join(TableRow).where(TableRow.tournament_id == tournament_id)).one())


def last_failure(session: Session, tournament_id: int) -> str | None:
    errors = select(MatchRow.error).join(TableRow).where(TableRow.tournament_id == tournament_id)
    return session.scalar(errors.where(MatchRow.state == "failed").order_by(MatchRow.id.desc()).limit(1))


def complete(session: Session) -> Sequence[int]:
    """The tournaments with nothing left to play that are not yet marked as finished."""
    own = TableRow.tournament_id == TournamentRow.id
    return session.scalars(
        select(TournamentRow.id).where(
            TournamentRow.finished_at.is_(None),
            ~exists().where(own, TableRow.deals_unplanned > 0),
            ~exists().where(own, MatchRow.table_id == TableRow.id, MatchRow.state.in_(_UNFINISHED)),
        )
    ).all()


def mark_finished(session: Session, tournament_ids: Sequence[int]) -> None:
    session.execute(update(TournamentRow).where(TournamentRow.id.in_(tournament_ids)).values(finished_at=Now()))
