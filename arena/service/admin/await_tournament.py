"""Seeing a stored tournament through to its end."""

import time
from collections.abc import Callable

from arena.service.admin.processes import Services
from arena.service.jobs import heartbeats
from arena.service.tournaments import reports as tournament_report
from arena.settings import Settings
from arena.store.database import Store

_POLL_SECONDS = 0.4


def await_tournament(
    settings: Settings,
    store: Store,
    tournament_id: int,
    on_progress: Callable[[int], None],
    on_news: Callable[[str], None],
) -> tournament_report.Report:
    """Returns when it is over or stalled. Whenever no worker or no scheduler is alive, one is started for it."""
    told = None
    with Services(settings, store) as services:
        while (summary := tournament_report.summary(store, tournament_id)).state in ("running", "paused"):
            on_progress(summary.games_played)
            with store.read() as session:
                workers, schedulers = heartbeats.slots(session, "worker"), heartbeats.slots(session, "scheduler")
            if not workers:
                services.start_worker()
            if not schedulers:
                services.start_scheduler(only_tournament=tournament_id)
            services.restart_the_dead()
            awaited = tournament_report.waiting_for(store, tournament_id) if workers else None
            if summary.state == "paused":
                awaited = "an organiser to resume it; only the matches under way go on"
            if awaited and awaited != told:
                on_news(f"Waiting for {awaited}.")
            told = awaited
            time.sleep(_POLL_SECONDS)
    on_progress(summary.games)
    return tournament_report.report(store, tournament_id)
