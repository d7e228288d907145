"""Writing and reading what was played: records in chunks, and tallies."""

import bz2
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, String, cast, insert, select, update
from sqlalchemy.orm import QueryableAttribute, Session

from arena.game.records import Record
from arena.rating.tally import Placing, Tally
from arena.store import leases
from arena.store.database import Store
from arena.store.models import ChunkRow, EntrantRow, GameRow, MatchRow, PoolRow, TableRow

CHUNK_DEALS = 64
_CODEC = "jsonl+bz2"


class Chunk(NamedTuple):
    data: bytes
    games: list[dict[str, object]]


class MatchResult:
    """A match's games, packed as they come, so that the transaction that stores them is short."""

    def __init__(self, names: Sequence[str], first_deal: int) -> None:
        self._names, self._next_deal = names, first_deal
        self._lines: list[str] = []
        self._games: list[dict[str, object]] = []
        self._chunks: list[Chunk] = []
        self._tally: Tally | None = None

    def add(self, deal: Sequence[Record]) -> None:
        placings = [Placing.of(record, self._names) for record in deal]
        shared_cards = deal[0].deal == deal[-1].deal  # Not so at a remote bot's table.
        for games in [placings] if shared_cards else [[placing] for placing in placings]:
            tally = Tally.of_deal(self._names, games)
            self._tally = self._tally + tally if self._tally else tally
        self._lines += [record.to_json() for record in deal]
        self._games += [
            {
                "deal": self._next_deal,
                "rotation": rotation,
                "places": "".join(map(str, places)),
                "forfeited": sum(flag << position for position, flag in enumerate(forfeited)),
            }
            for rotation, (places, forfeited) in enumerate(placings)
        ]
        self._next_deal += 1
        if len(self._games) >= CHUNK_DEALS * len(deal):
            self._pack()

    def commit(self, store: Store, lease: leases.Lease, seconds: float) -> bool:
        """Store everything in one transaction, or nothing if the lease is lost. Returns which."""
        self._pack()
        assert self._tally is not None
        games = self._tally.games
        sums = {key: value for key, value in asdict(self._tally).items() if key != "bots"}
        with store.write() as session:
            if not leases.finish(session, lease, games_played=games, seconds=seconds, sums=sums):
                return False
            match = session.get_one(MatchRow, lease.match_id)
            for chunk in self._chunks:
                row = ChunkRow(match_id=match.id, codec=_CODEC, data=chunk.data)
                session.add(row)
                session.flush()
                place = {"table_id": match.table_id, "chunk_id": row.id}
                session.execute(insert(GameRow), [game | place for game in chunk.games])
            if match.rated:
                pool = update(PoolRow).where(PoolRow.id == match.table.pool_id)
                session.execute(pool.values(games=PoolRow.games + games))
        return True

    def _pack(self) -> None:
        if self._lines:
            self._chunks.append(Chunk(bz2.compress("\n".join(self._lines).encode()), self._games))
            self._lines, self._games = [], []


def tournament_records(store: Store, tournament_id: int) -> Iterator[Record]:
    """The stored games by table, deal and rotation. No transaction stays open while the caller is slow."""
    chunks = select(ChunkRow.id).join(MatchRow).join(TableRow).where(TableRow.tournament_id == tournament_id)
    with store.read() as session:
        chunk_ids = session.scalars(chunks.order_by(TableRow.number, MatchRow.first_deal, ChunkRow.id)).all()
    for chunk_id in chunk_ids:
        with store.read() as session:
            data = session.get_one(ChunkRow, chunk_id).data
        yield from map(Record.from_json, bz2.decompress(data).decode().split("\n"))


def tournament_tallies(session: Session, tournament_id: int) -> Iterator[Tally]:
    """One for each finished match, with the bots under their names in the tournament."""
    return _tallies(session, TableRow.tournament_id == tournament_id, EntrantRow.name)


def pool_tallies(session: Session, pool_id: int) -> Iterator[Tally]:
    """One for each finished, rated match, with version ids as the bots' names."""
    return _tallies(session, TableRow.pool_id == pool_id, cast(EntrantRow.version_id, String), MatchRow.rated)


def _tallies(
    session: Session,
    tables: ColumnElement[bool],
    label: ColumnElement[str] | QueryableAttribute[str],
    *conditions: QueryableAttribute[bool],
) -> Iterator[Tally]:
    bots: dict[int, list[str]] = defaultdict(list)
    entrants = select(EntrantRow.table_id, label).join(TableRow).where(tables).order_by(EntrantRow.position)
    for table_id, name in session.execute(entrants):
        bots[table_id].append(name)
    matches = select(MatchRow.table_id, MatchRow.sums).join(TableRow).where(tables, *conditions)
    for table_id, sums in session.execute(matches.where(MatchRow.state == "done")):
        assert sums is not None
        fields: dict[str, Any] = {k: tuple(v) if isinstance(v, list) else v for k, v in sums.items()}
        yield Tally(tuple(bots[table_id]), **fields)
