"""Finding single games through their index."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Literal, NamedTuple

from sqlalchemy import ColumnElement, func, literal, select
from sqlalchemy.orm import Session, aliased

from arena.game.records import Record
from arena.service.games.results import chunk_lines
from arena.store.models import LARGEST_ID, ChunkRow, EntrantRow, GameRow, TableRow, VersionRow

Result = Literal["lost", "forfeited"]


class Filter(NamedTuple):
    result: Result | None = None
    pool_id: int | None = None
    opponent_id: int | None = None
    """A bot's id."""


def find(session: Session, table_id: int, deal: int, rotation: int) -> GameRow | None:
    return session.get(GameRow, (table_id, deal, rotation)) if max(table_id, deal, rotation) <= LARGEST_ID else None


def of_deals(session: Session, table_id: int, deals: range, limit: int, offset: int) -> Sequence[GameRow]:
    games = select(GameRow).where(GameRow.table_id == table_id, GameRow.deal.between(deals[0], deals[-1]))
    return session.scalars(games.order_by(GameRow.deal, GameRow.rotation).limit(limit).offset(offset)).all()


def of_versions(
    session: Session, version_ids: Sequence[int], wanted: Filter, limit: int, offset: int = 0
) -> list[tuple[GameRow, int]]:
    """From the newest table back, each with the version's position at its table."""
    games = select(GameRow, EntrantRow.position).join(EntrantRow, EntrantRow.table_id == GameRow.table_id)
    games = games.where(EntrantRow.version_id.in_(version_ids))
    if wanted.result is None:  # Copies of a bot may share a table, and its games are then listed for the first.
        games = games.where(~_beside(VersionRow.id.in_(version_ids), before=True))
    elif wanted.result == "lost":
        games = games.where(func.substr(GameRow.places, EntrantRow.position + 1, 1) != "1")
    elif wanted.result == "forfeited":
        own_bit = GameRow.forfeited.bitwise_and(literal(1).bitwise_lshift(EntrantRow.position))
        games = games.where(EntrantRow.forfeits > 0, own_bit != 0)
    if wanted.pool_id:
        pool = select(TableRow.id).where(TableRow.id == EntrantRow.table_id, TableRow.pool_id == wanted.pool_id)
        games = games.where(pool.exists())
    if wanted.opponent_id:
        games = games.where(_beside(VersionRow.bot_id == wanted.opponent_id))
    newest_first = EntrantRow.table_id.desc(), EntrantRow.position.desc(), GameRow.deal.desc(), GameRow.rotation.desc()
    found = session.execute(games.order_by(*newest_first).limit(limit).offset(offset))
    return list({game: at for game, at in found}.items())  # noqa: C416


def _beside(version: ColumnElement[bool], before: bool = False) -> ColumnElement[bool]:
    other = aliased(EntrantRow)
    place = other.position < EntrantRow.position if before else other.position != EntrantRow.position
    seated = select(other.position).join(VersionRow, VersionRow.id == other.version_id)
    return seated.where(other.table_id == EntrantRow.table_id, place, version).exists()


def records(session: Session, games: Sequence[GameRow]) -> Iterator[Record]:
    for (table_id, chunk_id), run in groupby(games, key=lambda game: (game.table_id, game.chunk_id)):
        first = select(func.min(GameRow.deal)).where(GameRow.table_id == table_id, GameRow.chunk_id == chunk_id)
        first_deal, lines = session.scalars(first).one(), chunk_lines(session.get_one(ChunkRow, chunk_id).data)
        for game in run:
            yield Record.from_json(lines[(game.deal - first_deal) * len(game.places) + game.rotation])
