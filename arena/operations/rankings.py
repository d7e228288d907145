"""Reading pools' rankings."""

from dataclasses import dataclass

from sqlalchemy.orm import Session

from arena.competition.pool import Pool
from arena.rating.standing import Standing
from arena.store import pools
from arena.store.database import Store
from arena.store.models import PoolRow, RatingRow, VersionRow


@dataclass(frozen=True)
class VersionStanding(Standing):
    version: int
    house: bool
    owner: str | None
    remote: bool
    online: bool

    @classmethod
    def of(cls, standing: Standing, version: VersionRow) -> "VersionStanding":
        bot = version.bot
        owner = bot.owner.name if bot.owner else None
        return cls(
            **vars(standing), version=version.number, house=bot.house, owner=owner, remote=bot.remote, online=bot.online
        )


@dataclass(frozen=True)
class Ranking:
    pool: Pool
    games: int
    standings: list[VersionStanding]


def ranking(store: Store, pool: Pool) -> Ranking:
    """Empty for a pool in which nothing has been played."""
    with store.read() as session:
        row = pools.find(session, pool)
        return _ranking(session, row) if row else Ranking(pool, 0, [])


def all_rankings(store: Store) -> list[Ranking]:
    with store.read() as session:
        return [_ranking(session, row) for row in pools.every(session)]


def _ranking(session: Session, pool: PoolRow) -> Ranking:
    """Each bot stands once: as its active version, or else its newest in this pool. All count in the fit."""

    def claim(rating: RatingRow) -> tuple[bool, int]:
        return rating.version.number == rating.version.bot.active_version, rating.version.number

    ratings = [rating for rating in pools.ratings(session, pool.id) if not rating.version.bot.retired]
    shown = {rating.version.bot_id: rating for rating in sorted(ratings, key=claim)}
    standings = [
        VersionStanding.of(Standing(r.version.bot.name, r.elo, r.low, r.high, r.games, r.forfeits), r.version)
        for r in ratings
        if shown[r.version.bot_id] is r
    ]
    return Ranking(pool.pool, pool.games_fitted, standings)
