"""Bringing pools' ratings up to date with their matches."""

import time

from arena.rating.elo import Fit
from arena.rating.standing import ANCHOR
from arena.store import pools, ratings, results
from arena.store.database import Store
from arena.store.models import PoolRow

_SLOW_SECONDS = 0.25
# After a slow fit the pool waits this many times as long, so that the scheduler's time goes to its matches.
_PAUSE_FACTOR = 4


def refit_stale_pools(store: Store, at_once: bool = False) -> None:
    with store.read() as session:
        stale = [pool.id for pool in pools.stale(session, at_once)]
    for pool_id in stale:
        _refit(store, pool_id)


def _refit(store: Store, pool_id: int) -> None:
    began = time.process_time()
    with store.read() as session:
        pool = session.get_one(PoolRow, pool_id)
        changes, sums = pool.changes, results.pool_sums(session, pool_id, pool.players)
        versions = ratings.versions(session, list(map(int, sums.names)) if sums else [])
        shown = set(map(str, ratings.shown(versions, pool.pool.rules)))
        anchor = str(ratings.house_version_id(session, ANCHOR))
    standings = Fit(sums, anchor).standings(shown) if sums else []
    seconds = time.process_time() - began
    pause = _PAUSE_FACTOR * seconds if seconds > _SLOW_SECONDS else 0
    with store.write() as session:
        if not pools.mark_fitted(session, pool_id, changes, int(sums.games.sum()) if sums else 0, pause):
            return
        if sums:
            ratings.save(session, pool_id, sums, standings, shown)
        else:
            ratings.clear(session, pool_id)
