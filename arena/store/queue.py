"""The scheduler's queries: what to play next, and what was lost. They need an exclusive transaction."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, ColumnExpressionArgument, and_, func, select, true, update
from sqlalchemy.orm import QueryableAttribute, Session

from arena.competition.match_size import Pace
from arena.store import heartbeats, validations
from arena.store.models import BotRow, EntrantRow, MatchRow, TableRow, VersionRow
from arena.store.now import Now


def load(session: Session, tournament_id: int | None) -> tuple[int, int]:
    """How many matches are queued, and how many run on workers that are alive."""
    matches = select(func.count()).select_from(MatchRow)
    queued = matches.join(TableRow).where(MatchRow.state == "queued", _within(tournament_id))
    running = matches.where(MatchRow.state == "running", MatchRow.worker.in_(heartbeats.live_workers()))
    return session.scalar(queued) or 0, session.scalar(running) or 0


def recall_queued(session: Session, seconds: float) -> None:
    """Take back matches that nobody has claimed for this long, since the broker may have lost them."""
    overdue = update(MatchRow).where(MatchRow.state == "queued", MatchRow.queued_at < Now() - seconds)
    session.execute(overdue.values(state="planned").execution_options(synchronize_session=False))


def next_planned(session: Session, tournament_id: int | None) -> MatchRow | None:
    planned = select(MatchRow).join(TableRow).where(MatchRow.state == "planned", MatchRow.retry_at <= Now())
    playable = planned.where(_within(tournament_id), _playable())
    return session.scalar(playable.order_by(MatchRow.priority.desc(), MatchRow.id).limit(1))


def next_tables(session: Session, tournament_id: int | None, limit: int) -> Sequence[TableRow]:
    """Tables with deals to plan. All get their first match before any gets its second."""
    tables = select(TableRow).where(TableRow.deals_unplanned > 0, _within(tournament_id), _playable())
    order = TableRow.priority.desc(), TableRow.matches_planned, TableRow.number, TableRow.id
    return session.scalars(tables.order_by(*order).limit(limit)).all()


def pace(session: Session, table_id: int) -> Pace | None:
    done = select(MatchRow).where(MatchRow.table_id == table_id, MatchRow.state == "done")
    match = session.scalar(done.order_by(MatchRow.first_deal.desc()).limit(1))
    if match is None or match.seconds is None or match.sums is None:
        return None
    return Pace(match.deals, match.seconds, 2 * max(match.sums["forfeits"]) > match.games_played)


def plan(session: Session, table: TableRow, deals: int) -> MatchRow:
    match = MatchRow(
        table_id=table.id,
        first_deal=table.deals - table.deals_unplanned,
        deals=deals,
        kind=table.kind,
        priority=table.priority,
        rated=table.rated,
    )
    table.deals_unplanned -= deals
    table.matches_planned += 1
    session.add(match)
    return match


def mark_queued(session: Session, match: MatchRow) -> None:
    match.state, match.queued_at = "queued", Now()
    session.flush()


def _within(tournament_id: int | None) -> ColumnElement[bool]:
    return true() if tournament_id is None else TableRow.tournament_id == tournament_id


def _playable() -> ColumnElement[bool]:
    """A table waits for a sandbox or the gateway if it needs one, and for what must go one at a time."""
    return and_(
        ~TableRow.needs_sandbox | heartbeats.any_sandbox(),
        ~TableRow.remote | (heartbeats.any_gateway() & ~_busy(BotRow.id, BotRow.remote)),
        # A build may take minutes, so one account's uploads must not fill every worker.
        (TableRow.kind != validations.KIND) | ~_busy(BotRow.owner_id, MatchRow.kind == validations.KIND),
    )


def _busy(key: QueryableAttribute[Any], which: ColumnExpressionArgument[bool]) -> ColumnElement[bool]:
    """Whether a bot at this table shares `key` with one in a match under way that `which` selects."""
    seated = select(key).select_from(EntrantRow).join(VersionRow).join(BotRow)
    under_way = seated.join(MatchRow, MatchRow.table_id == EntrantRow.table_id)
    keys = under_way.where(MatchRow.state.in_(("queued", "running")), which).correlate(None)
    return seated.where(EntrantRow.table_id == TableRow.id, key.in_(keys)).correlate(TableRow).exists()
