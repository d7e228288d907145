"""A heat gives its core up to the workshop's trials, since people are watching those.

A lower priority would not do: Linux often shares the cores out by session first, and each bot has a session of its own.
So the heat's referee pauses. Clocks count CPU time, and so that costs no bot anything.
"""

import time
from contextlib import suppress

from sqlalchemy import func, select
from sqlalchemy.exc import OperationalError

from arena.service.jobs.held_lease import Worker
from arena.store.models import JobRow

MOST_GIVEN_UP = 0.85
"""However many trials there are, a heat plays on for the rest of the time."""
_LOOK_SECONDS = 0.25
_LONGEST_TURN_SECONDS = 0.1


class GivingWay:
    def __init__(self, worker: Worker) -> None:
        self._worker, self._share = worker, 0.0
        self._looked_at = self._resumed_at = time.monotonic()
        own = JobRow.state == "running", JobRow.kind == "trial", JobRow.worker == worker.settings.service_name
        self._trials = select(func.count()).where(*own)

    def seconds_to_pause(self) -> float:
        """Return how long to pause now. Each trial on this worker takes one slot's time, from all heats alike."""
        now = time.monotonic()
        # Somebody is waiting for a job in the quick lane too.
        if now >= self._looked_at + _LOOK_SECONDS and not self._worker.in_the_quick_lane:
            self._looked_at = now
            with suppress(OperationalError), self._worker.store.read() as session:
                trials = session.connection().scalar(self._trials) or 0
                self._share = min(trials / self._worker.settings.workers, MOST_GIVEN_UP)
        played = min(max(now - self._resumed_at, 0), _LONGEST_TURN_SECONDS)
        pause = played * self._share / (1 - self._share)
        self._resumed_at = now + pause
        return pause
