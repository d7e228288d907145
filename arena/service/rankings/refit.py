"""Fitting the ratings of pools to their matches, and storing them, so that no page has to fit anything."""

import time
from collections.abc import Sequence
from functools import partial
from typing import cast

from sqlalchemy import ColumnElement, delete, insert, select
from sqlalchemy.orm import Session

from arena.rating.elo import Fit
from arena.rating.standing import ANCHOR, Rating, places
from arena.rating.sums import Sums
from arena.service import pools
from arena.service.bots import versions
from arena.service.rankings import history, totals
from arena.service.rankings.eligibility import listed_versions
from arena.service.rankings.staleness import mark_fitted, refit_the_stale
from arena.store.database import Store
from arena.store.models import BotRow, MatchRow, PoolRow, RatingRow, TableRow, VersionRow
from arena.store.packing import MatchSums, pack_meetings, unpack_sums


def refit_pools(store: Store, at_once: bool = False) -> None:
    """Refit each pool that has changed. With `at_once`, one whose last fit was slow does not wait out its pause."""
    refit_the_stale(store, PoolRow, _refit_pool, at_once)


def relist_bot(session: Session, bot_id: int) -> None:
    """Bring the places up to date in the rankings that rate a bot whose entry has changed, without fitting anything.

    The scheduler fits those pools afterwards, since a fit is too costly for a request that any author can send.
    """
    rating_it = select(RatingRow.pool_id).join(VersionRow).where(VersionRow.bot_id == bot_id)
    for pool in session.scalars(select(PoolRow).where(PoolRow.id.in_(rating_it))).all():
        rows = session.scalars(select(RatingRow).where(RatingRow.pool_id == pool.id)).all()
        listed = {version.id for version in listed_versions((row.version for row in rows), pool.pool.rules)}
        ratings = {row.version_id: row.rating for row in rows if row.version_id in listed}
        ranks = _ranks(dict(sorted(ratings.items(), key=lambda item: item[1].place_key)))
        for row in rows:
            row.rank = ranks.get(row.version_id)
        pools.mark_changed(session, pool.id)
    pools.wake_ladders(session)


def _ranks(best_first: dict[int, Rating]) -> dict[int, int]:
    return dict(zip(best_first, places(best_first.values()), strict=True))


def _refit_pool(store: Store, pool_id: int) -> None:
    began = time.thread_time()
    with store.read() as session:
        pool = session.get_one(PoolRow, pool_id)
        read = totals.read(session, pool, pool.players, partial(_read_matches, session, pool))
        sums = read.sums
        listed = listed_versions(versions.with_ids(session, sums.keys if sums else []), pool.pool.rules)
        anchor_id = session.scalar(select(VersionRow.id).join(BotRow).where(BotRow.name == ANCHOR, BotRow.house))
    fit = Fit(sums, anchor_id) if sums else None
    ratings, scales = (fit.ratings({version.id for version in listed}), fit.scales) if fit else ({}, {})
    with store.write() as session:
        if mark_fitted(session, pool, sums, began):
            _replace_ratings(session, pool_id, sums, ratings, scales, listed)
            pools.wake_ladders(session, pool_id)
    totals.store_if_worthwhile(store, read)


def _read_matches(session: Session, pool: PoolRow, which: ColumnElement[bool]) -> MatchSums:
    # The "+ 0" makes the database start from the index of serial numbers, however large the pool.
    rated = select(MatchRow.sums).join(TableRow).where(which, TableRow.pool_id + 0 == pool.id, MatchRow.rated)
    return unpack_sums(cast(Sequence[bytes], session.connection().execute(rated).scalars().all()), pool.players)


def _replace_ratings(
    session: Session,
    pool_id: int,
    sums: Sums[int] | None,
    ratings: dict[int, Rating],
    scales: dict[int, str],
    listed: Sequence[VersionRow],
) -> None:
    bot_ids = {version.id: version.bot_id for version in listed}
    ranks = _ranks({version_id: rating for version_id, rating in ratings.items() if version_id in bot_ids})
    trends = history.trends(session, pool_id, ratings, scales, bot_ids)
    last_points = history.add_points(session, pool_id, ratings, scales)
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
