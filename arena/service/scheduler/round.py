"""One round of the scheduler: rate, reclaim, start, plan, dispatch, conclude."""

import time
from collections.abc import Callable
from math import ceil, inf

from sqlalchemy.orm import Session

from arena.competition.match_size import MAX_CHALLENGE_MATCH_DEALS, next_match_deals
from arena.service.games.quarantine import hold_back, reclaim_lost_matches
from arena.service.games.tables import PRIORITIES
from arena.service.jobs import heartbeats, leases
from arena.service.ladders.planning import plan_ladder_match
from arena.service.rankings.refit import refit_stale
from arena.service.scheduler import next_job as queue
from arena.service.tournaments.absence import enforce_deadlines, restart_waits
from arena.service.tournaments.control import conclude, played_out
from arena.service.tournaments.start import start_due
from arena.store.database import Store
from arena.store.models import MatchRow
from arena.store.now import now

RECALL_SECONDS = 5

_STALL_SECONDS = 3
_OUTAGE_SECONDS = 30


def schedule(
    store: Store, send: Callable[[int], object], only_tournament: int | None = None, last_round: float = inf
) -> None:
    """Any number of schedulers may do this at once. `last_round` is when this one last did, on the monotonic clock."""
    # First, so that the ladders choose by the latest results.
    refit_stale(store)
    with store.write(exclusive=True) as session:
        # What kept this scheduler from the database may have kept workers and remote bots away too.
        if (gap := time.monotonic() - last_round) > _STALL_SECONDS:
            leases.prolong(session, _STALL_SECONDS)
        if _OUTAGE_SECONDS < gap < inf:
            restart_waits(session)
        reclaim_lost_matches(session)
        heartbeats.forget_the_dead(session)
        moment = now(session)
        if only_tournament is None:
            start_due(session, moment)
        enforce_deadlines(session, moment)
        hold_back(session)
        match_ids = _fill_queue(session, only_tournament)
        complete = {row.id for row in played_out(session)}
    # Sent after the commit, or a worker could look for a match that it cannot see yet.
    for match_id in match_ids:
        send(match_id)
    if complete:
        # Whoever sees a tournament finished must see its games in the rankings.
        refit_stale(store, at_once=True)
        with store.write(exclusive=True) as session:
            for row in played_out(session):
                if row.id in complete:
                    conclude(session, row)


def _fill_queue(session: Session, tournament_id: int | None) -> list[int]:
    slots = heartbeats.slots(session, "worker")
    queued, running = queue.load(session, tournament_id)
    if queued and running < slots:
        queue.recall_queued(session, RECALL_SECONDS)
        queued, running = queue.load(session, tournament_id)
    free = slots - queued - running
    match_ids: list[int] = []
    # One more than the workers can start: none waits for the next round, and the order is decided late.
    while slots and len(match_ids) <= free:
        match = _next_match(session, tournament_id, slots, starts_now=len(match_ids) < free)
        if match is None:
            break
        queue.mark_queued(session, match)
        match_ids.append(match.id)
    return match_ids


def _next_match(session: Session, tournament_id: int | None, slots: int, starts_now: bool) -> MatchRow | None:
    # A ladder's match is never queued ahead, where it would keep a later validation waiting.
    ladders_may_play = starts_now and tournament_id is None
    if not queue.any_waiting(session):
        return plan_ladder_match(session) if ladders_may_play else None
    candidates = queue.Candidates(session, tournament_id)
    waiting, tables = candidates.planned_match(), candidates.tables(limit=slots)
    of_waiting = candidates.priority(waiting.table) if waiting else -inf
    of_table = candidates.priority(tables[0]) if tables else -inf
    if ladders_may_play and max(of_waiting, of_table) < PRIORITIES["ladder"] and (match := plan_ladder_match(session)):
        return match
    if of_waiting >= of_table:
        return waiting
    table = tables[0]
    under_way = queue.under_way(session, table)
    if under_way and not starts_now:
        return None  # That match will show how large the next should be.
    # Counting what others have yet to play makes the last matches end together.
    left = table.deals_unplanned + sum(match.deals - match.games_played / len(table.entrants) for match in under_way)
    fair_share = ceil(left * len(tables) / slots)
    if table.kind == "challenge":
        fair_share = min(fair_share, MAX_CHALLENGE_MATCH_DEALS)
    return queue.plan(session, table, next_match_deals(table.deals_unplanned, queue.pace(session, table), fair_share))
