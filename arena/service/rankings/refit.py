"""Fitting the ratings of pools to their matches, and storing them, so that no page has to fit anything."""

import time
from collections.abc import Sequence
from typing import cast

import numpy as np
from sqlalchemy import delete, insert, select
from sqlalchemy.orm import Session

from arena.rating.elo import Fit
from arena.rating.standing import ANCHOR, Rating
from arena.rating.sums import Sums
from arena.service import pools
from arena.service.bots import versions
from arena.service.rankings import history
from arena.service.rankings.eligibility import listed_versions
from arena.service.rankings.staleness import mark_fitted, stale_ids
from arena.store.database import Store
from arena.store.models import BotRow, MatchRow, PoolRow, RatingRow, TableRow, VersionRow
from arena.store.packing import pack_meetings, unpack_sums


def refit_pools(store: Store, at_once: bool = False) -> None:
    """Refit each pool that has changed. With `at_once`, one whose last fit was slow does not wait out its pause."""
    with store.read() as session:
        pool_ids = stale_ids(session, PoolRow, at_once)
    for pool_id in pool_ids:
        _refit_pool(store, pool_id)


def _refit_pool(store: Store, pool_id: int) -> None:
    began = time.thread_time()
    with store.read() as session:
        pool = session.get_one(PoolRow, pool_id)
        sums = _sums_of(session, pool)
        listed = listed_versions(versions.with_ids(session, sums.keys if sums else []), pool.pool.rules)
        anchor_id = session.scalar(select(VersionRow.id).join(BotRow).where(BotRow.name == ANCHOR, BotRow.house))
    ratings = Fit(sums, anchor_id).ratings({version.id for version in listed}) if sums else {}
    with store.write() as session:
        if mark_fitted(session, pool, sums, began):
            _replace_ratings(session, pool_id, sums, ratings, listed)
            pools.wake_ladders(session, pool_id)


def _sums_of(session: Session, pool: PoolRow) -> Sums[int] | None:
    """Return the sums of the pool's rated matches by version id, or None if it has none."""
    rated = select(MatchRow.sums).join(TableRow).where(TableRow.pool_id == pool.id, MatchRow.rated)
    blobs = session.connection().execute(rated.where(MatchRow.sums.is_not(None))).scalars().all()
    if not blobs:
        return None
    stored = unpack_sums(cast(Sequence[bytes], blobs), pool.players)
    version_ids, bots = np.unique(stored.version_ids, return_inverse=True)
    return Sums(version_ids.tolist(), bots.reshape(-1, pool.players), stored.numbers)


def _replace_ratings(
    session: Session, pool_id: int, sums: Sums[int] | None, ratings: dict[int, Rating], listed: Sequence[VersionRow]
) -> None:
    bot_ids = {version.id: version.bot_id for version in listed}
    ranks = {version_id: rank for rank, version_id in enumerate(filter(bot_ids.__contains__, ratings), 1)}
    trends = history.trends(session, pool_id, ratings, bot_ids)
    last_points = history.add_points(session, pool_id, ratings)
    meetings = pack_meetings(sums, sums.keys) if sums else {}
    rows = [
        {
            "pool_id": pool_id,
            "version_id": version_id,
            "games": rating.games,
            "stored_rating": vars(rating),
            "rank": ranks.get(version_id),
            "trend": trends.get(version_id),
            "meetings": meetings[version_id],
            "last_point": last_points[version_id],
        }
        for version_id, rating in ratings.items()
    ]
    session.execute(delete(RatingRow).where(RatingRow.pool_id == pool_id))
    if rows:
        session.execute(insert(RatingRow).execution_options(render_nulls=True), rows)
