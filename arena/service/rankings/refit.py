"""Bringing the standings of pools and tournaments up to date with their matches."""

import time

from sqlalchemy.orm import Session

from arena.rating.elo import Fit
from arena.rating.standing import ANCHOR
from arena.rating.sums import Sums
from arena.service import pools
from arena.service.bots import versions as bots
from arena.service.games import results
from arena.service.ladders import benching as ladders
from arena.service.rankings import fits, ratings
from arena.service.tournaments import participants
from arena.store.database import Store
from arena.store.models import PoolRow, TournamentRow

_SLOW_SECONDS = 0.25
# After a slow fit comes a pause of this many times as long, so that the scheduler's time goes to its matches.
_PAUSE_FACTOR = 4


def refit_stale(store: Store, at_once: bool = False) -> None:
    with store.read() as session:
        pool_ids, tournament_ids = fits.stale(session, PoolRow, at_once), fits.stale(session, TournamentRow, at_once)
    for pool_id in pool_ids:
        _refit_pool(store, pool_id)
    for tournament_id in tournament_ids:
        _refit_tournament(store, tournament_id)


def age_trends(store: Store) -> None:
    """A trend is worked out with each fit, so in a pool at rest it would never fade."""
    with store.write(exclusive=True) as session:
        for pool_id in ratings.pools_with_trends(session):
            pools.mark_changed(session, pool_id)


def _refit_pool(store: Store, pool_id: int) -> None:
    began = time.thread_time()
    with store.read() as session:
        pool = session.get_one(PoolRow, pool_id)
        sums = results.pool_sums(session, pool_id, pool.players)
        versions = bots.versions_with_ids(session, list(map(int, sums.names)) if sums else [])
        shown, anchor = ratings.shown(versions, pool.pool.rules), str(bots.house_version_id(session, ANCHOR))
    standings = Fit(sums, anchor).standings(set(map(str, shown))) if sums else []
    with store.write() as session:
        if not _claim(session, pool, sums, began):
            return
        if sums:
            ratings.save(session, pool_id, sums, standings, {v.id: v.bot_id for v in versions if v.id in shown})
        else:
            ratings.clear(session, pool_id)
        ladders.wake(session, pool_id)


def _refit_tournament(store: Store, tournament_id: int) -> None:
    began = time.thread_time()
    with store.read() as session:
        row, sums = session.get_one(TournamentRow, tournament_id), results.tournament_sums(session, tournament_id)
    standings = Fit(sums).standings() if sums else []
    with store.write(exclusive=True) as session:
        if _claim(session, row, sums, began):
            participants.save_standings(session, tournament_id, sums, standings)


def _claim(session: Session, row: PoolRow | TournamentRow, sums: Sums | None, began: float) -> bool:
    seconds, games = time.thread_time() - began, int(sums.games.sum()) if sums else 0
    pause = _PAUSE_FACTOR * seconds if seconds > _SLOW_SECONDS else 0
    return fits.mark_fitted(session, type(row), row.id, row.changes, games, pause)
