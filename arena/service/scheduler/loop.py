"""The scheduler's life: running a round whenever something has changed, and riding out failures."""

import logging
import time
from collections.abc import Callable
from contextlib import ExitStack
from math import inf

from sqlalchemy import exists, func, or_, select
from sqlalchemy.exc import OperationalError

from arena.service.games import cannot_run, tables
from arena.service.jobs import leases
from arena.service.jobs.heartbeats import Service, heartbeat
from arena.service.jobs.kinds import KINDS_WITHOUT_MATCHES
from arena.service.mail.sending import delete_old_mail, sending_mail
from arena.service.moderation.wiping import finish_wiping
from arena.service.rankings.history import age_trends
from arena.service.scheduler.round import run_round
from arena.service.submissions.validation import DUE_FOR_ANOTHER_TEST
from arena.service.workshop.stored import delete_expired_trials
from arena.store.database import Store, cause_of
from arena.store.models import JobRow, MatchRow, PoolRow, TableRow, TournamentRow
from arena.store.now import Now

_log = logging.getLogger(__name__)

_LOOK_SECONDS = 0.1
# A whole round is costly, so while nothing changes there is one only this often.
_ROUND_SECONDS = 1
_IDLE_LOOK_SECONDS = 0.5
_SECONDS_BETWEEN_CHORES = {age_trends: 3600, finish_wiping: 10, delete_expired_trials: 600, delete_old_mail: 3600}
_AFTER_FAILURE_SECONDS = 5

# This query is cheap, and its answer differs whenever a job is added, claimed or ended, or there is a new table.
_FINGERPRINT = select(
    *(
        select(func.sum(JobRow.id)).where(JobRow.state == state, JobRow.kind != "trial").scalar_subquery()
        for state in leases.UNFINISHED_STATES
    ),
    select(func.max(TableRow.id)).scalar_subquery(),
)
_LADDERS_WAITING = (
    select(JobRow.id).join(MatchRow).join(TableRow).where(JobRow.state == "planned", JobRow.kind == "ladder")
)
# Unless this is true, a round would do nothing. Heats that wait for a pause to end or a bot to return do not count.
_ANYTHING_TO_DO = select(
    or_(
        exists().where(leases.UNDER_WAY, (JobRow.kind != "trial") | (JobRow.lease_until < Now())),
        exists().where(JobRow.state == "planned", JobRow.kind.in_(KINDS_WITHOUT_MATCHES)),
        DUE_FOR_ANOTHER_TEST.exists(),
        _LADDERS_WAITING.where(~tables.has_an_offline_bot(), ~cannot_run.at_the_table()).exists(),
        exists().where(TournamentRow.state == "running"),
        exists().where(TournamentRow.state == "scheduled", TournamentRow.starts_at <= Now()),
        exists().where(TournamentRow.recheck_at <= Now()),
        exists().where(PoolRow.ladder_target.is_not(None), PoolRow.ladder_rests_until <= Now()),
        *(exists().where(model.changes != model.changes_fitted) for model in (PoolRow, TournamentRow)),
    )
)


def run_scheduler(
    store: Store, name: str, send: Callable[[int], object], only_tournament: int | None, stopping: Callable[[], bool]
) -> None:
    """Schedule until `stopping` says so. `send` passes a job's id to the workers."""
    scheduler = _Scheduler(store, send, only_tournament)
    # A scheduler for a single tournament writes no heartbeat, or other tournaments would seem to be looked after.
    with ExitStack() as stack:
        if not only_tournament:
            stack.enter_context(heartbeat(store, Service(name, "scheduler")))
            stack.enter_context(sending_mail(store))
        _log.info("the scheduler is running")
        while not stopping():
            time.sleep(scheduler.step())


class _Scheduler:
    def __init__(self, store: Store, send: Callable[[int], object], only_tournament: int | None) -> None:
        self._store, self._send, self._only_tournament = store, send, only_tournament
        self._chores_due = {} if only_tournament else dict.fromkeys(_SECONDS_BETWEEN_CHORES, -inf)
        self._last_round = -inf
        self._fingerprint: tuple[object, ...] = ()
        self._database_was_away = False

    def step(self) -> float:
        """Run a round if one is due, and return how many seconds to wait before the next step."""
        try:
            for chore, due in self._chores_due.items():
                if time.monotonic() >= due:
                    chore(self._store)
                    self._chores_due[chore] = time.monotonic() + _SECONDS_BETWEEN_CHORES[chore]
            with self._store.read() as session:
                busy = session.connection().scalar(_ANYTHING_TO_DO)
                fingerprint = tuple(session.connection().execute(_FINGERPRINT).one()) if busy else ()
            before, self._fingerprint = self._fingerprint, fingerprint
            if not busy:
                self._last_round = time.monotonic()
            elif fingerprint != before or time.monotonic() >= self._last_round + _ROUND_SECONDS:
                run_round(self._store, self._send, self._only_tournament, self._last_round)
                self._last_round = time.monotonic()
            if self._database_was_away:
                _log.warning("the database is back")
                self._database_was_away = False
            return _LOOK_SECONDS if busy else _IDLE_LOOK_SECONDS
        except OperationalError as error:
            if not self._database_was_away:
                _log.warning("cannot use the database: %s", cause_of(error))
            self._database_was_away = True
            return _ROUND_SECONDS
        except Exception:
            _log.exception("a round failed")
            return _AFTER_FAILURE_SECONDS
