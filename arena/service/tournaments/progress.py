"""Finding tournaments, and counting how far they have got. A challenge is stored as a tournament too."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement, Select, func, select, update
from sqlalchemy.orm import Session

from arena.errors import NotFoundError
from arena.service.games import tables
from arena.service.jobs import leases
from arena.service.permissions import Access, Actor, Right, access_by_id
from arena.service.tournaments import lifecycle
from arena.store.models import LARGEST_ID, JobRow, MatchRow, TableRow, TournamentRow

NOT_OVER = TournamentRow.state.in_(("scheduled", "running", "paused", "stalled"))
MAY_STILL_PLAY = NOT_OVER | TournamentRow.recheck_at.is_not(None)
"""This also holds for a milestone that has finished, since an extension or a correction opens it again."""


class Progress(NamedTuple):
    games_played: int
    """This includes the games of matches that are under way."""
    failed_matches: int
    awaiting_staff: int
    """How many of the failed matches staff have neither retried nor chosen to go on without."""


def open_tournament(
    session: Session, actor: Actor, tournament_id: int, right: Right = Right.VISIT
) -> tuple[TournamentRow, Access]:
    """Return a tournament whose announcement the actor may see, and their access to its contest.

    They must have the `right` there. A challenge has no announcement, so a hidden one is not found.
    """
    row = session.get(TournamentRow, tournament_id) if 0 < tournament_id <= LARGEST_ID else None
    access = access_by_id(session, actor, row.pool.contest_id) if row else None
    if row is None or access is None or (row.challenger_id and row.audience not in access.audiences):
        raise NotFoundError("there is no such tournament")
    access.require(right, row.challenger_id)
    return row, access


def running(session: Session, series_id: int | None = None) -> Sequence[TournamentRow]:
    """Return the tournaments that are running: all of them, or those of one series."""
    rows = select(TournamentRow).where(TournamentRow.state == "running")
    return session.scalars(rows.where(TournamentRow.series_id == series_id) if series_id else rows).all()


def next_of_series(session: Session, row: TournamentRow) -> int | None:
    """Return the id of the scheduled tournament of this one's series, if it has a series and that goes on."""
    upcoming = select(TournamentRow.id).where(TournamentRow.state == "scheduled")
    return session.scalar(upcoming.where(TournamentRow.series_id == row.series_id)) if row.series_id else None


def progress_of(session: Session, row: TournamentRow) -> Progress:
    return progress_of_each(session, [row])[row.id]


def progress_of_each(session: Session, rows: Collection[TournamentRow]) -> dict[int, Progress]:
    # Few jobs are in these states. The "+ 0" makes the database start from their index, however large the tournament.
    own = (MatchRow.tournament_id + 0).in_([row.id for row in rows])
    wanted = JobRow.state.in_((*leases.UNFINISHED_STATES, "failed")), own, ~TableRow.void
    games = func.sum(MatchRow.games_parked) + func.max(JobRow.games_played)
    sums = select(MatchRow.tournament_id, JobRow.state, func.count(), games, func.max(MatchRow.id)).select_from(JobRow)
    jobs = session.execute(
        sums.join(MatchRow).join(TableRow).where(*wanted).group_by(JobRow.id, MatchRow.tournament_id)
    ).all()

    def of_one(row: TournamentRow) -> Progress:
        under_way = sum(games for number, state, _, games, _ in jobs if number == row.id and state != "failed")
        failed = [(count, last) for number, state, count, _, last in jobs if number == row.id and state == "failed"]
        awaiting_staff = sum(count for count, last_match in failed if last_match > row.failures_accepted)
        return Progress(row.games_stored + under_way, sum(count for count, _ in failed), awaiting_staff)

    return {row.id: of_one(row) for row in rows}


def go_on_unless_failed(session: Session, row: TournamentRow) -> None:
    """Let a stalled tournament go on if its failed matches no longer count."""
    if row.state == "stalled" and not progress_of(session, row).awaiting_staff:
        lifecycle.report_event(session, row, "failures_voided")


def has_games_left(session: Session, tournament_id: int, *table_conditions: ColumnElement[bool]) -> bool:
    """Say whether any table of the tournament, among those that meet the conditions, has something left to play."""
    own = select(TableRow.id).where(TableRow.tournament_id + 0 == tournament_id, *table_conditions).limit(1)
    unfinished = tables.has_an_unfinished_match(), TableRow.deals_unplanned > 0
    return any(session.scalar(own.where(condition)) is not None for condition in unfinished)


def deals_left(session: Session, table_ids: Select[int]) -> int:
    return _unplanned_deals(session, table_ids) + _planned_deals(session, table_ids, leases.UNFINISHED)


def deals_stored(session: Session, table_ids: Select[int]) -> int:
    return _planned_deals(session, table_ids, JobRow.state == "done")


def recount(session: Session, row: TournamentRow) -> None:
    """Count the tournament's stored and scheduled games anew, after some of its tables were called off."""
    own, seats = tables.of_tournament(row.id), row.pool.players
    row.games_stored = seats * deals_stored(session, own)
    if row.state != "cancelled":
        row.games = seats * (_unplanned_deals(session, own) + _planned_deals(session, own, JobRow.state != "cancelled"))
    mark_changed(session, row.id)


def mark_changed(session: Session, tournament_id: int) -> None:
    """Have the tournament's standings fitted again."""
    change = update(TournamentRow).where(TournamentRow.id == tournament_id)
    session.execute(change.values(changes=TournamentRow.changes + 1))


def _unplanned_deals(session: Session, table_ids: Select[int]) -> int:
    return session.scalar(select(func.sum(TableRow.deals_unplanned)).where(TableRow.id.in_(table_ids))) or 0


def _planned_deals(session: Session, table_ids: Select[int], job_condition: ColumnElement[bool]) -> int:
    deals = select(func.sum(MatchRow.deals)).join(JobRow).where(MatchRow.table_id.in_(table_ids), job_condition)
    return session.scalar(deals) or 0
