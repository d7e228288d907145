"""Reading pools' rankings."""

from dataclasses import dataclass, replace
from itertools import zip_longest
from unicodedata import normalize

from sqlalchemy.orm import Session

from arena.competition.pool import Pool
from arena.errors import NotFoundError
from arena.game.cards import quote
from arena.rating.standing import Meetings, Standing
from arena.store import bots, ladders, pools, ratings
from arena.store.database import Store
from arena.store.models import PoolRow, RatingRow, VersionRow

CROSS_TABLE_BOTS = 20


@dataclass(frozen=True)
class VersionStanding(Standing):
    arena_name: str
    """Without any #2 that it has in a tournament."""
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
            **vars(standing),
            arena_name=bot.name,
            version=version.number,
            house=bot.house,
            owner=owner,
            remote=bot.remote,
            online=bot.online,
        )


@dataclass(frozen=True)
class Ranking:
    pool: Pool
    games: int
    standings: list[VersionStanding]
    ladder_target: int | None = None
    ladder_playing: bool = False


@dataclass(frozen=True)
class Point:
    version: int
    at: float
    elo: float
    low: float
    high: float
    games: int


def ranking(store: Store, pool: Pool) -> Ranking:
    """Empty for a pool in which nothing has been played."""
    with store.read() as session:
        row = pools.find(session, pool)
        return _ranking(session, row) if row else Ranking(pool, 0, [])


def all_rankings(store: Store) -> list[Ranking]:
    with store.read() as session:
        return [_ranking(session, row) for row in pools.ranked(session)]


def head_to_head(store: Store, pool: Pool, bot: str | None = None) -> dict[tuple[str, str], Meetings]:
    """Between the versions in the ranking: of one bot with all others, or of the best few with each other."""
    with store.read() as session:
        row = pools.find(session, pool)
        listed = _listed(session, row) if row else []
        if bot is None:
            listed = own = listed[:CROSS_TABLE_BOTS]
        elif not (own := [rating for rating in listed if rating.version.bot.name == normalize("NFC", bot)]):
            raise NotFoundError(f"this ranking has no bot called {quote(bot)}")
        names = {rating.version_id: rating.version.bot.name for rating in listed}
        return {
            (names[rating.version_id], names[opponent]): met
            for rating in own
            for opponent, met in ratings.meetings(rating).items()
            if opponent in names
        }


def rating_history(store: Store, pool: Pool, name: str, page: int, size: int) -> tuple[list[Point], bool]:
    """Of all the bot's versions, newest first. Also says whether another page follows."""
    with store.read() as session:
        row, bot = pools.find(session, pool), bots.named(session, normalize("NFC", name))
        if bot is None:
            raise NotFoundError(f"there is no bot called {quote(name)}")
        points = ratings.history(session, row.id, bot.id, size + 1, (page - 1) * size) if row else []
        return [Point(n, p.at, p.elo, p.low, p.high, p.games) for n, p in points[:size]], len(points) > size


def _listed(session: Session, pool: PoolRow) -> list[RatingRow]:
    rows = ratings.of_pool(session, pool.id)
    shown = ratings.shown((row.version for row in rows), pool.pool.rules)
    return [row for row in rows if row.version_id in shown]


def _ranking(session: Session, pool: PoolRow) -> Ranking:
    listed, standings = _listed(session, pool), []
    for row, below in zip_longest(listed, listed[1:]):
        standing = replace(ratings.standing(row), bot=row.version.bot.name)
        # A bot was retired or rolled back a moment ago, and the fit has yet to follow.
        if below is None or below.version_id != row.next_version_id:
            standing = replace(standing, above_next=None)
        standings.append(VersionStanding.of(standing, row.version))
    return Ranking(pool.pool, pool.games, standings, pool.ladder_target, ladders.playing(session, pool.id))
