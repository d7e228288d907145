"""Planning a tournament's next heat. arena/competition/heats.py has the method."""

from itertools import groupby

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session

from arena.competition import heats
from arena.competition.heats import Costs, HeatLimits, OpenTable
from arena.service.bots import paces
from arena.service.games import matches
from arena.service.jobs import leases
from arena.service.jobs.kinds import IDLE_PRIORITY
from arena.service.jobs.worker_memory import heat_memory_mib
from arena.service.tournaments.formats import format_of
from arena.store.database import Locked
from arena.store.models import JobRow, MatchRow, ParticipantRow, TableParticipantRow, TableRow, TournamentRow

# With 300 bots, this many tables in their order still hold the largest heat that is allowed.
_TABLES_CONSIDERED = 6000
_FIRST_HEAT_SECONDS = 1.5


class TournamentPlanner:
    """Plans one tournament's heats, from those tables that are `ready`. It reads them once for several heats.

    `slots` is how many jobs the workers run at once. It lasts only as long as its transaction.
    """

    def __init__(self, session: Locked, row: TournamentRow, ready: ColumnElement[bool], slots: int) -> None:
        self._session, self._row, self._ready, self._slots = session, row, ready, slots
        self._costs, self._memory_mib = costs_of(session, row), heat_memory_mib(session)
        self._tables: list[OpenTable] = []
        self._unplanned_seconds = 0.0

    def plan_heat(self, starts_now: bool) -> JobRow | None:
        """Return None if it is better to wait until a worker is free."""
        session, row = self._session, self._row
        if row.priority <= IDLE_PRIORITY and not starts_now:
            return None
        if not self._tables:
            self._read_tables()
        if not self._tables:  # A remote bot has just gone offline.
            return None
        first = self._tables[0]
        measured = all(bot in self._costs.paces for bot in first.bots)
        if not (starts_now or measured) and _games_under_way(session, row):
            return None  # A heat that is under way may show how large this one should be.
        candidates = self._tables
        if format_of(row).shares_deals:  # No process may meet a deal twice.
            candidates = [table for table in candidates if table.bots[0] == first.bots[0]]
        planned = {table.id: table for table in heats.plan_heat(candidates, self._costs, self._limits(first))}
        left = [table for table in self._tables if table.id not in planned]
        # Only many tables are worth keeping. Any heat may take a remote bot, so those tables are read again each time.
        worth_keeping = len(left) > _TABLES_CONSIDERED / 2 and not any(table.remote for table in self._tables)
        self._tables = left if worth_keeping else []
        return matches.plan_heat(session, {table.id: int(table.deals) for table in planned.values()})

    def _read_tables(self) -> None:
        """Slow bots go last, so that they do not keep all workers from the other tables."""
        tables, costs = _open_tables(self._session, self._row, self._ready), self._costs
        seconds = {bot: costs.deal_seconds([bot]) for bot in {bot for _, table in tables for bot in table.bots}}
        slow = {bot for bot in seconds if costs.is_slow([bot])}
        tables.sort(key=lambda entry: (entry[0], not slow.isdisjoint(entry[1].bots)))
        self._tables = [table for _, table in tables]
        self._unplanned_seconds = sum(table.deals * sum([seconds[bot] for bot in table.bots]) for table in self._tables)

    def _limits(self, first: OpenTable) -> HeatLimits:
        row = self._row
        if self._unplanned_seconds > heats.SHORT_HEAT_SECONDS / 2 and not _has_begun(self._session, row):
            return HeatLimits(self._memory_mib, bots=row.pool.players + 1, play_seconds=_FIRST_HEAT_SECONDS)
        if row.priority <= IDLE_PRIORITY:
            return HeatLimits(self._memory_mib, play_seconds=heats.SHORT_HEAT_SECONDS)
        if first.remote or row.challenger_id:  # These play one heat at a time, so there is nothing to share.
            return HeatLimits(self._memory_mib)
        if len(self._tables) > _TABLES_CONSIDERED / 2:  # The end is far off, and most tables may not have been read.
            return HeatLimits(self._memory_mib)
        game_seconds = self._costs.deal_seconds(first.bots) / row.pool.players
        under_way = [games * game_seconds for games in _games_under_way(self._session, row)]
        share = heats.fair_share(self._unplanned_seconds, under_way, self._slots)
        return HeatLimits(self._memory_mib, fair_share_seconds=share)


def costs_of(session: Session, row: TournamentRow) -> Costs:
    playing = select(ParticipantRow.key, ParticipantRow.version_id).where(ParticipantRow.tournament_id == row.id)
    rules = row.pool.pool.rules
    return Costs(rules, paces.of_versions(session, rules, dict(session.execute(playing).all())))


def _open_tables(session: Session, row: TournamentRow, ready: ColumnElement[bool]) -> list[tuple[int, OpenTable]]:
    """Return the tables, each after its number of matches so far. All get a first match before any gets a second."""
    columns = TableRow.matches_planned, TableRow.number, TableRow.id, TableRow.deals_unplanned, TableRow.remote
    own = select(*columns).where(TableRow.tournament_id == row.id, TableRow.deals_unplanned > 0, ready)
    first = own.order_by(*columns[:2]).limit(_TABLES_CONSIDERED).subquery()
    seated = select(first, TableParticipantRow.key).join(
        TableParticipantRow, TableParticipantRow.table_id == first.c.id
    )
    rows = session.connection().execute(
        seated.order_by(first.c.matches_planned, first.c.number, TableParticipantRow.position)
    )
    return [
        (planned, OpenTable(table_id, tuple([seat[-1] for seat in seats]), deals, remote))
        for (planned, _, table_id, deals, remote), seats in groupby(rows, key=lambda seat: seat[:-1])
    ]


def _games_under_way(session: Session, row: TournamentRow) -> list[int]:
    """Count for each heat the games that are planned and not played yet."""
    games = func.sum(MatchRow.deals * row.pool.players - MatchRow.games_parked) - func.max(JobRow.games_played)
    own = (
        select(games).select_from(JobRow).join(MatchRow).where(leases.UNFINISHED, MatchRow.tournament_id + 0 == row.id)
    )
    return list(session.scalars(own.group_by(JobRow.id).order_by(JobRow.id)))


def _has_begun(session: Session, row: TournamentRow) -> bool:
    return session.scalar(select(MatchRow.id).where(MatchRow.tournament_id == row.id).limit(1)) is not None
