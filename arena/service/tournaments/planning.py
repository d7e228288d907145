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
from arena.store.models import JobRow, MatchRow, ParticipantRow, TableParticipantRow, TableRow, TournamentRow

# With 300 bots, this many tables in their order still hold the largest heat that is allowed.
_TABLES_CONSIDERED = 6000
_FIRST_HEAT_SECONDS = 1.5


def plan_tournament_heat(
    session: Session, row: TournamentRow, ready: ColumnElement[bool], slots: int, starts_now: bool
) -> JobRow | None:
    """Plan a heat of those tables that are `ready`. Returns None if it is better to wait for a worker to be free.

    `slots` is how many jobs the workers run at once. This needs an exclusive transaction.
    """
    if row.priority <= IDLE_PRIORITY and not starts_now:
        return None
    costs, tables = costs_of(session, row), _open_tables(session, row, ready)
    # The sort is stable. Slow bots go last, so that they do not keep all workers from the other tables.
    seconds = {bot: costs.deal_seconds([bot]) for bot in {bot for _, table in tables for bot in table.bots}}
    slow = {bot for bot in seconds if costs.is_slow([bot])}
    in_order = [table for _, table in sorted(tables, key=lambda entry: (entry[0], not slow.isdisjoint(entry[1].bots)))]
    games_under_way, has_begun = _games_under_way(session, row), _has_begun(session, row)
    if games_under_way and not starts_now and not all(bot in costs.paces for bot in in_order[0].bots):
        return None  # A heat that is under way may show how large this one should be.
    unplanned = sum(table.deals * sum([seconds[bot] for bot in table.bots]) for table in in_order)
    under_way = games_under_way / row.pool.players * costs.deal_seconds(in_order[0].bots)
    memory = heat_memory_mib(session)
    if not has_begun and unplanned > heats.SHORT_HEAT_SECONDS / 2:
        limits = HeatLimits(memory, bots=row.pool.players + 1, play_seconds=_FIRST_HEAT_SECONDS)
    elif row.priority <= IDLE_PRIORITY:
        limits = HeatLimits(memory, play_seconds=heats.SHORT_HEAT_SECONDS)
    elif in_order[0].remote or row.challenger_id:  # These play one heat at a time, so there is nothing to share.
        limits = HeatLimits(memory)
    else:
        limits = HeatLimits(memory, fair_share_seconds=(unplanned + under_way) / slots)
    return matches.plan_heat(
        session, {table.id: int(table.deals) for table in heats.plan_heat(in_order, costs, limits)}
    )


def costs_of(session: Session, row: TournamentRow) -> Costs:
    playing = select(ParticipantRow.name, ParticipantRow.version_id).where(ParticipantRow.tournament_id == row.id)
    rules = row.pool.pool.rules
    return Costs(rules, paces.of_versions(session, rules, dict(session.execute(playing).all())))


def _open_tables(session: Session, row: TournamentRow, ready: ColumnElement[bool]) -> list[tuple[int, OpenTable]]:
    """Return the tables, each after its number of matches so far. All get a first match before any gets a second."""
    columns = TableRow.matches_planned, TableRow.number, TableRow.id, TableRow.deals_unplanned, TableRow.remote
    own = select(*columns).where(TableRow.tournament_id == row.id, TableRow.deals_unplanned > 0, ready)
    first = own.order_by(*columns[:2]).limit(_TABLES_CONSIDERED).subquery()
    seated = select(first, TableParticipantRow.name).join(
        TableParticipantRow, TableParticipantRow.table_id == first.c.id
    )
    rows = session.connection().execute(
        seated.order_by(first.c.matches_planned, first.c.number, TableParticipantRow.position)
    )
    return [
        (planned, OpenTable(table_id, tuple([seat[-1] for seat in seats]), deals, remote))
        for (planned, _, table_id, deals, remote), seats in groupby(rows, key=lambda seat: seat[:-1])
    ]


def _games_under_way(session: Session, row: TournamentRow) -> int:
    """Count the games that are planned and not played yet."""
    games = func.sum(MatchRow.deals * row.pool.players - MatchRow.games_parked) - func.max(JobRow.games_played)
    own = (
        select(games).select_from(JobRow).join(MatchRow).where(leases.UNFINISHED, MatchRow.tournament_id + 0 == row.id)
    )
    return sum(session.scalars(own.group_by(JobRow.id)))


def _has_begun(session: Session, row: TournamentRow) -> bool:
    return session.scalar(select(MatchRow.id).where(MatchRow.tournament_id == row.id).limit(1)) is not None
