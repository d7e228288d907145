"""Quarantine: keeping a version whose matches kill workers from being played, until an organiser releases it."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from arena.competition.heats import MAX_MATCH_DEALS
from arena.competition.pool import DEFAULT_CONTEST
from arena.errors import InputError
from arena.reasons import Code, Reason
from arena.service import pools, staff_log
from arena.service.bots.lookup import any_bot
from arena.service.games import blame, matches, tables
from arena.service.jobs import leases
from arena.service.permissions import Actor, Right, access_to, require
from arena.store.database import Locked, Store
from arena.store.models import ContestRow, JobRow, MatchRow, QuarantineRow, TableRow, ValidationRow, VersionRow
from arena.store.now import Now

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class QuarantinedVersion:
    contest: str
    bot: str
    version: int
    matches: int
    """How many of its matches had been given up."""
    since: float
    cannot_run: Reason | None
    """What it lacks, if it is held back for that and has killed no worker."""


def quarantined_versions(store: Store, actor: Actor) -> list[QuarantinedVersion]:
    require(actor, Right.ORGANISE)
    with store.read() as session:
        slugs = dict(session.execute(select(ContestRow.id, ContestRow.slug)).all())
        return [
            QuarantinedVersion(
                contest=slugs[row.version.bot.contest_id or 0],
                bot=row.version.bot.name,
                version=row.version.number,
                matches=row.matches,
                since=row.created_at,
                cannot_run=row.cannot_run,
            )
            for row in _quarantines(session)
        ]


def release_from_quarantine(store: Store, actor: Actor, name: str, contest: str = DEFAULT_CONTEST) -> None:
    """Let all of a bot's versions play again. The matches that they have lost so far no longer count against them."""
    with store.write(exclusive=True) as session:
        # Such a bot endangers the workers of every contest, so a contest's own staff cannot let it loose.
        access = access_to(session, actor, contest, Right.ORGANISE)
        bot = any_bot(session, access, name)
        rows = [row for row in _quarantines(session) if row.version.bot_id == bot.id]
        if not rows:
            raise InputError("{bot} is not quarantined", bot=bot.name)
        for row in rows:
            own = JobRow.id.in_(tables.job_ids(tables.of_version(row.version_id))), JobRow.lost_at.is_not(None)
            session.execute(
                update(JobRow).where(*own).values(lost_at=None).execution_options(synchronize_session=False)
            )
            if row.cannot_run:  # From now on, it forfeits the games that it cannot play.
                session.get_one(ValidationRow, row.version_id).environment = row.environment
            session.delete(row)
        pools.wake_ladders(session)
        pools.recheck_milestones(session, access.contest.id)
        staff_log.record(session, access, Reason(Code.ENDED_QUARANTINE, bot=bot.named))


def quarantined_ids(session: Session) -> set[int]:
    """Return the ids of the versions that kill workers."""
    return set(session.scalars(select(QuarantineRow.version_id).where(QuarantineRow.cannot_run.is_(None))))


def quarantine_culprits(session: Locked) -> None:
    """Quarantine each version that is to blame for recently lost matches."""
    lost = _lost_matches(session)
    while culprit := blame.find_culprit(lost, quarantined_ids(session), partial(_count_finished, session)):
        session.merge(QuarantineRow(version_id=culprit.version_id, matches=culprit.lost_matches, cannot_run=None))
        version = session.get_one(VersionRow, culprit.version_id)
        _log.warning("quarantined %s version %d", version.bot.name, version.number)


def fail_quarantined_matches(session: Locked) -> None:
    """Mark all that quarantined versions have left to play as failed, so that no tournament waits for them."""
    for row in _quarantines(session):
        if row.cannot_run:
            continue
        table_ids = tables.of_version(row.version_id)
        unplanned = select(TableRow).where(TableRow.deals_unplanned > 0, TableRow.id.in_(table_ids))
        for table in session.scalars(unplanned).all():
            while table.deals_unplanned:
                matches.plan_heat(session, {table.id: min(table.deals_unplanned, MAX_MATCH_DEALS)})
        matches.set_apart(session, MatchRow.table_id.in_(table_ids), one_by_one=True)
        reason = Reason(Code.VERSION_QUARANTINED, bot=row.version.bot.named, version=row.version.number)
        leases.give_up(session, tables.job_ids(table_ids), reason)


def _quarantines(session: Session) -> Sequence[QuarantineRow]:
    return session.scalars(select(QuarantineRow).order_by(QuarantineRow.created_at)).all()


def _lost_matches(session: Session) -> list[blame.LostMatch]:
    failed = matches.with_jobs().where(JobRow.state == "failed", JobRow.lease_until > Now() - blame.WINDOW_SECONDS)
    return [
        blame.LostMatch.of(match, match.job.lost_at)
        for match in session.scalars(failed)
        if match.job.lost_at and match.job.error == Reason(Code.WORKER_LOST)
    ]


def _count_finished(session: Session, version_id: int, since: float, sandboxed: bool) -> tuple[int, int]:
    own = JobRow.id.in_(tables.job_ids(tables.of_version(version_id)))
    other = ~own & JobRow.needs_sandbox if sandboxed else ~own
    counts = select(func.count().filter(own), func.count().filter(other)).select_from(JobRow)
    with_it, without = session.execute(counts.where(JobRow.worked_at > since, JobRow.state == "done")).one()
    return with_it, without
