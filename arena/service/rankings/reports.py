"""Reading pools' rankings."""

from dataclasses import dataclass, field, replace
from functools import partial
from time import time
from typing import Any
from unicodedata import normalize

from sqlalchemy.orm import Session

from arena.competition.pool import Pool
from arena.errors import NotFoundError
from arena.rating.standing import PROVISIONAL_MARGIN, Meetings, Standing
from arena.service import pools
from arena.service.ladders import benching as ladders
from arena.service.paging import Page, page_or_all
from arena.service.rankings import ratings
from arena.service.submissions.ownership import any_bot
from arena.store.database import Store
from arena.store.models import ParticipantRow, PoolRow, RatingRow
from arena.store.packing import unpack_meetings
from arena.text import quote

CROSS_TABLE_BOTS = 20


@dataclass(frozen=True)
class VersionStanding(Standing):
    rank: int | None
    trend: float | None
    arena_name: str
    """Without any #2 that it has in a tournament."""
    version: int
    house: bool
    owner: str | None
    remote: bool
    online: bool

    @property
    def provisional(self) -> bool:
        return not self.comparable or self.high - self.low > 2 * PROVISIONAL_MARGIN

    @classmethod
    def of(cls, row: RatingRow | ParticipantRow) -> "VersionStanding":
        bot = row.version.bot
        standing, trend = (
            (replace(row.standing, bot=bot.name), row.trend) if isinstance(row, RatingRow) else (row.standing, None)
        )
        about: dict[str, Any] = {
            "arena_name": bot.name,
            "version": row.version.number,
            "owner": bot.owner.name if bot.owner else None,
        }
        about |= {"house": bot.house, "remote": bot.remote, "online": bot.online}
        return cls(**vars(standing) | about, rank=row.rank, trend=trend)


@dataclass(frozen=True)
class Ranking:
    pool: Pool
    games: int = 0
    standings: list[VersionStanding] = field(default_factory=list)
    more: bool = False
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


def ranking(
    store: Store,
    pool: Pool,
    page: Page | None = None,
    search: str = "",
    order: ratings.Order = "elo",
    descending: bool = True,
) -> Ranking:
    """Whole, unless a `page` is given. Empty for a pool in which nothing has been played."""
    with store.read() as session:
        row = pools.find(session, pool)
        if row is None or not search.isprintable():
            return Ranking(pool)
        return _ranking(session, row, page, normalize("NFC", search.strip()), order, descending)


def all_rankings(store: Store, best: int) -> list[Ranking]:
    with store.read() as session:
        return [_ranking(session, row, Page(1, best)) for row in pools.ranked(session)]


def ranked_pools(store: Store) -> list[Pool]:
    with store.read() as session:
        return [row.pool for row in pools.ranked(session)]


def head_to_head(store: Store, pool: Pool, bot: str | None = None) -> dict[tuple[str, str], Meetings]:
    """Between the versions in the ranking: of one bot with all others, or of the best few with each other."""
    with store.read() as session:
        row = pools.find(session, pool)
        own = listed = ratings.ranked(session, row.id, CROSS_TABLE_BOTS if bot is None else None) if row else []
        if bot is not None and not (own := [r for r in listed if r.version.bot.name == normalize("NFC", bot)]):
            raise NotFoundError(f"this ranking has no bot called {quote(bot)}")
        names = {rating.version_id: rating.version.bot.name for rating in listed}
        return {
            (names[rating.version_id], names[opponent]): met
            for rating in own
            for opponent, met in unpack_meetings(rating.meetings, list(names)).items()
        }


def rating_history(store: Store, pool: Pool, name: str, page: Page) -> tuple[list[Point], bool]:
    """Of all the bot's versions, newest first. Also says whether another page follows."""
    with store.read() as session:
        row, bot = pools.find(session, pool), any_bot(session, name)
        points, more = page.cut(ratings.history(session, row.id, bot.id, *page.window) if row else [])
        return [Point(number, p.at, p.elo, p.low, p.high, p.games) for number, p in points], more


def rating_curve(store: Store, pool: Pool, standing: VersionStanding, most: int) -> list[Point]:
    """The bot's latest points, oldest first. The history is thinned out, so a ranked bot's present is added."""
    history, _ = rating_history(store, pool, standing.arena_name, Page(1, most))
    present = Point(standing.version, time(), standing.elo, standing.low, standing.high, standing.games)
    return [*reversed(history), *([present] if standing.rank else [])]


def _ranking(
    session: Session,
    pool: PoolRow,
    page: Page | None,
    search: str = "",
    order: ratings.Order = "elo",
    descending: bool = True,
) -> Ranking:
    query = partial(ratings.ranked, session, pool.id, search=search, order=order, descending=descending)
    rows, more = page_or_all(page, query)
    playing = pool.ladder_target is not None and ladders.playing(session, pool.id)
    return Ranking(pool.pool, pool.games_fitted, list(map(VersionStanding.of, rows)), more, pool.ladder_target, playing)
