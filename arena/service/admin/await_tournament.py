"""Seeing a tournament through to its end for `arena tournament`, with temporary services if the arena is not up."""

import time
from collections.abc import Callable

from arena.reasons import Code, Reason
from arena.service.admin.processes import ServiceProcesses
from arena.service.jobs import heartbeats
from arena.service.permissions import Actor, Right, require
from arena.service.tournaments.holdups import waiting_for
from arena.service.tournaments.reports import TournamentReport, report, summary
from arena.settings import Settings
from arena.store.database import Store

_POLL_SECONDS = 0.4


def await_tournament(
    store: Store,
    actor: Actor,
    settings: Settings,
    tournament_id: int,
    on_progress: Callable[[int, int], None],
    on_waiting: Callable[[Reason], None],
) -> TournamentReport:
    """Return when the tournament is over or stalled. Whenever no worker or no scheduler is alive, one is started.

    `on_progress` is given the games played and scheduled, and `on_waiting` each new thing that holds it up.
    """
    require(actor, Right.OPERATE)
    last_reported = None
    with ServiceProcesses(settings, store) as services:
        while (latest := summary(store, actor, tournament_id)).state in ("running", "paused"):
            on_progress(latest.games_played, latest.games_scheduled)
            with store.read() as session:
                workers, schedulers = heartbeats.alive(session, "worker"), heartbeats.alive(session, "scheduler")
            if not workers:
                services.start_worker()
            if not schedulers:
                services.start_scheduler(only_tournament=tournament_id)
            services.restart_the_dead()
            awaited = waiting_for(store, actor, tournament_id) if workers else None
            if awaited == Reason(Code.AWAITS_SCHEDULER):  # One has just been started.
                awaited = None
            if latest.state == "paused":
                awaited = Reason(Code.AWAITS_RESUME)
            if awaited and awaited != last_reported:
                on_waiting(awaited)
            last_reported = awaited
            time.sleep(_POLL_SECONDS)
    on_progress(latest.games, latest.games_scheduled)
    return report(store, actor, tournament_id)
