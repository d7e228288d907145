"""How records are kept in chunks, and reading them back. A chunk's lines are ordered by deal and then by rotation."""

import bz2
import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import groupby

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from arena.game.records import Record
from arena.game.replay import redacted_for
from arena.service.games import tables
from arena.store.models import ChunkRow, GameRow

CHUNK_CODEC = "jsonl+bz2"


def compress_chunk(lines: Sequence[str]) -> bytes:
    return bz2.compress("\n".join(lines).encode())


def chunk_lines(data: bytes) -> list[str]:
    return bz2.decompress(data).decode().split("\n")


def possible_writers(record: Record) -> set[str]:
    """Return the bots of which the record may hold private text. Only a replay would show who wrote a note."""
    if record.notes:
        return set(record.names)
    seats = {fault.seat for fault in record.faults} | {
        seat for seat, values in enumerate(record.params or ()) if values
    }
    return {record.names[seat] for seat in seats}


def redacted_line(line: str, own_keys: Collection[str]) -> str:
    """Return a stored record without what other bots wrote. Most have nothing to remove, and so need no parsing."""
    # A quote inside a name is escaped, so no name can hold any of these.
    if '"faults":[]' in line and '"notes":' not in line and '"params":' not in line:
        return line
    record = Record.from_json(line)
    seats = [seat for seat, key in enumerate(record.names) if key in own_keys]
    return (redacted_for(record, seats) if seats else record.public()).to_json()


def named_line(line: str, names: Mapping[str, str]) -> str:
    """Return a stored record as it leaves the arena, with these names in place of their keys."""
    fields = json.loads(line)  # This is many times quicker than reading it as a record.
    return json.dumps(fields | {"bots": [names.get(key, key) for key in fields["bots"]]}, separators=(",", ":"))


def records_of(session: Session, games: Sequence[GameRow]) -> Iterator[Record]:
    """Yield the whole record of each game, with all that the bots wrote. The caller must remove what is private."""
    table_ids, chunk_ids = [game.table_id for game in games], {game.chunk_id for game in games}
    tables_by_id = tables.with_participants(session, table_ids)
    firsts = select(GameRow.chunk_id, func.min(GameRow.deal)).where(GameRow.table_id.in_(table_ids))
    first_deals = dict(session.execute(firsts.where(GameRow.chunk_id.in_(chunk_ids)).group_by(GameRow.chunk_id)).all())
    chunks = dict(session.execute(select(ChunkRow.id, ChunkRow.data).where(ChunkRow.id.in_(chunk_ids))).all())
    for (table_id, chunk_id), run in groupby(games, key=lambda game: (game.table_id, game.chunk_id)):
        lines, names = chunk_lines(chunks[chunk_id]), {row.key: row.name for row in tables_by_id[table_id].participants}
        for game in run:
            line = lines[(game.deal - first_deals[chunk_id]) * len(game.places) + game.rotation]
            yield Record.from_json(named_line(line, names))
