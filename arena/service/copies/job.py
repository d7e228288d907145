"""The job that asks one bot for its move in each of the secret positions."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import select

from arena.errors import ArenaError
from arena.game.rules import Rules
from arena.hosting.build import build
from arena.lab.copies.choices import choices_of
from arena.lab.copies.likeness import has_enough_choices, pack_choices
from arena.lab.copies.positions import Positions, secret_positions
from arena.service.bots import versions
from arena.service.copies.subjects import Subject, built_in_bots
from arena.service.jobs import leases
from arena.service.jobs.held_lease import HeldLease
from arena.service.jobs.kinds import PRIORITIES
from arena.store import config
from arena.store.database import Locked, Store
from arena.store.models import ChoicesRow, JobRow
from arena.store.now import Now

FAILED_A_WHILE_AGO = (JobRow.state == "failed") & (JobRow.lease_until < Now() - 600)
"""Such a job is tried again when staff next look, since the arena may have been mended."""


def positions_for(store: Store, rules: Rules) -> Positions:
    return secret_positions(rules, config.secret(store, "positions"))


def request_choices(session: Locked, positions: Positions, pool_id: int, subjects: Sequence[Subject]) -> None:
    """Store a job for each subject that has none, and give another attempt to those that failed."""
    own = ChoicesRow.positions == positions.checksum, ChoicesRow.subject.in_([subject.key for subject in subjects])
    leases.retry(session, select(JobRow.id).join(ChoicesRow).where(*own, FAILED_A_WHILE_AGO).correlate(None), 1)
    asked = set(session.scalars(select(ChoicesRow.subject).where(*own)))
    for subject in (subject for subject in subjects if subject.key not in asked):
        version = subject.version
        job = JobRow(
            kind="copies", priority=PRIORITIES["copies"], needs_sandbox=bool(version and version.bot.needs_sandbox)
        )
        version_id = version.id if version else None
        session.add(
            ChoicesRow(
                positions=positions.checksum, subject=subject.key, version_id=version_id, pool_id=pool_id, job=job
            )
        )


def ask_for_choices(held: HeldLease) -> None:
    store, sandbox = held.worker.store, held.worker.sandbox
    own_row = select(ChoicesRow).where(ChoicesRow.job_id == held.lease.job_id)
    with store.read(patient=True) as session:
        row = session.scalars(own_row).one()
        rules, version = row.pool.pool.rules, row.version
        source = versions.source_of(session, version, version.bot.key) if version else built_in_bots().get(row.subject)
    positions, choices = positions_for(store, rules), []
    # Since the job was stored, the files may have been deleted, or a new release may have other bots and positions.
    if source and (source.files or source.house_name) and positions.checksum == row.positions:
        if source.files and not version:
            source = replace(source, built=build(source.files, sandbox, held.renew).files)
        with source.unpacked(sandbox) as bot:
            choices = choices_of(bot, positions, held.renew)
        if not (version or has_enough_choices(pack_choices(choices))):
            # Stored, this would hide that bot's copies for good. A job that has failed is tried again.
            raise ArenaError(f"the built-in bot {source.name} has made too few moves")

    def store_results(session: Locked) -> None:
        held.finish(session)
        session.scalars(own_row).one().actions = pack_choices(choices)

    held.commit(store_results)
