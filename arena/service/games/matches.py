"""Queries about matches: what a worker needs to play one, and lists of them."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from arena.competition.pool import Pool
from arena.hosting.bot_source import BotSource
from arena.service.bots import versions as bots
from arena.service.jobs import leases
from arena.store.models import LARGEST_ID, MatchKind, MatchRow


@dataclass(frozen=True)
class StoredEntrant:
    source: BotSource
    bot_id: int
    version_id: int
    version: int
    submitted: bool
    """Whether it came through an account, and so belongs in the sandbox."""
    remote: bool


@dataclass(frozen=True)
class Assignment:
    kind: MatchKind
    pool: Pool
    secret: str
    table: int
    deals: range
    entrants: list[StoredEntrant]


def assignment(session: Session, match_id: int) -> Assignment:
    match = session.get_one(MatchRow, match_id)
    table = match.table
    entrants = []
    for entrant in table.entrants:
        version, bot = entrant.version, entrant.version.bot
        source = bots.source_of(session, version, entrant.name)
        submitted = bot.owner_id is not None
        entrants.append(StoredEntrant(source, bot.id, version.id, version.number, submitted, bot.remote))
    deals = range(match.first_deal, match.first_deal + match.deals)
    return Assignment(match.kind, table.pool.pool, table.secret, table.number, deals, entrants)


def find(session: Session, match_id: int) -> MatchRow | None:
    return session.get(MatchRow, match_id) if match_id <= LARGEST_ID else None


def of_tournament(session: Session, tournament_id: int, limit: int, offset: int = 0) -> Sequence[MatchRow]:
    return _newest(session, MatchRow.tournament_id == tournament_id, limit, offset)


def failed(session: Session, limit: int, offset: int) -> Sequence[MatchRow]:
    return _newest(session, MatchRow.state == "failed", limit, offset)


def unfinished(session: Session) -> Sequence[MatchRow]:
    return session.scalars(select(MatchRow).where(MatchRow.state.in_(leases.UNFINISHED))).all()


def latest(session: Session, limit: int) -> Sequence[MatchRow]:
    """Of those that have stored games."""
    # Asked by its sums and not its state, or SQLite would take the index of states and sort every match.
    played = select(MatchRow).where(MatchRow.worked_at.is_not(None), MatchRow.sums.is_not(None))
    return session.scalars(played.order_by(MatchRow.worked_at.desc()).limit(limit)).all()


def _newest(session: Session, which: ColumnElement[bool], limit: int, offset: int) -> Sequence[MatchRow]:
    return session.scalars(select(MatchRow).where(which).order_by(MatchRow.id.desc()).limit(limit).offset(offset)).all()
