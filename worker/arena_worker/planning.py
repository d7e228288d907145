"""One round of the scheduler: reclaim, plan, dispatch, rate."""

import logging
from collections.abc import Callable
from math import ceil

from sqlalchemy.orm import Session

from arena.competition.match_size import next_match_deals
from arena.operations.refit import refit_stale_pools
from arena.store import heartbeats, leases, queue, tournaments
from arena.store.database import Store
from arena.store.models import MatchRow

_log = logging.getLogger(__name__)

RECALL_SECONDS = 5


def schedule(store: Store, send: Callable[[int], object], only_tournament: int | None = None) -> bool:
    """Returns whether matches are queued or running. Any number of schedulers may do this at once."""
    with store.write(exclusive=True) as session:
        for match_id in leases.reclaim_expired(session):
            _log.warning("match %d: its worker stopped answering", match_id)
        heartbeats.forget_the_dead(session)
        match_ids, busy = _fill_queue(session, only_tournament)
        complete = tournaments.complete(session)
    # Sent after the commit, or a worker could look for a match that it cannot see yet.
    for match_id in match_ids:
        send(match_id)
    # Before marking, so that whoever sees a tournament finished sees its games in the rankings.
    refit_stale_pools(store)
    if complete:
        with store.write() as session:
            tournaments.mark_finished(session, complete)
    return busy


def _fill_queue(session: Session, tournament_id: int | None) -> tuple[list[int], bool]:
    slots = heartbeats.slots(session, "worker")
    queued, running = queue.load(session, tournament_id)
    if queued and running < slots:
        queue.recall_queued(session, RECALL_SECONDS)
        queued, running = queue.load(session, tournament_id)
    # One more than the workers can start: none waits for the next round, and the order is decided late.
    room = slots + 1 - queued - running if slots else 0
    match_ids: list[int] = []
    while len(match_ids) < room and (match := _next_match(session, tournament_id, slots)):
        queue.mark_queued(session, match)
        match_ids.append(match.id)
    return match_ids, bool(queued or running or match_ids)


def _next_match(session: Session, tournament_id: int | None, slots: int) -> MatchRow | None:
    waiting = queue.next_planned(session, tournament_id)
    tables = queue.next_tables(session, tournament_id, limit=slots)
    if not tables or (waiting and waiting.priority >= tables[0].priority):
        return waiting
    table = tables[0]
    fair_share = ceil(table.deals * len(tables) / slots)
    return queue.plan(
        session, table, next_match_deals(table.deals_unplanned, queue.pace(session, table.id), fair_share)
    )
