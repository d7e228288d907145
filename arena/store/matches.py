"""Reading what a worker needs to play a match."""

from dataclasses import dataclass

from sqlalchemy.orm import Session

from arena.competition.pool import Pool
from arena.hosting.bot_source import BotSource
from arena.store import bots
from arena.store.models import MatchKind, MatchRow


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
