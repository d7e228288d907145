"""Searching one bot's games: as a list for anyone, and as records with its notes and faults for its owner."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from sqlalchemy import ColumnElement, Select, SQLColumnExpression, func, literal, select, true
from sqlalchemy.orm import Session, aliased

from arena.competition.pool import DEFAULT_CONTEST, Pool
from arena.game.records import Fault, Record
from arena.game.replay import redacted_for
from arena.game.rules import Rules
from arena.service import pools
from arena.service.bots import versions
from arena.service.bots.lookup import any_bot, managed_bot
from arena.service.games import tables
from arena.service.games.records import records_of
from arena.service.games.reports import GameSummary, game_summaries
from arena.service.paging import Page, paged_rows
from arena.service.permissions import Access, Actor, access_to
from arena.store.database import Store
from arena.store.models import GameRow, PoolRow, TableParticipantRow, TableRow, VersionRow

ResultFilter = Literal["lost", "below", "forfeited"]
"""Which of a bot's games to keep: "lost" if it was not first, and "below" if it finished below the opponent."""
_OTHER = aliased(TableParticipantRow)


@dataclass(frozen=True)
class LatestFault:
    rules: Rules
    fault: Fault
    game: GameSummary


class GameSource(NamedTuple):
    """Whose games to list: those of one version of a bot in one pool."""

    version: int
    pool: Pool
    pools: list[Pool]
    """All the pools in which any version of the bot has games, rated or not."""


def where_it_played(
    store: Store, actor: Actor, name: str, pool: Pool | None, version: int | None, contest: str = DEFAULT_CONTEST
) -> GameSource | None:
    """Choose a version and a pool that have games, as far as they are not given. The active version goes first."""
    with store.read() as session:
        access = access_to(session, actor, contest)
        bot = any_bot(session, access, name)
        played = select(GameRow.deal).where(GameRow.table_id == TableRow.id).exists()
        own = select(VersionRow.number, TableRow.pool_id).select_from(TableParticipantRow).join(VersionRow)
        own = own.join(TableRow).where(VersionRow.bot_id == bot.id, played, tables.released_in(access.contest.id))
        pairs = session.execute(own.distinct()).all()
        by_id = {pool_id: session.get_one(PoolRow, pool_id).pool for pool_id in sorted({row[1] for row in pairs})}
        fitting = [(number, key) for number, key in pairs if version in (None, number) and pool in (None, by_id[key])]
        if not fitting:
            return None
        number, key = max(fitting, key=lambda pair: (pair[0] == bot.active_version, pair[0], -pair[1]))
        return GameSource(number, by_id[key], list(by_id.values()))


def page_of_games(
    store: Store,
    actor: Actor,
    name: str,
    version: int,
    pool: Pool,
    opponent: str | None,
    result: ResultFilter | None,
    page: Page,
    contest: str = DEFAULT_CONTEST,
) -> tuple[list[GameSummary], bool]:
    """Return a page of one version's games in one pool, newest first, and whether another page follows."""
    with store.read() as session:
        access = access_to(session, actor, contest)
        row, pool_row = (
            versions.find(session, any_bot(session, access, name).id, version),
            pools.find(session, pool, access.contest.id),
        )
        if row is None or pool_row is None:
            any_bot(session, access, opponent or name)  # A misspelt opponent is refused whether or not there are games.
            return [], False
        opponent_id = _opponent_id(session, access, opponent)
        found, more = paged_rows(session, _games_of([row.id], result, opponent_id, pool_row.id), page)
        return game_summaries(session, [game for game, _ in found]), more


def latest_fault(store: Store, actor: Actor, name: str, contest: str = DEFAULT_CONTEST) -> LatestFault | None:
    """Return the latest fault of the bot's active version, if it has had one."""
    with store.read() as session:
        access = access_to(session, actor, contest)
        active = versions.active(session, managed_bot(session, access, name))
        forfeited = session.execute(_games_of([active.id], "forfeited").limit(1)).first() if active else None
        if not forfeited:
            return None
        game, position = forfeited
        (record,) = records_of(session, [game])
        seat = record.names.index(session.get_one(TableParticipantRow, (game.table_id, position)).name)
        fault = next(fault for fault in record.faults if fault.seat == seat)
        return LatestFault(record.rules, fault, game_summaries(session, [game])[0])


def latest_records(
    store: Store,
    actor: Actor,
    name: str,
    result: ResultFilter | None,
    limit: int,
    opponent: str | None = None,
    contest: str = DEFAULT_CONTEST,
) -> list[Record]:
    """Return the latest games of all the bot's versions, with what it wrote itself and nothing that others wrote."""
    with store.read() as session:
        access = access_to(session, actor, contest)
        version_ids = [version.id for version in versions.newest_first(session, managed_bot(session, access, name).id)]
        wanted = _games_of(version_ids, result, _opponent_id(session, access, opponent))
        games = list(dict.fromkeys(session.scalars(wanted.limit(limit))))  # Two copies of it may both have lost.
        tables_by_id = tables.with_participants(session, [game.table_id for game in games])
        records = []
        for game, record in zip(games, records_of(session, games), strict=True):
            own_names = [row.name for row in tables_by_id[game.table_id].participants if row.version_id in version_ids]
            records.append(redacted_for(record, [record.names.index(name) for name in own_names]))
        return records


def latest_games(session: Session, version_id: int, pool_id: int, limit: int) -> dict[GameRow, int]:
    """Return a version's latest released games in one pool, each with the version's position at its table."""
    return dict(session.execute(_games_of([version_id], None, pool_id=pool_id).limit(limit)).all())


def _opponent_id(session: Session, access: Access, name: str | None) -> int | None:
    return any_bot(session, access, name).id if name else None


def _games_of(
    version_ids: Sequence[int], result: ResultFilter | None, opponent_id: int | None = None, pool_id: int | None = None
) -> Select[GameRow, int]:
    """Select released games of these versions, from the newest table back, each with the version's position there."""
    own = TableParticipantRow
    games = select(GameRow, own.position).join(own, own.table_id == GameRow.table_id)
    released = select(TableRow.id).where(TableRow.id == own.table_id, TableRow.audience == "everyone")
    in_pool = TableRow.pool_id == pool_id if pool_id else true()
    games = games.where(own.version_id.in_(version_ids), released.where(in_pool).exists())
    is_opponent = true() if opponent_id is None else VersionRow.bot_id == opponent_id
    if opponent_id is not None:
        games = games.where(_shares_its_table_with(is_opponent))
    if result is None:
        # Copies of a bot may share a table. Its games are then listed for the first copy only.
        games = games.where(~_shares_its_table_with(VersionRow.id.in_(version_ids), _OTHER.position < own.position))
    elif result == "lost":
        games = games.where(_place_of(own.position) != "1")
    elif result == "below":
        games = games.where(_shares_its_table_with(is_opponent, _place_of(_OTHER.position) < _place_of(own.position)))
    else:
        own_bit = GameRow.forfeited.bitwise_and(literal(1).bitwise_lshift(own.position))
        games = games.where(own.forfeits > 0, own_bit != 0)
    newest_first = own.table_id.desc(), own.position.desc(), GameRow.deal.desc(), GameRow.rotation.desc()
    return games.order_by(*newest_first)


def _place_of(position: SQLColumnExpression[int]) -> ColumnElement[str]:
    return func.substr(GameRow.places, position + 1, 1)


def _shares_its_table_with(*conditions: ColumnElement[bool]) -> ColumnElement[bool]:
    """Return the condition that the participant's table has another, `_OTHER`, who with its version meets these."""
    own = TableParticipantRow
    seated = select(_OTHER.position).join(VersionRow, VersionRow.id == _OTHER.version_id)
    at_its_table = seated.where(_OTHER.table_id == own.table_id, _OTHER.position != own.position, *conditions)
    return at_its_table.correlate(own, GameRow).exists()
