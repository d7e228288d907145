"""Finishing an erasure: wiping what its bots wrote out of their games, and then all of it out of the files."""

from sqlalchemy import literal, select, update

from arena.reasons import Code, Reason
from arena.service.games.records import chunk_lines, compress_chunk, redacted_line
from arena.store import wiping
from arena.store.database import Store
from arena.store.models import BotRow, ChunkRow, MatchRow, StaffActRow, TableParticipantRow, TeamRow, VersionRow


def finish_wiping(store: Store) -> None:
    """Go on with a wipe that could not be finished at once, and say in the log when it is done."""
    if not wiping.is_due(store):
        return
    wipe_what_erased_bots_wrote(store)
    if contest_ids := wiping.wipe(store):
        with store.write() as session:
            session.add_all(StaffActRow(contest_id=key, act=Reason(Code.WIPED)) for key in contest_ids)


def wipe_what_erased_bots_wrote(store: Store) -> None:
    """Rewrite each chunk that has any, without holding the write lock meanwhile.

    What is left to do follows from the chunks, so the scheduler finishes a wipe that was interrupted.
    """
    seat = TableParticipantRow
    may_have_written = ChunkRow.writers.bitwise_and(literal(1).bitwise_lshift(seat.position)) != 0
    erased = (
        select(ChunkRow.id, seat.table_id, seat.position).select_from(TeamRow).join(BotRow).join(VersionRow).join(seat)
    )
    erased = erased.join(MatchRow, MatchRow.table_id == seat.table_id).join(ChunkRow).where(TeamRow.erased)
    with store.read() as session:
        to_wipe = session.execute(erased.where(may_have_written)).all()
    for chunk_id, table_id, position in to_wipe:
        while not _wipe(store, chunk_id, table_id, position):
            pass


def _wipe(store: Store, chunk_id: int, table_id: int, position: int) -> bool:
    """Return False if another erasure has changed the chunk meanwhile."""
    with store.read() as session:
        chunk = session.get_one(ChunkRow, chunk_id)
        others = (
            select(TableParticipantRow.key).filter_by(table_id=table_id).where(TableParticipantRow.position != position)
        )
        other_keys = set(session.scalars(others))
    data = compress_chunk([redacted_line(line, other_keys) for line in chunk_lines(chunk.data)])
    unchanged = update(ChunkRow).filter_by(id=chunk_id, writers=chunk.writers).returning(ChunkRow.id)
    with store.write() as session:
        return session.scalar(unchanged.values(data=data, writers=chunk.writers & ~(1 << position))) is not None
