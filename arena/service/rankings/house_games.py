"""The house bots' games among themselves, which tie a scale down. They are played once, and every contest uses them."""

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from arena.competition.pool import Pool
from arena.service import pools
from arena.store.models import DEFAULT_CONTEST_ID, ContestRow, PoolRow


def source_for(session: Session, pool: PoolRow) -> PoolRow | None:
    """Return the default contest's pool with the same rules, unless this pool is in that contest itself."""
    if pool.contest_id == DEFAULT_CONTEST_ID:
        return None
    return pools.find(session, Pool(pool.pool.rules), DEFAULT_CONTEST_ID)


def share(session: Session, pool: PoolRow) -> None:
    """Have the other contests' rankings fitted again, after house bots have played among themselves in this pool."""
    if pool.contest_id == DEFAULT_CONTEST_ID:
        others = select(ContestRow.id).where(ContestRow.id != DEFAULT_CONTEST_ID, ~ContestRow.archived)
        same_rules = update(PoolRow).filter_by(rules=pool.rules, players=pool.players, options=pool.options)
        session.execute(same_rules.where(PoolRow.contest_id.in_(others)).values(changes=PoolRow.changes + 1))
