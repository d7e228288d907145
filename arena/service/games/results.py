"""Storing finished matches: their records in compressed chunks, a row for each game, and their statistics."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from sqlalchemy import insert, update
from sqlalchemy.orm import Session

from arena.game.clock_use import ClockUse
from arena.game.records import Record
from arena.rating.match_statistics import MatchStatistics
from arena.rating.tally import Placing
from arena.referee.live_match import LiveMatch
from arena.service import pools
from arena.service.games import tables
from arena.service.games.records import CHUNK_CODEC, compress_chunk, possible_writers
from arena.service.jobs import counters
from arena.service.rankings import house_games, totals
from arena.service.rankings.profile import add_style_counts
from arena.store.database import Locked
from arena.store.models import ChunkRow, GameRow, MatchRow, TableRow
from arena.store.packing import pack_sums

CHUNK_DEALS = 64


class _Chunk(NamedTuple):
    data: bytes
    writers: int
    game_rows: list[dict[str, object]]


class MatchResult:
    """A finished match, counted and compressed beforehand, so that the transaction that stores it is short.

    `statistics` has its styles. `versions`, if given, has by name the versions to put into its records.
    """

    def __init__(self, match: LiveMatch, statistics: MatchStatistics, versions: Mapping[str, int] | None) -> None:
        self.statistics, self._versions, self.chunks = statistics, versions, list[_Chunk]()
        deals = zip(match.deals, match.records_by_deal(), strict=True)
        while some := list(islice(deals, CHUNK_DEALS)):
            self._add_chunk(some)
        statistics.set_timings([(conduct.answers, conduct.seconds) for conduct in match.progress.conducts])
        statistics.clock_use = {
            name: conduct.clock_use for name, conduct in zip(match.names, match.progress.conducts, strict=True)
        }

    def _add_chunk(self, deals: Sequence[tuple[int, Sequence[Record]]]) -> None:
        lines, game_rows = [], list[dict[str, object]]()
        writers = {key for _, records in deals for record in records for key in possible_writers(record)}
        for deal, records in deals:
            self.statistics.add_deal(records)
            for rotation, record in enumerate(records):
                placing = Placing.of(record, self.statistics.names)
                versions = self._versions and tuple(self._versions[name] for name in record.names)
                lines.append((replace(record, versions=versions) if versions else record).to_json())
                game_rows.append(
                    {
                        "deal": deal,
                        "rotation": rotation,
                        "places": "".join(map(str, placing.places)),
                        "forfeited": sum(flag << position for position, flag in enumerate(placing.forfeited)),
                    }
                )
        self.chunks.append(
            _Chunk(compress_chunk(lines), sum(1 << self.statistics.names.index(key) for key in writers), game_rows)
        )


class StoredMatch(NamedTuple):
    table: TableRow
    statistics: MatchStatistics


def save_results(session: Locked, results: Sequence[tuple[MatchRow, MatchResult]]) -> list[StoredMatch]:
    """Store matches of one heat. This belongs in the transaction that has just marked their job as done."""
    tables_by_id = tables.with_participants(session, [match.table_id for match, _ in results])
    stored = [StoredMatch(tables_by_id[match.table_id], result.statistics) for match, result in results]
    _insert_games(session, results)
    serial, styles = totals.next_serial(session), defaultdict[int, Counter[str]](Counter)
    changes, faults, clocks = [], Counter[str](), defaultdict[int, ClockUse](ClockUse)
    for (match, _), (table, statistics) in zip(results, stored, strict=True):
        sums = pack_sums([participant.version_id for participant in table.participants], statistics.tally)
        changes.append({"id": match.id, "sums": sums, "serial": serial, "progress": None, "games_parked": 0})
        faults += statistics.faults_by_kind
        for participant in table.participants:
            participant.forfeits += statistics.forfeits[participant.key]
            if match.rated:
                styles[participant.version_id] += statistics.styles[participant.key]
                clocks[participant.version_id] = clocks[participant.version_id].joined(
                    statistics.clock_use[participant.key]
                )
    session.execute(update(MatchRow), changes)
    first = stored[0].table
    public = first.audience == "everyone" and first.pool.contest.public
    counters.add(
        session,
        "games" if public else "hidden_games",
        {first.kind: sum(match.statistics.tally.games for match in stored)},
    )
    counters.add(session, "faults" if public else "hidden_faults", faults)
    if styles:
        add_style_counts(session, first.pool_id, styles, clocks)
        pools.mark_changed(session, first.pool_id)
        if any(all(seat.version.bot.house for seat in table.participants) for table, _ in stored):
            house_games.share(session, first.pool)
    return stored


def _insert_games(session: Session, results: Sequence[tuple[MatchRow, MatchResult]]) -> None:
    chunks = [(match, chunk) for match, result in results for chunk in result.chunks]
    rows = [
        {"match_id": match.id, "codec": CHUNK_CODEC, "data": chunk.data, "writers": chunk.writers}
        for match, chunk in chunks
    ]
    chunk_ids = session.scalars(insert(ChunkRow).returning(ChunkRow.id, sort_by_parameter_order=True), rows).all()
    games = [
        game | {"table_id": match.table_id, "chunk_id": chunk_id}
        for (match, chunk), chunk_id in zip(chunks, chunk_ids, strict=True)
        for game in chunk.game_rows
    ]
    session.connection().execute(insert(GameRow), games)
