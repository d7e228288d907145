"""Seeing a stored tournament through to its end."""

import time
from collections.abc import Callable

from arena.operations import tournament_report
from arena.operations.services import Services
from arena.settings import Settings
from arena.store import heartbeats
from arena.store.database import Store

_POLL_SECONDS = 0.2


def await_tournament(
    settings: Settings, store: Store, tournament_id: int, on_progress: Callable[[int], None]
) -> tournament_report.Report:
    """Whenever no worker or no scheduler is alive, one is started for the occasion."""
    with Services(settings, store) as services:
        while (summary := tournament_report.summary(store, tournament_id)) and not summary.finished:
            on_progress(summary.games_played)
            with store.read() as session:
                workers, schedulers = heartbeats.slots(session, "worker"), heartbeats.slots(session, "scheduler")
            if not workers:
                services.start_worker()
            if not schedulers:
                services.start_scheduler(only_tournament=tournament_id)
            services.restart_the_dead()
            time.sleep(_POLL_SECONDS)
    report = tournament_report.report(store, tournament_id)
    assert report is not None
    on_progress(report.summary.games)
    return report
