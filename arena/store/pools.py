"""Queries about pools and their ratings."""

from collections.abc import Sequence

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from arena.competition.pool import Pool
from arena.rating.standing import Standing
from arena.store.models import BotRow, PoolRow, RatingRow, VersionRow


def find(session: Session, pool: Pool) -> PoolRow | None:
    return session.scalar(select(PoolRow).filter_by(**_columns(pool)))


def ensure(session: Session, pool: Pool) -> PoolRow:
    """Needs an exclusive transaction."""
    row = find(session, pool) or PoolRow(**_columns(pool))
    session.add(row)
    session.flush()
    return row


def every(session: Session) -> Sequence[PoolRow]:
    return session.scalars(select(PoolRow).order_by(PoolRow.players, PoolRow.id)).all()


def stale(session: Session) -> Sequence[PoolRow]:
    """The pools with games that their ratings do not reflect yet."""
    return session.scalars(select(PoolRow).where(PoolRow.games != PoolRow.games_fitted)).all()


def ratings(session: Session, pool_id: int) -> Sequence[RatingRow]:
    best_first = RatingRow.elo.desc(), RatingRow.version_id
    return session.scalars(select(RatingRow).where(RatingRow.pool_id == pool_id).order_by(*best_first)).all()


def house_version_id(session: Session, name: str) -> int | None:
    return session.scalar(select(VersionRow.id).join(BotRow).where(BotRow.name == name, BotRow.house).limit(1))


def save_ratings(session: Session, pool_id: int, games: int, standings: Sequence[Standing]) -> None:
    """Store a fit of `games` games, unless one of more is there. A standing's `bot` is a version's id."""
    newer = update(PoolRow).where(PoolRow.id == pool_id, PoolRow.games_fitted < games).values(games_fitted=games)
    if session.scalar(newer.returning(PoolRow.id)):
        session.execute(delete(RatingRow).where(RatingRow.pool_id == pool_id))
        session.add_all(
            RatingRow(
                pool_id=pool_id,
                version_id=int(s.bot),
                elo=s.elo,
                low=s.low,
                high=s.high,
                games=s.games,
                forfeits=s.forfeits,
            )
            for s in standings
        )


def _columns(pool: Pool) -> dict[str, object]:
    return pool.as_json() | {"options": " ".join(pool.rules.options)}
