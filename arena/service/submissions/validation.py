"""The job that validates an uploaded version. arena/lab/validate.py has the test itself, which `arena check` shares."""

import logging
import time
from typing import Literal

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.competition.entered_games import EnteredGames
from arena.lab.memory_need import MemoryNeed
from arena.lab.validate import Interim, Verdict, validate
from arena.reasons import Code, Reason
from arena.referee.deals import new_secret
from arena.service.bots import paces, versions
from arena.service.jobs import leases
from arena.service.jobs.held_lease import HeldLease
from arena.service.jobs.kinds import PRIORITIES
from arena.service.submissions.activation import activate_if_newest
from arena.service.submissions.quotas import make_room_for
from arena.store.database import Locked
from arena.store.models import JobRow, ValidationRow, VersionRow
from arena.store.now import Now

_log = logging.getLogger(__name__)

POSTPONE_AFTER_SECONDS = 30
"""A validation that has taken this long gives its worker back before the next kind of game."""

_RETRY_SECONDS = 600
DUE_FOR_ANOTHER_TEST = (
    select(JobRow.id)
    .join(ValidationRow)
    .join(ValidationRow.version)
    .join(VersionRow.bot)
    .where(JobRow.state == "failed", JobRow.lease_until < Now() - _RETRY_SECONDS, versions.STILL_TO_BE_TESTED)
    .correlate(None)
)

ValidationState = Literal["waiting", "validating", "passed", "failed", "error"]
"""The state "error" means that the arena failed to test the version, which is not the bot's fault."""


def request_validation(session: Session, version: VersionRow, entered: EnteredGames) -> ValidationRow:
    """Store a job that tests the version in the games that it is to enter."""
    row = ValidationRow(
        version=version, job=_new_job(version), secret=new_secret(), rules=entered.rules, players=entered.players
    )
    session.add(row)
    return row


def _new_job(version: VersionRow, *, begun: bool = False) -> JobRow:
    # One that has begun goes first. Otherwise, in a long queue, all verdicts would come together at its end.
    bot, priority = version.bot, PRIORITIES["validation"] + (1 if begun else 0)
    return JobRow(kind="validation", priority=priority, team_id=bot.owner_id, needs_sandbox=bot.needs_sandbox)


def retry_untested_uploads(session: Locked) -> None:
    """Give one more attempt to each validation that the arena has failed at, since its upload must still count."""
    leases.retry(session, DUE_FOR_ANOTHER_TEST, attempts=1)


class _PostponedError(Exception):
    """The validation has had its worker for long enough, and goes on from this interim in another job."""

    def __init__(self, interim: Interim) -> None:
        self.interim = interim


def validate_upload(held: HeldLease) -> None:
    """Build and test the job's version, and store the verdict, or how far the test has got if it takes long."""
    with held.worker.store.read(patient=True) as session:
        row = session.scalars(select(ValidationRow).where(ValidationRow.job_id == held.lease.job_id)).one()
        version, entered, secret = row.version, row.entered_games, row.secret
        source = versions.source_of(session, version, version.bot.key)
    memory = MemoryNeed(row.base_mib or 0, row.game_mib or 0)
    so_far = (
        None
        if row.kinds_passed is None
        else Interim(row.build_log, source.built, row.kinds_passed, memory, games=row.games_passed)
    )
    deadline = time.monotonic() + POSTPONE_AFTER_SECONDS

    def postpone_if_late(interim: Interim) -> None:
        if time.monotonic() > deadline and interim is not so_far:
            raise _PostponedError(interim)

    outcome: Verdict | Interim
    try:
        outcome = validate(source, entered, held.worker.sandbox, secret, held.renew, postpone_if_late, so_far)
    except _PostponedError as postponed:
        outcome = postponed.interim

    def store_results(session: Locked) -> None:
        held.finish(session)
        row = session.get_one(ValidationRow, version.id)
        row.environment = held.worker.environment
        if isinstance(outcome, Verdict):
            store_verdict(session, row, outcome)
        elif _store_findings(session, row, outcome):
            row.kinds_passed, row.games_passed = outcome.kinds_passed, outcome.games
            row.job = _new_job(row.version, begun=True)

    held.commit(store_results)
    if isinstance(outcome, Verdict):
        _log.info("%s version %d %s", version.bot.name, version.number, "passed" if outcome.passed else "failed")


def store_verdict(session: Locked, row: ValidationRow, verdict: Verdict) -> None:
    if _store_findings(session, row, verdict):
        row.passed, row.summary, row.record = verdict.passed, verdict.summary, verdict.record
        row.position, row.output = verdict.position, verdict.output
        if verdict.passed:
            activate_if_newest(session, row)


def _store_findings(session: Locked, row: ValidationRow, found: Verdict | Interim) -> bool:
    """Store the measurements and what the build made, so that no worker has to build it again.

    Returns False, after failing the version, if that is more than its team has room for.
    """
    owner_id, quota_mib, row.build_log = row.version.bot.owner_id, row.quota_mib, found.build_log
    built = found.built if row.kinds_passed is None else {}
    if built and owner_id and quota_mib and not make_room_for(session, owner_id, quota_mib, built):
        row.passed, row.summary = False, Reason(Code.BUILD_OVER_QUOTA, mib=quota_mib)
        return False
    versions.add_files(session, row.version_id, built, built=True)
    row.base_mib, row.game_mib = found.memory or (None, None)
    for rules, pace in found.paces.items():
        paces.record(session, rules, {row.version_id: pace})
    return True


def state_of(row: ValidationRow) -> ValidationState:
    if row.passed is not None:
        return "passed" if row.passed else "failed"
    if row.job.state == "failed":
        return "error"
    return "validating" if row.job.state == "running" else "waiting"
