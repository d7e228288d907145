"""Ratings over time: which fits are kept as points of a bot's history, and the trend over the last day."""

from collections.abc import Mapping
from dataclasses import dataclass
from time import time
from typing import Any

from sqlalchemy import ColumnElement, func, insert, select
from sqlalchemy.orm import Session

from arena.competition.pool import DEFAULT_CONTEST, Pool
from arena.rating.standing import ANCHORED, PROVISIONAL_MARGIN, Rating
from arena.service import pools
from arena.service.bots.lookup import any_bot
from arena.service.paging import Page, paged_rows
from arena.service.permissions import Actor, access_to
from arena.service.rankings.reports import VersionStanding
from arena.store.database import Store
from arena.store.models import HistoryRow, RatingRow, VersionRow
from arena.store.now import now

# A fit becomes a point if the version's games have grown by this factor, or its Elo has moved after this long.
_GAMES_GROWTH = 1.25
_POINT_SECONDS = 3600
_TREND_SECONDS = 86400


@dataclass(frozen=True)
class HistoryPoint:
    version: int
    at: float
    elo: float
    low: float
    high: float
    games: int
    anchored: bool
    """Whether a chain of games connected the bot with the anchor."""


def rating_history(
    store: Store, actor: Actor, pool: Pool, name: str, page: Page, contest: str = DEFAULT_CONTEST
) -> tuple[list[HistoryPoint], bool]:
    """Return a page of the ratings of all the bot's versions, newest first, and whether another page follows."""
    with store.read() as session:
        access = access_to(session, actor, contest)
        pool_row, bot = pools.find(session, pool, access.contest.id), any_bot(session, access, name)
        if pool_row is None:
            return [], False
        own = select(VersionRow.number, HistoryRow).join(VersionRow, VersionRow.id == HistoryRow.version_id)
        own = own.where(VersionRow.bot_id == bot.id, HistoryRow.pool_id == pool_row.id).order_by(HistoryRow.id.desc())
        rows, more = paged_rows(session, own, page)
        points = [
            HistoryPoint(
                version=number,
                at=row.at,
                elo=row.elo,
                low=row.low,
                high=row.high,
                games=row.games,
                anchored=row.scale == ANCHORED,
            )
            for number, row in rows
        ]
        return points, more


def rating_curve(
    store: Store, actor: Actor, pool: Pool, standing: VersionStanding, most: int, contest: str = DEFAULT_CONTEST
) -> list[HistoryPoint]:
    """Return a bot's latest points for a chart, oldest first. A ranked bot's curve ends with its present rating.

    Once a bot is on the anchor's scale, its points from before are left out.
    """
    newest_first, _ = rating_history(store, actor, pool, standing.arena_name, Page(1, most), contest)
    anchored = bool(newest_first) and newest_first[0].anchored
    newest_first = [point for point in newest_first if point.anchored or not anchored]
    present = HistoryPoint(
        version=standing.version,
        at=time(),
        elo=standing.elo,
        low=standing.low,
        high=standing.high,
        games=standing.games,
        anchored=anchored,
    )
    return [*reversed(newest_first), *([present] if standing.rank or standing.being_measured else [])]


def add_points(
    session: Session, pool_id: int, ratings: Mapping[int, Rating], scales: Mapping[int, str]
) -> dict[int, list[float]]:
    """Add those of a new fit's ratings to the history that differ enough from the version's latest point.

    Returns, by version id, what `RatingRow.last_point` is to hold.
    """
    stored = select(RatingRow.version_id, RatingRow.last_point).where(RatingRow.pool_id == pool_id)
    latest, moment, points = dict(session.execute(stored).all()), now(session), []
    for version_id, rating in ratings.items():
        anchored = scales[version_id] == ANCHORED
        if version_id not in latest or _differs_enough(rating, anchored, moment, latest[version_id]):
            latest[version_id] = [moment, rating.elo, rating.games, int(anchored)]
            figures = {"elo": rating.elo, "low": rating.low, "high": rating.high, "games": rating.games}
            points.append(
                {"pool_id": pool_id, "version_id": version_id, "at": moment, "scale": scales[version_id], **figures}
            )
    if points:
        session.execute(insert(HistoryRow), points)
    return latest


def trends(
    session: Session, pool_id: int, ratings: Mapping[int, Rating], scales: Mapping[int, str], bot_ids: Mapping[int, int]
) -> dict[int, float]:
    """Return, by version id, how far its bot's Elo has moved in a day. `bot_ids` has the listed versions' bots.

    Only firm ratings on the present scale are compared with. A bot that had none a day ago is compared with its first.
    """

    def firm_elos(pick: Any, *conditions: ColumnElement[bool]) -> dict[tuple[int, str], float]:
        firm = HistoryRow.pool_id == pool_id, HistoryRow.high - HistoryRow.low <= 2 * PROVISIONAL_MARGIN
        ids = select(pick(HistoryRow.id)).join(VersionRow).where(*firm, *conditions)
        ids = ids.where(HistoryRow.scale.in_(set(scales.values()))).group_by(VersionRow.bot_id, HistoryRow.scale)
        elos = select(VersionRow.bot_id, HistoryRow.scale, HistoryRow.elo).join(HistoryRow)
        rows = session.execute(elos.where(HistoryRow.id.in_(ids.correlate(None))))
        return {(bot_id, scale): elo for bot_id, scale, elo in rows}

    earlier = firm_elos(func.min) | firm_elos(func.max, HistoryRow.at <= now(session) - _TREND_SECONDS)
    return {
        version_id: round(ratings[version_id].elo - earlier[bot_id, scales[version_id]], 1)
        for version_id, bot_id in bot_ids.items()
        if (bot_id, scales[version_id]) in earlier
    }


def age_trends(store: Store) -> None:
    """Have the pools that show a trend fitted again. Otherwise the trends of a pool at rest would never fade."""
    with store.write(exclusive=True) as session:
        with_trends = select(RatingRow.pool_id).where(func.abs(RatingRow.trend) >= 1).distinct()
        for pool_id in session.scalars(with_trends).all():
            pools.mark_changed(session, pool_id)


def _differs_enough(rating: Rating, anchored: bool, moment: float, last_point: list[float]) -> bool:
    then, elo, games, was_anchored = last_point
    if anchored and not was_anchored:
        return True
    return rating.games >= _GAMES_GROWTH * games or (moment >= then + _POINT_SECONDS and abs(rating.elo - elo) >= 1)
