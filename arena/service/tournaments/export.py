"""Downloading the games that count in a tournament, ordered by table, deal and rotation."""

from array import array
from collections.abc import Iterator, Sequence

from sqlalchemy import select

from arena.game.records import Record
from arena.service.games.records import chunk_lines, public_line
from arena.service.permissions import Actor, Right, require
from arena.service.tournaments.progress import stored_tournament
from arena.store.database import Store
from arena.store.models import ChunkRow, MatchRow, TableRow


def export_games(store: Store, actor: Actor, tournament_id: int) -> Iterator[str]:
    """Return a file of records in pieces of whole lines, without anything that the bots wrote themselves."""
    require(actor, Right.VISIT)
    chunks = _read_chunks(store, _chunk_ids(store, tournament_id))
    return ("".join(f"{public_line(line)}\n" for line in chunk_lines(data)) for data in chunks)


def full_records(store: Store, actor: Actor, tournament_id: int) -> Iterator[Record]:
    """Return the records with every bot's notes and the details of its faults."""
    require(actor, Right.ORGANISE)
    chunks = _read_chunks(store, _chunk_ids(store, tournament_id))
    return (Record.from_json(line) for data in chunks for line in chunk_lines(data))


def _chunk_ids(store: Store, tournament_id: int) -> Sequence[int]:
    """This is no generator, so that an unknown tournament raises NotFoundError before a download has begun."""
    with store.read() as session:
        row = stored_tournament(session, tournament_id)
        own = select(ChunkRow.id).join(MatchRow).join(TableRow).where(TableRow.tournament_id == row.id, ~TableRow.void)
        # A slow reader keeps these for long, and an array takes a fraction of a list's memory.
        return array("q", session.scalars(own.order_by(TableRow.number, MatchRow.first_deal, ChunkRow.id)))


def _read_chunks(store: Store, chunk_ids: Sequence[int]) -> Iterator[bytes]:
    # Each chunk has a transaction of its own, so that none stays open while the reader is slow.
    for chunk_id in chunk_ids:
        with store.read() as session:
            data = session.get_one(ChunkRow, chunk_id).data
        yield data
