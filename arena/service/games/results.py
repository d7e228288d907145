"""Writing and reading what was played: records in chunks, and tallies."""

import bz2
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import ColumnElement, Select, insert, select
from sqlalchemy.orm import Session

from arena.game.records import Fault, Record
from arena.rating.style import count_styles
from arena.rating.sums import Sums
from arena.rating.tally import Placing, Tally
from arena.referee.live_game import LiveGame
from arena.service import pools
from arena.service.jobs import counters, leases
from arena.service.rankings import fits
from arena.store.database import Store
from arena.store.models import ChunkRow, EntrantRow, GameRow, MatchRow, StyleRow, TableRow, TournamentRow
from arena.store.packing import pack_sums, unpack_sums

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
        self.first_faults: dict[str, Fault] = {}
        self.forfeits: Counter[str] = Counter()
        self.absences: Counter[str] = Counter()
        self._fault_kinds: Counter[str] = Counter()
        self._lag = self._changeover = 0.0
        self._styles: list[Counter[str]] = [Counter() for _ in names]

    def watch(self, live: LiveGame) -> None:
        """Take from a finished game what its record would show only by being replayed."""
        playing = {seat: self._styles[at] for seat, at in enumerate(live.seating) if seat not in live.faults}
        count_styles(live.game, playing)

    def add(self, deal: Sequence[Record]) -> None:
        placings = [Placing.of(record, self._names) for record in deal]
        shared_cards = deal[0].deal == deal[-1].deal  # Not so at a remote bot's table.
        for games in [placings] if shared_cards else [[placing] for placing in placings]:
            tally = Tally.of_deal(self._names, games)
            self._tally = self._tally + tally if self._tally else tally
        for record in deal:
            for fault in record.faults:
                assert record.bots is not None
                name = record.bots[fault.seat]
                self.first_faults.setdefault(name, fault)
                self.forfeits[name] += 1
                self._fault_kinds[fault.kind] += 1
                if fault.kind == "absent":
                    self.absences[name] += 1
        self._lines += [record.to_json() for record in deal]
        self._games += [
            {
                "deal": self._next_deal,
                "rotation": rotation,
                "places": "".join(map(str, places)),
                "forfeited": sum(flag << position for position, flag in enumerate(forfeited)),
            }
            for rotation, (places, forfeited, _, _) in enumerate(placings)
        ]
        self._next_deal += 1
        if len(self._games) >= CHUNK_DEALS * len(deal):
            self._pack()

    def close(self, timings: Sequence[tuple[int, float]], lag: float = 0, changeover: float = 0) -> None:
        assert self._tally is not None
        self._tally, self._lag, self._changeover = self._tally.timed(timings), lag, changeover
        self._pack()

    def save(self, session: Session, lease: leases.Lease) -> MatchRow | None:
        """Store everything once it is closed, or nothing if the lease is lost. Needs an exclusive transaction."""
        assert self._tally is not None
        games = self._tally.games
        if not leases.finish(session, lease, games_played=games, lag=self._lag, changeover=self._changeover):
            return None
        match = session.get_one(MatchRow, lease.match_id)
        match.sums = pack_sums([entrant.version_id for entrant in match.table.entrants], self._tally)
        match.mostly_forfeited = 2 * max(self._tally.forfeits) > games
        for chunk in self._chunks:
            row = ChunkRow(match_id=match.id, codec=_CODEC, data=chunk.data)
            session.add(row)
            session.flush()
            place = {"table_id": match.table_id, "chunk_id": row.id}
            session.execute(insert(GameRow), [game | place for game in chunk.games])
        for entrant in match.table.entrants:
            entrant.forfeits += self.forfeits[entrant.name]
        counters.add(session, "games", {match.kind: games})
        counters.add(session, "faults", self._fault_kinds)
        if match.tournament_id:
            session.get_one(TournamentRow, match.tournament_id).games_stored += games
            fits.mark_changed(session, TournamentRow, match.tournament_id)
        if match.rated:
            self._save_styles(session, match.table)
            pools.mark_changed(session, match.table.pool_id)
        return match

    def _save_styles(self, session: Session, table: TableRow) -> None:
        for entrant, counts in zip(table.entrants, self._styles, strict=True):
            if counts:
                key = {"version_id": entrant.version_id, "pool_id": table.pool_id}
                row = session.get(StyleRow, key) or StyleRow(**key, counts={})
                row.counts = dict(counts + Counter(row.counts))
                session.add(row)

    def _pack(self) -> None:
        if self._lines:
            self._chunks.append(Chunk(bz2.compress("\n".join(self._lines).encode()), self._games))
            self._lines, self._games = [], []


def tournament_records(store: Store, tournament_id: int) -> Iterator[Record]:
    """The games that count, by table, deal and rotation. No transaction stays open while the caller is slow."""
    chunks = select(ChunkRow.id).join(MatchRow).join(TableRow).where(_counts_in(tournament_id))
    with store.read() as session:
        chunk_ids = session.scalars(chunks.order_by(TableRow.number, MatchRow.first_deal, ChunkRow.id)).all()
    for chunk_id in chunk_ids:
        with store.read() as session:
            data = session.get_one(ChunkRow, chunk_id).data
        yield from map(Record.from_json, chunk_lines(data))


def chunk_lines(data: bytes) -> list[str]:
    """By deal and rotation."""
    return bz2.decompress(data).decode().split("\n")


def tournament_sums(session: Session, tournament_id: int) -> Sums | None:
    """Of its finished matches, with the bots under their names in the tournament."""
    rows = session.execute(_done(MatchRow.table_id, MatchRow.sums).where(_counts_in(tournament_id))).all()
    if not rows:
        return None
    seated: dict[int, list[str]] = defaultdict(list)
    entrants = select(EntrantRow.table_id, EntrantRow.name).join(TableRow).where(_counts_in(tournament_id))
    for table_id, name in session.execute(entrants.order_by(EntrantRow.position)):
        seated[table_id].append(name)
    names = sorted({name for table_id, _ in rows for name in seated[table_id]})
    index = {name: number for number, name in enumerate(names)}
    bots = np.array([[index[name] for name in seated[table_id]] for table_id, _ in rows])
    return Sums(names, bots, unpack_sums([packed for _, packed in rows])[:, bots.shape[1] :])


def pool_sums(session: Session, pool_id: int, seats: int) -> Sums | None:
    """Of its finished, rated matches, with version ids as the bots' names."""
    rated = _done(MatchRow.sums).where(TableRow.pool_id == pool_id, MatchRow.rated)
    packed = session.connection().execute(rated).scalars().all()
    if not packed:
        return None
    numbers = unpack_sums(packed)
    version_ids, bots = np.unique(numbers[:, :seats], return_inverse=True)
    return Sums(list(map(str, version_ids.tolist())), bots.reshape(-1, seats), numbers[:, seats:])


def _counts_in(tournament_id: int) -> ColumnElement[bool]:
    return (TableRow.tournament_id == tournament_id) & ~TableRow.void


def _done(*columns: Any) -> Select[*tuple[Any, ...]]:
    return select(*columns).select_from(MatchRow).join(TableRow).where(MatchRow.state == "done")
