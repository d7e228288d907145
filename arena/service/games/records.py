"""How records are kept in chunks, and reading them back. A chunk's lines are ordered by deal and then by rotation."""

import bz2
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from arena.game.records import Record
from arena.game.replay import redacted_for
from arena.store.models import ChunkRow, GameRow

CHUNK_CODEC = "jsonl+bz2"


def compress_chunk(lines: Sequence[str]) -> bytes:
    return bz2.compress("\n".join(lines).encode())


def chunk_lines(data: bytes) -> list[str]:
    return bz2.decompress(data).decode().split("\n")


def redacted_line(line: str, own_bots: Collection[str]) -> str:
    """Return a stored record without what other bots wrote. Most have nothing to remove, and so need no parsing."""
    # A quote inside a name is escaped, so no name can hold any of these.
    if '"faults":[]' in line and '"notes":' not in line and '"params":' not in line:
        return line
    record = Record.from_json(line)
    seats = [seat for seat, name in enumerate(record.names) if name in own_bots]
    return (redacted_for(record, seats) if seats else record.public()).to_json()


def records_of(session: Session, games: Sequence[GameRow]) -> Iterator[Record]:
    """Yield the whole record of each game, with all that the bots wrote. The caller must remove what is private."""
    for (table_id, chunk_id), run in groupby(games, key=lambda game: (game.table_id, game.chunk_id)):
        first = select(func.min(GameRow.deal)).where(GameRow.table_id == table_id, GameRow.chunk_id == chunk_id)
        first_deal, lines = session.scalars(first).one(), chunk_lines(session.get_one(ChunkRow, chunk_id).data)
        for game in run:
            yield Record.from_json(lines[(game.deal - first_deal) * len(game.places) + game.rotation])
