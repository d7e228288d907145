"""Finding single games through their index."""

from functools import lru_cache
from typing import Literal

from sqlalchemy import func, literal, select
from sqlalchemy.orm import Session

from arena.game.records import Record
from arena.store.models import ChunkRow, EntrantRow, GameRow, VersionRow
from arena.store.results import chunk_lines

Only = Literal["lost", "forfeited"]


def latest(session: Session, bot_id: int, only: Only | None, limit: int) -> list[tuple[Record, str]]:
    """Of any version of the bot, newest first, each with the name that the bot has in it."""
    games = select(GameRow, EntrantRow.name).join(EntrantRow, EntrantRow.table_id == GameRow.table_id)
    own = games.join(VersionRow).where(VersionRow.bot_id == bot_id)
    if only == "lost":
        own = own.where(func.substr(GameRow.places, EntrantRow.position + 1, 1) != "1")
    elif only == "forfeited":
        own = own.where(GameRow.forfeited.bitwise_and(literal(1).bitwise_lshift(EntrantRow.position)) != 0)
    newest_first = GameRow.chunk_id.desc(), GameRow.deal.desc(), GameRow.rotation.desc()

    @lru_cache(maxsize=1)
    def chunk(chunk_id: int, table_id: int) -> tuple[int, list[str]]:
        first_deal = select(func.min(GameRow.deal)).where(GameRow.table_id == table_id, GameRow.chunk_id == chunk_id)
        return session.scalars(first_deal).one(), chunk_lines(session.get_one(ChunkRow, chunk_id).data)

    found = []
    for game, name in session.execute(own.order_by(*newest_first).limit(limit)).all():
        first_deal, lines = chunk(game.chunk_id, game.table_id)
        found.append((Record.from_json(lines[(game.deal - first_deal) * len(game.places) + game.rotation]), name))
    return found
