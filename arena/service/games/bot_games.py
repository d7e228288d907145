"""A bot's games: as a list for anyone, and as records with its own words for its owner."""

from dataclasses import dataclass

from sqlalchemy.orm import Session

from arena.competition.pool import Pool
from arena.game.records import Fault, Record
from arena.game.replay import as_told_to
from arena.game.rules import Rules
from arena.service import pools
from arena.service.accounts.logins import Account
from arena.service.bots import versions as bots
from arena.service.games import records as games
from arena.service.games import tables
from arena.service.games.reports import GameLine, game_lines
from arena.service.paging import Page
from arena.service.submissions.ownership import any_bot, managed_bot
from arena.store.database import Store
from arena.store.models import EntrantRow


@dataclass(frozen=True)
class LatestFault:
    rules: Rules
    fault: Fault
    game: GameLine


def page_of_games(
    store: Store, name: str, version: int, pool: Pool, opponent: str | None, result: games.Result | None, page: Page
) -> tuple[list[GameLine], bool]:
    with store.read() as session:
        row, pool_row = bots.version(session, any_bot(session, name).id, version), pools.find(session, pool)
        if row is None or pool_row is None:
            return [], False
        wanted = games.Filter(result, pool_row.id, any_bot(session, opponent).id if opponent else None)
        found, more = page.cut(games.of_versions(session, [row.id], wanted, *page.window))
        return game_lines(session, [game for game, _ in found]), more


def latest_fault(store: Store, reader: Account, name: str) -> LatestFault | None:
    """Of its active version."""
    with store.read() as session:
        bot = managed_bot(session, reader, name)
        active = bots.active_version(session, bot)
        for game, position in games.of_versions(session, [active.id], games.Filter("forfeited"), 1) if active else ():
            (record,) = games.records(session, [game])
            seat = _seat(session, record, game.table_id, position)
            fault = next(fault for fault in record.faults if fault.seat == seat)
            return LatestFault(record.rules, fault, game_lines(session, [game])[0])
    return None


def latest_games(store: Store, reader: Account, name: str, result: games.Result | None, limit: int) -> list[Record]:
    """Of all its versions, with what the bot wrote itself and nothing that its opponents did."""
    with store.read() as session:
        versions = bots.version_ids(session, managed_bot(session, reader, name).id)
        found = [game for game, _ in games.of_versions(session, versions, games.Filter(result), limit)]
        seated = tables.with_entrants(session, [game.table_id for game in found])
        return [
            as_told_to(
                record, [record.names.index(e.name) for e in seated[game.table_id].entrants if e.version_id in versions]
            )
            for game, record in zip(found, games.records(session, found), strict=True)
        ]


def _seat(session: Session, record: Record, table_id: int, position: int) -> int:
    return record.names.index(session.get_one(EntrantRow, (table_id, position)).name)
