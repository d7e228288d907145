"""Searching one bot's games: as a list for anyone, and as records with its notes and faults for its owner."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import ColumnElement, func, literal, select
from sqlalchemy.orm import Session, aliased

from arena.competition.pool import Pool
from arena.game.records import Fault, Record
from arena.game.replay import redacted_for
from arena.game.rules import Rules
from arena.service import pools
from arena.service.bots import versions
from arena.service.bots.lookup import any_bot, managed_bot
from arena.service.games import tables
from arena.service.games.records import records_of
from arena.service.games.reports import GameSummary, game_summaries
from arena.service.paging import Page
from arena.service.permissions import Actor, Right, require
from arena.store.database import Store
from arena.store.models import GameRow, TableParticipantRow, TableRow, VersionRow

ResultFilter = Literal["lost", "forfeited"]
"""Which of a bot's games to keep. A game counts as lost if the bot was not first."""


@dataclass(frozen=True)
class LatestFault:
    rules: Rules
    fault: Fault
    game: GameSummary


def page_of_games(
    store: Store,
    actor: Actor,
    name: str,
    version: int,
    pool: Pool,
    opponent: str | None,
    result: ResultFilter | None,
    page: Page,
) -> tuple[list[GameSummary], bool]:
    """Return a page of one version's games in one pool, newest first, and whether another page follows."""
    require(actor, Right.VISIT)
    with store.read() as session:
        row, pool_row = versions.find(session, any_bot(session, name).id, version), pools.find(session, pool)
        if row is None or pool_row is None:
            return [], False
        in_pool = select(TableRow.id).where(
            TableRow.id == TableParticipantRow.table_id, TableRow.pool_id == pool_row.id
        )
        conditions: list[ColumnElement[bool]] = [in_pool.exists()]
        if opponent:
            conditions.append(_shares_its_table_with(VersionRow.bot_id == any_bot(session, opponent).id))
        games, more = page.cut(list(_games_of(session, [row.id], result, page.limit, page.offset, conditions)))
        return game_summaries(session, games), more


def latest_fault(store: Store, actor: Actor, name: str) -> LatestFault | None:
    """Return the latest fault of the bot's active version, if it has had one."""
    with store.read() as session:
        active = versions.active(session, managed_bot(session, actor, name))
        forfeited = _games_of(session, [active.id], "forfeited", limit=1) if active else {}
        if not forfeited:
            return None
        ((game, position),) = forfeited.items()
        (record,) = records_of(session, [game])
        seat = record.names.index(session.get_one(TableParticipantRow, (game.table_id, position)).name)
        fault = next(fault for fault in record.faults if fault.seat == seat)
        return LatestFault(record.rules, fault, game_summaries(session, [game])[0])


def latest_records(store: Store, actor: Actor, name: str, result: ResultFilter | None, limit: int) -> list[Record]:
    """Return the latest games of all the bot's versions, with what it wrote itself and nothing that others wrote."""
    with store.read() as session:
        version_ids = [version.id for version in versions.newest_first(session, managed_bot(session, actor, name).id)]
        games = list(_games_of(session, version_ids, result, limit))
        tables_by_id = tables.with_participants(session, [game.table_id for game in games])
        records = []
        for game, record in zip(games, records_of(session, games), strict=True):
            own_names = [row.name for row in tables_by_id[game.table_id].participants if row.version_id in version_ids]
            records.append(redacted_for(record, [record.names.index(name) for name in own_names]))
        return records


def _games_of(
    session: Session,
    version_ids: Sequence[int],
    result: ResultFilter | None,
    limit: int,
    offset: int = 0,
    conditions: Sequence[ColumnElement[bool]] = (),
) -> dict[GameRow, int]:
    """Return games of these versions, from the newest table back, each with the version's position at its table."""
    own = TableParticipantRow
    games = select(GameRow, own.position).join(own, own.table_id == GameRow.table_id)
    games = games.where(own.version_id.in_(version_ids), *conditions)
    if result is None:
        # Copies of a bot may share a table. Its games are then listed for the first copy only.
        games = games.where(~_shares_its_table_with(VersionRow.id.in_(version_ids), only_earlier=True))
    elif result == "lost":
        games = games.where(func.substr(GameRow.places, own.position + 1, 1) != "1")
    else:
        own_bit = GameRow.forfeited.bitwise_and(literal(1).bitwise_lshift(own.position))
        games = games.where(own.forfeits > 0, own_bit != 0)
    newest_first = own.table_id.desc(), own.position.desc(), GameRow.deal.desc(), GameRow.rotation.desc()
    return dict(session.execute(games.order_by(*newest_first).limit(limit).offset(offset)).all())


def _shares_its_table_with(version: ColumnElement[bool], only_earlier: bool = False) -> ColumnElement[bool]:
    """Return the condition that such a version has another position, or an earlier one, at the participant's table."""
    own, other = TableParticipantRow, aliased(TableParticipantRow)
    position = other.position < own.position if only_earlier else other.position != own.position
    seated = select(other.position).join(VersionRow, VersionRow.id == other.version_id)
    return seated.where(other.table_id == own.table_id, position, version).exists()
