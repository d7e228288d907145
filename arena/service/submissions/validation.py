"""The job that validates an uploaded version. arena/lab/validate.py has the test itself, which `arena check` shares."""

import logging
from typing import Literal

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.competition.entered_games import EnteredGames
from arena.lab.validate import Verdict, validate
from arena.reasons import Code, Reason
from arena.referee.deals import new_secret
from arena.service.bots import versions
from arena.service.jobs.held_lease import HeldLease
from arena.service.jobs.kinds import PRIORITIES
from arena.service.submissions.activation import activate_if_newest
from arena.service.submissions.quotas import make_room_for
from arena.store.models import JobRow, ValidationRow, VersionRow

_log = logging.getLogger(__name__)

ValidationState = Literal["waiting", "validating", "passed", "failed", "error"]
"""The state "error" means that the arena failed to test the version, which is not the bot's fault."""


def request_validation(session: Session, version: VersionRow, entered: EnteredGames) -> ValidationRow:
    """Store a job that tests the version in the games that it is to enter."""
    job = JobRow(
        kind="validation",
        priority=PRIORITIES["validation"],
        account_id=version.bot.owner_id,
        needs_sandbox=version.bot.needs_sandbox,
    )
    row = ValidationRow(version=version, job=job, secret=new_secret(), rules=entered.rules, players=entered.players)
    session.add(row)
    return row


def validate_upload(held: HeldLease) -> None:
    """Build and test the job's version, and store the verdict."""
    with held.worker.store.read(patient=True) as session:
        row = session.scalars(select(ValidationRow).where(ValidationRow.job_id == held.lease.job_id)).one()
        version, entered, secret = row.version, row.entered_games, row.secret
        source = versions.source_of(session, version, version.bot.name)
    verdict = validate(source, entered, held.worker.sandbox, secret, held.renew)

    def store_results(session: Session) -> None:
        held.finish(session)
        store_verdict(session, session.get_one(ValidationRow, version.id), verdict)

    held.commit(store_results)
    _log.info("%s version %d %s", source.name, version.number, "passed" if verdict.passed else "failed")


def store_verdict(session: Session, row: ValidationRow, verdict: Verdict) -> None:
    """Store the verdict and what the build made, so that no worker has to build it again."""
    owner_id, quota_mib = row.version.bot.owner_id, row.quota_mib
    if verdict.built and owner_id and quota_mib and not make_room_for(session, owner_id, quota_mib, verdict.built):
        verdict = Verdict(
            passed=False, summary=Reason(Code.BUILD_OVER_QUOTA, mib=quota_mib), build_log=verdict.build_log
        )
    row.base_mib, row.game_mib = verdict.memory or (None, None)
    row.passed, row.summary, row.record = verdict.passed, verdict.summary, verdict.record
    row.position, row.output, row.build_log = verdict.position, verdict.output, verdict.build_log
    versions.add_files(session, row.version_id, verdict.built, built=True)
    if verdict.passed:
        activate_if_newest(session, row)


def state_of(row: ValidationRow) -> ValidationState:
    if row.passed is not None:
        return "passed" if row.passed else "failed"
    if row.job.state == "failed":
        return "error"
    return "validating" if row.job.state == "running" else "waiting"
