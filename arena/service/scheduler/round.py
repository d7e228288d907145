"""One round of the scheduler: refit, take back lost jobs, start what is due, fill the queue, and finish tournaments."""

import logging
import time
from collections.abc import Callable
from math import inf

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from arena.reasons import Code, Reason
from arena.service.games import cannot_run, matches, quarantine, tables
from arena.service.jobs import counters, heartbeats, leases, quick_lane
from arena.service.jobs.kinds import KINDS_WITHOUT_MATCHES
from arena.service.scheduler.next_job import JobPlanner
from arena.service.submissions.validation import retry_untested_uploads
from arena.service.tournaments.absence import enforce_deadlines, restart_waits
from arena.service.tournaments.control import conclude_those_played_out, played_out
from arena.service.tournaments.milestones.corrections import recheck_due_milestones
from arena.service.tournaments.standings import refit_pools_and_tournaments
from arena.service.tournaments.start import start_due
from arena.store.database import Locked, Store
from arena.store.models import JobRow
from arena.store.now import now

_log = logging.getLogger(__name__)

RECALL_SECONDS = 5
"""A job that nobody claims for this long, although a worker is free, is sent again."""

# After a gap this long between rounds, workers get more time to renew their leases.
_STALL_SECONDS = 3
# After a gap this long, the waits for offline bots begin anew.
_OUTAGE_SECONDS = 30
# Workers get no job and cannot store their results while a round plans. So after this long, the next round goes on.
_PLANNING_SECONDS = 1
# Heats that began together end together, and no round can plan while they are being stored.
_SLOTS_FOR_A_SPARE_JOB = 2


def run_round(
    store: Store, send: Callable[[int], object], only_tournament: int | None = None, last_round: float = inf
) -> None:
    """Run one round, and `send` the id of each job that it queues. Any number of schedulers may do this at once.

    `last_round` is when this scheduler's previous round ended, by `time.monotonic()`.
    """
    # This comes first, so that the ladders choose by the latest results.
    refit_pools_and_tournaments(store)
    with store.write(exclusive=True) as session:
        # Whatever kept this scheduler from the database may have kept workers and remote bots away too.
        if (gap := time.monotonic() - last_round) > _STALL_SECONDS:
            leases.prolong_all(session, _STALL_SECONDS)
        if _OUTAGE_SECONDS < gap < inf:
            restart_waits(session)
        _take_back_lost_jobs(session)
        heartbeats.forget_the_dead(session)
        moment = now(session)
        if only_tournament is None:
            retry_untested_uploads(session)
            start_due(session, moment)
            recheck_due_milestones(session, moment)
        enforce_deadlines(session, moment)
        quarantine.fail_quarantined_matches(session)
        matches.split_failed_heats(session)
        # Matches that cannot be played now must not keep the rest of their heat waiting.
        held_up = tables.has_an_offline_bot() | cannot_run.at_the_table()
        matches.set_apart(session, (JobRow.state == "planned") & held_up)
        job_ids = _fill_queue(session, only_tournament)
        complete = {row.id for row in played_out(session)}
    # These are sent after the commit, or a worker could look for a job that it cannot see yet.
    for job_id in job_ids:
        send(job_id)
    if complete:
        conclude_those_played_out(store, complete)


def _take_back_lost_jobs(session: Locked) -> None:
    expired = leases.reclaim_expired(session)
    for job_id in expired:
        _log.warning("%s", Reason(Code.WORKER_LOST), extra=matches.log_fields(session, job_id))
    if expired:
        counters.add(session, "failures", {"lease": len(expired)})
        quarantine.quarantine_culprits(session)


def _fill_queue(session: Locked, only_tournament: int | None) -> list[int]:
    """Queue the jobs that the workers can start, and a spare one for every two slots. Return the jobs' ids.

    So no worker waits for the next round, and everything else waits in the database, where urgent work can overtake it.
    """
    leases.recall_unclaimed(session, RECALL_SECONDS, quick=True)  # The lane that it was meant for may have gone.
    slots = heartbeats.worker_slots(session)
    queued, running = _count_queued_and_running(session, only_tournament)
    planner = JobPlanner(session, only_tournament, slots)
    if queued:
        if running < slots:
            leases.recall_unclaimed(session, RECALL_SECONDS)
        elif (priority := planner.highest_waiting_priority()) > -inf:
            _take_back_less_urgent_heats(session, priority)
        queued, running = _count_queued_and_running(session, only_tournament)
    free = slots - queued - running
    job_ids: list[int] = []
    deadline = time.monotonic() + _PLANNING_SECONDS
    wanted = free + max(slots // _SLOTS_FOR_A_SPARE_JOB, 1) if slots else 0
    while len(job_ids) < wanted and (len(job_ids) < 2 or time.monotonic() < deadline):
        job = planner.next_job(starts_now=len(job_ids) < free)
        if job is None:
            break
        leases.mark_queued(session, job)
        job_ids.append(job.id)
    if only_tournament is None and len(job_ids) >= free:
        _fill_the_quick_lanes(session, planner)
    return job_ids


def _fill_the_quick_lanes(session: Locked, planner: JobPlanner) -> None:
    """Call this when every other slot is taken."""
    for _ in range(quick_lane.count_free(session)):
        if (job := planner.next_quick_job()) is None:
            return
        leases.mark_queued(session, job, quick=True)


def _take_back_less_urgent_heats(session: Session, priority: float) -> None:
    """Each gets a new job. Its old message stays in the broker, and would jump the queue if the job were sent again."""
    heats = select(JobRow).where(JobRow.state == "queued", ~JobRow.quick, JobRow.kind.not_in(KINDS_WITHOUT_MATCHES))
    for job in session.scalars(heats.where(JobRow.priority < priority)).all():
        if leases.cancel_if_queued(session, job.id):
            matches.move_to_a_new_job(session, job, matches.ids_of_job(session, job.id))


def _count_queued_and_running(session: Session, only_tournament: int | None) -> tuple[int, int]:
    jobs = select(func.count()).where(~JobRow.quick)
    queued = jobs.where(JobRow.state == "queued")
    if only_tournament is not None:
        queued = queued.where(JobRow.id.in_(tables.job_ids(tables.of_tournament(only_tournament))))
    running = jobs.where(JobRow.state == "running", JobRow.worker.in_(heartbeats.live_worker_names()))
    return session.scalar(queued) or 0, session.scalar(running) or 0
