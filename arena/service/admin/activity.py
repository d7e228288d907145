"""Queries about how much is waiting, and how fast it goes."""

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from arena.service.jobs import leases
from arena.store.models import AccountRow, BotRow, MatchRow, PoolRow, TableRow
from arena.store.now import Now

WINDOW_SECONDS = 60
OPEN_STATES = (*leases.UNFINISHED, "failed")

_LATELY = MatchRow.worked_at > select(Now() - WINDOW_SECONDS).scalar_subquery()
_PULSE = select(
    *(select(func.sum(MatchRow.id)).where(MatchRow.state == state).scalar_subquery() for state in leases.UNFINISHED),
    select(func.max(TableRow.id)).scalar_subquery(),
)


def ever_used(session: Session) -> bool:
    return any(session.scalar(select(key).limit(1)) for key in (AccountRow.id, BotRow.id))


def pulse(session: Session) -> tuple[object, ...]:
    """Cheap, and differs whenever a match has been claimed or has ended, or there is a new table."""
    return tuple(session.connection().execute(_PULSE).one())


def matches_by_state(session: Session) -> dict[str, int]:
    counts = select(MatchRow.state, func.count()).where(MatchRow.state.in_(OPEN_STATES)).group_by(MatchRow.state)
    return dict(session.execute(counts).all())


def games_waiting(session: Session) -> int:
    """Scheduled, and not yet with a worker."""
    unplanned = select(func.sum(TableRow.deals_unplanned * PoolRow.players)).select_from(TableRow).join(PoolRow)
    planned = select(func.sum(MatchRow.deals * PoolRow.players)).select_from(MatchRow).join(TableRow).join(PoolRow)
    parts = unplanned.where(TableRow.deals_unplanned > 0), planned.where(MatchRow.state.in_(("planned", "queued")))
    return sum(session.scalar(part.where(TableRow.kind != "validation")) or 0 for part in parts)


def games_per_second(session: Session) -> float:
    """Of the games stored in the last window."""
    stored = select(func.sum(MatchRow.games_played)).where(_LATELY, MatchRow.sums.is_not(None))
    return (session.scalar(stored) or 0) / WINDOW_SECONDS


def worst_lag(session: Session) -> float:
    return session.scalar(select(func.max(MatchRow.lag)).where(_LATELY)) or 0
