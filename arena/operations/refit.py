"""Bringing pools' ratings up to date with their matches."""

from arena.rating.elo import fit
from arena.rating.standing import ANCHOR
from arena.store import pools, results
from arena.store.database import Store


def refit_stale_pools(store: Store) -> None:
    with store.read() as session:
        stale = [(pool.id, pool.games, list(results.pool_tallies(session, pool.id))) for pool in pools.stale(session)]
        anchor = str(pools.house_version_id(session, ANCHOR)) if stale else None
    for pool_id, games, tallies in stale:
        standings = fit(tallies, anchor)
        with store.write() as session:
            pools.save_ratings(session, pool_id, games, standings)
