"""Fitting the ratings of pools to their matches, and storing them, so that no page has to fit anything."""

import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple, cast

import numpy as np
from sqlalchemy import ColumnElement, delete, insert, select
from sqlalchemy.orm import Session

from arena.rating.elo import Fit
from arena.rating.evidence import with_a_place
from arena.rating.standing import ANCHOR, Z95, Lead, Rating, places
from arena.rating.sums import Ints, Sums
from arena.service import pools
from arena.service.bots import versions
from arena.service.rankings import history, house_games, totals
from arena.service.rankings.eligibility import listed_versions
from arena.service.rankings.staleness import mark_fitted, refit_the_stale
from arena.store.database import Store
from arena.store.models import BotRow, MatchRow, PoolRow, RatingRow, TableRow, ValidationRow, VersionRow
from arena.store.packing import MatchSums, pack_meetings, unpack_sums


class _Fitted(NamedTuple):
    """All are by version id."""

    ratings: dict[int, Rating]
    scales: dict[int, str]
    meetings: dict[int, bytes]
    leads: dict[int, Lead]


def refit_pools(store: Store, at_once: bool = False) -> None:
    """Refit each pool that has changed. With `at_once`, one whose last fit was slow does not wait out its pause."""
    refit_the_stale(store, PoolRow, _refit_pool, at_once)


def relist_bot(session: Session, bot_id: int) -> None:
    """Bring the places up to date in the rankings that rate a bot whose entry has changed, without fitting anything.

    The scheduler fits those pools afterwards, since a fit is too costly for a request that any author can send.
    """
    its_code = select(VersionRow.digest).where(VersionRow.bot_id == bot_id).correlate(None)
    of_its_team = BotRow.owner_id == session.get_one(BotRow, bot_id).owner_id
    rating_it = (
        select(RatingRow.pool_id).join(VersionRow).join(BotRow).where(of_its_team, VersionRow.digest.in_(its_code))
    )
    for pool in session.scalars(select(PoolRow).where(PoolRow.id.in_(rating_it))).all():
        rows = session.scalars(select(RatingRow).where(RatingRow.pool_id == pool.id)).all()
        listed = {version.id for version in listed_versions((row.version for row in rows), pool.pool.rules)}
        ranks = _ranks({row.version_id: row.rating for row in rows if row.version_id in listed})
        for row in rows:
            row.rank, row.listed = ranks.get(row.version_id), row.version_id in listed
        pools.mark_changed(session, pool.id)
    pools.wake_ladders(session)


def _ranks(listed: dict[int, Rating]) -> dict[int, int]:
    best_first = sorted(with_a_place(listed), key=lambda version_id: listed[version_id].place_key)
    return dict(zip(best_first, places(listed[version_id] for version_id in best_first), strict=True))


def _refit_pool(store: Store, pool_id: int) -> None:
    began = time.thread_time()
    with store.read() as session:
        pool = session.get_one(PoolRow, pool_id)
        read = _totals_of(session, pool)
        parts = [read.sums.rows()] if read.sums else []
        if parts or pool.ladder_target:
            parts += _shared_house_games(session, pool)
        played = versions.with_ids(session, {key for bots, _ in parts for key in np.unique(bots).tolist()})
        same_code = _groups_with_the_same_code(session, played)
        listed = listed_versions((version for group in same_code for version in group), pool.pool.rules)
        anchor_id = session.scalar(select(VersionRow.id).join(BotRow).where(BotRow.name == ANCHOR, BotRow.house))
    listed_ids = {version.id for version in listed}
    # One version stands for each group in the fit. That is a listed one, since others' results are shown by its id.
    stand_for: dict[int, int] = {}
    for ids in ([version.id for version in group] for group in same_code):
        stand_for |= dict.fromkeys(ids, max(ids, key=lambda key: (key in listed_ids, key)))
    in_order = sorted((row for group in same_code for row in group), key=lambda row: (row.bot_id, row.number))
    before = {later.id: earlier for earlier, later in pairwise(in_order) if earlier.bot_id == later.bot_id}
    fitted = _fit(parts, stand_for, before, listed_ids, anchor_id) if parts else _Fitted({}, {}, {}, {})
    with store.write() as session:
        if mark_fitted(session, pool, read.sums, began):
            _replace_ratings(session, pool_id, fitted, listed)
            pools.wake_ladders(session, pool_id)
    totals.store_if_worthwhile(store, read)


def _fit(
    parts: Sequence[tuple[Ints, Ints]],
    stand_for: Mapping[int, int],
    before: Mapping[int, VersionRow],
    listed_ids: set[int],
    anchor_id: int | None,
) -> _Fitted:
    bots, numbers = map(np.concatenate, zip(*parts, strict=True))
    keys, positions = np.unique(bots, return_inverse=True)
    sums = Sums.of_rows(np.array([stand_for[key] for key in keys.tolist()])[positions].reshape(bots.shape), numbers)
    fit, meetings = Fit(sums, anchor_id), pack_meetings(sums, sums.keys)
    placed = with_a_place({key: rating for key, rating in fit.ratings(()).items() if key in listed_ids})
    ratings = fit.ratings(set(placed))
    leads = {}
    for key, earlier in before.items():
        pair = stand_for[key], stand_for[earlier.id]
        if (lead := fit.lead(*pair)) is not None:
            margin = Z95 * fit.spread_of_lead(*pair)
            leads[key] = Lead(earlier.number, *(round(elo, 1) for elo in (lead, lead - margin, lead + margin)))
    return _Fitted(
        leads=leads,
        ratings={key: ratings[other] for key, other in stand_for.items()},
        scales={key: fit.scales[other] for key, other in stand_for.items()},
        meetings={key: meetings[other] for key, other in stand_for.items()},
    )


def _groups_with_the_same_code(session: Session, played: Sequence[VersionRow]) -> list[list[VersionRow]]:
    """A rating belongs to code, so a team that uploads the same files again gets no second try, and needs no games."""
    uploads = {(row.bot.owner_id, row.digest) for row in played if row.bot.owner_id and not row.bot.remote}
    passed = select(VersionRow).join(ValidationRow).where(ValidationRow.passed.is_(True))
    again = session.scalars(passed.where(VersionRow.digest.in_({digest for _, digest in uploads})))
    groups = defaultdict[object, list[VersionRow]](list)
    for row in dict.fromkeys([*played, *(row for row in again if (row.bot.owner_id, row.digest) in uploads)]):
        code = row.bot.owner_id, row.digest
        groups[code if code in uploads else row.id].append(row)
    return list(groups.values())


def _shared_house_games(session: Session, pool: PoolRow) -> list[tuple[Ints, Ints]]:
    source = house_games.source_for(session, pool)
    if source is None or (sums := _totals_of(session, source).sums) is None:
        return []
    bots, numbers = sums.rows()
    house = session.scalars(select(VersionRow.id).join(BotRow).where(BotRow.house)).all()
    among_themselves = np.isin(bots, house).all(axis=1)
    return [(bots[among_themselves], numbers[among_themselves])] if among_themselves.any() else []


def _totals_of(session: Session, pool: PoolRow) -> totals.Totals:
    return totals.read(session, pool, pool.players, partial(_read_matches, session, pool))


def _read_matches(session: Session, pool: PoolRow, which: ColumnElement[bool]) -> MatchSums:
    # The "+ 0" makes the database start from the index of serial numbers, however large the pool.
    rated = select(MatchRow.sums).join(TableRow).where(which, TableRow.pool_id + 0 == pool.id, MatchRow.rated)
    return unpack_sums(cast(Sequence[bytes], session.connection().execute(rated).scalars().all()), pool.players)


def _replace_ratings(session: Session, pool_id: int, fitted: _Fitted, listed: Sequence[VersionRow]) -> None:
    ratings, scales, meetings, leads = fitted
    bot_ids = {version.id: version.bot_id for version in listed}
    ranks = _ranks({version_id: ratings[version_id] for version_id in bot_ids})
    last_points = history.add_points(session, pool_id, ratings, scales)
    trends = history.trends(session, pool_id, ratings, scales, bot_ids)
    rows = [
        {
            "pool_id": pool_id,
            "version_id": version_id,
            "games": rating.games,
            "stored_rating": vars(rating),
            "rank": ranks.get(version_id),
            "listed": version_id in bot_ids,
            "trend": trends.get(version_id),
            "lead": vars(leads[version_id]) if version_id in leads else None,
            "meetings": meetings[version_id],
            "last_point": last_points[version_id],
        }
        for version_id, rating in ratings.items()
    ]
    session.execute(delete(RatingRow).where(RatingRow.pool_id == pool_id))
    if rows:
        session.execute(insert(RatingRow).execution_options(render_nulls=True), rows)
