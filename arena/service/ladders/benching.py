"""Queries about ladders, and the bots that they have benched."""

from collections.abc import Sequence

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from arena.service.jobs import leases
from arena.store.models import EntrantRow, MatchRow, PoolRow, StrikeRow, TableRow
from arena.store.now import Now

STRIKES_TO_BENCH = 3
_FAILURE_REST_SECONDS = 3600


def switched_on(session: Session) -> Sequence[PoolRow]:
    pools = select(PoolRow).where(PoolRow.ladder_target.is_not(None))
    return session.scalars(pools.order_by(PoolRow.players, PoolRow.id)).all()


def awake(session: Session) -> Sequence[PoolRow]:
    pools = select(PoolRow).where(PoolRow.ladder_target.is_not(None), PoolRow.ladder_rests_until <= Now())
    return session.scalars(pools.order_by(PoolRow.id)).all()


def wake(session: Session, pool_id: int | None = None) -> None:
    """One pool's, or all."""
    resting = update(PoolRow).where(PoolRow.ladder_rests_until > 0).values(ladder_rests_until=0)
    session.execute(resting if pool_id is None else resting.where(PoolRow.id == pool_id))


def playing(session: Session, pool_id: int) -> bool:
    own = select(MatchRow.id).join(TableRow).where(MatchRow.kind == "ladder", TableRow.pool_id == pool_id)
    return session.scalar(own.where(leases.UNDER_WAY).limit(1)) is not None


def being_measured(session: Session, pool_id: int) -> set[int]:
    """The versions for which a match is under way, or lately failed, as another probably would."""
    own = select(EntrantRow.version_id).join(TableRow).join(MatchRow).where(EntrantRow.position == 0)
    own = own.where(MatchRow.kind == "ladder", TableRow.pool_id == pool_id)
    # One that waits for a remote bot may wait for ever.
    waiting = (MatchRow.state == "planned") & ~TableRow.remote
    failed = (MatchRow.state == "failed") & (MatchRow.lease_until > Now() - _FAILURE_REST_SECONDS)
    return set(session.scalars(own.where(leases.UNDER_WAY | waiting | failed)))


def benched(session: Session, pool_id: int) -> set[int]:
    struck = select(StrikeRow.version_id).where(StrikeRow.pool_id == pool_id, StrikeRow.matches >= STRIKES_TO_BENCH)
    return set(session.scalars(struck))


def benchings(session: Session, version_id: int) -> Sequence[StrikeRow]:
    struck = select(StrikeRow).where(StrikeRow.version_id == version_id, StrikeRow.matches >= STRIKES_TO_BENCH)
    return session.scalars(struck.order_by(StrikeRow.pool_id)).all()


def strike(session: Session, pool_id: int, version_id: int, reason: str, output: str) -> None:
    row = session.get(StrikeRow, (version_id, pool_id)) or StrikeRow(version_id=version_id, pool_id=pool_id, matches=0)
    row.matches, row.reason, row.output = row.matches + 1, reason, output
    session.add(row)


def forgive(session: Session, version_id: int, pool_id: int | None = None) -> None:
    """In one pool, or all."""
    strikes = delete(StrikeRow).where(StrikeRow.version_id == version_id)
    session.execute(strikes if pool_id is None else strikes.where(StrikeRow.pool_id == pool_id))
