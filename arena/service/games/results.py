"""Storing a finished match: its records in compressed chunks, a row for each game, and its statistics."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import insert
from sqlalchemy.orm import Session

from arena.game.records import Record
from arena.rating.match_statistics import MatchStatistics
from arena.rating.tally import Placing
from arena.service import pools
from arena.service.games.records import CHUNK_CODEC, compress_chunk
from arena.service.jobs import counters
from arena.service.rankings.profile import add_style_counts
from arena.store.models import ChunkRow, GameRow, MatchRow
from arena.store.packing import pack_sums

CHUNK_DEALS = 64


class _Chunk(NamedTuple):
    data: bytes
    game_rows: list[dict[str, object]]


class MatchResult:
    """A match's games, compressed as they come, so that the transaction that stores them is short."""

    def __init__(self, names: Sequence[str], first_deal: int) -> None:
        self.statistics = MatchStatistics(names)
        self.lag = self._changeover = 0.0
        self._next_deal = first_deal
        self._lines: list[str] = []
        self._game_rows: list[dict[str, object]] = []
        self._chunks: list[_Chunk] = []

    def add(self, deal: Sequence[Record]) -> None:
        """Take the games of the next deal, in the order of their rotations."""
        self.statistics.add_deal(deal)
        for rotation, record in enumerate(deal):
            placing = Placing.of(record, self.statistics.names)
            self._lines.append(record.to_json())
            self._game_rows.append(
                {
                    "deal": self._next_deal,
                    "rotation": rotation,
                    "places": "".join(map(str, placing.places)),
                    "forfeited": sum(flag << position for position, flag in enumerate(placing.forfeited)),
                }
            )
        self._next_deal += 1
        if len(self._lines) >= CHUNK_DEALS * len(deal):
            self._finish_chunk()

    def close(self, timings: Sequence[tuple[int, float]], lag: float = 0, changeover: float = 0) -> None:
        """Take what the referee measured, after the last deal."""
        self.statistics.set_timings(timings)
        self.lag, self._changeover = lag, changeover
        self._finish_chunk()

    def save(self, session: Session, match: MatchRow) -> None:
        """Store everything. This belongs in the exclusive transaction that has just marked the job as done."""
        statistics, table = self.statistics, match.table
        match.sums = pack_sums([participant.version_id for participant in table.participants], statistics.tally)
        match.mostly_forfeited, match.changeover = statistics.mostly_forfeited, self._changeover
        for chunk in self._chunks:
            row = ChunkRow(match_id=match.id, codec=CHUNK_CODEC, data=chunk.data)
            session.add(row)
            session.flush()
            location = {"table_id": table.id, "chunk_id": row.id}
            session.execute(insert(GameRow), [game | location for game in chunk.game_rows])
        for participant in table.participants:
            participant.forfeits += statistics.forfeits[participant.name]
        counters.add(session, "games", {table.kind: statistics.tally.games})
        counters.add(session, "faults", statistics.faults_by_kind)
        if match.rated:
            for participant in table.participants:
                add_style_counts(session, participant.version_id, table.pool_id, statistics.styles[participant.name])
            pools.mark_changed(session, table.pool_id)

    def _finish_chunk(self) -> None:
        if self._lines:
            self._chunks.append(_Chunk(compress_chunk(self._lines), self._game_rows))
            self._lines, self._game_rows = [], []
