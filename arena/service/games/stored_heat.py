"""All that playing a heat needs from the database but its bots' files, so that no transaction stays open meanwhile."""

from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session, undefer

from arena.competition.pool import Pool
from arena.lab.memory_need import MemoryNeed
from arena.referee.deals import Dealer
from arena.referee.live_match import LiveMatch, Progress
from arena.referee.pace import Pace
from arena.service.bots import paces
from arena.service.games import tables
from arena.service.jobs import leases
from arena.service.jobs.worker_memory import heat_memory_mib
from arena.store.models import MatchRow, TableRow, ValidationRow, VersionRow
from arena.store.parking import unpack_progress


@dataclass(frozen=True)
class HeatBot:
    bot_id: int
    version_id: int
    version: int
    submitted: bool
    """Whether it belongs to a team, and so runs in the sandbox if the worker has one."""
    remote: bool
    secret: bool
    memory: MemoryNeed | None
    uploaded: bool
    environment: str | None
    """That of its validation, if it is known."""


@dataclass(frozen=True)
class StoredHeat:
    pool: Pool
    bots: dict[str, HeatBot]
    """The bots, by the keys that they have at their tables."""
    paces: dict[str, Pace]
    matches: dict[int, LiveMatch]
    """The matches, by their ids."""
    memory_mib: float
    """How much memory a heat may take."""

    @classmethod
    def load(cls, session: Session, lease: leases.Lease) -> "StoredHeat":
        own = select(MatchRow).where(MatchRow.job_id == lease.job_id).options(undefer(MatchRow.progress))
        rows = session.scalars(own.order_by(MatchRow.id)).all()
        tables_by_id = tables.with_participants(session, [row.table_id for row in rows])
        seated = {row.key: row.version for table in tables_by_id.values() for row in table.participants}
        pool = tables_by_id[rows[0].table_id].pool.pool
        return cls(
            pool=pool,
            bots={name: _heat_bot(session, version) for name, version in seated.items()},
            paces=paces.of_versions(session, pool.rules, {name: version.id for name, version in seated.items()}),
            matches={row.id: _live_match(row, tables_by_id[row.table_id], pool, lease.attempt) for row in rows},
            memory_mib=heat_memory_mib(session),
        )

    def versions_of(self, match: LiveMatch) -> dict[str, int] | None:
        """Return the versions to put into the match's records, but only if one of its bots was submitted.

        At other tables, a seed then gives exactly the records that `arena match` writes.
        """
        bots = {name: self.bots[name] for name in match.names}
        return {name: bot.version for name, bot in bots.items()} if any(b.submitted for b in bots.values()) else None


def _heat_bot(session: Session, version: VersionRow) -> HeatBot:
    row = session.get(ValidationRow, version.id)
    measured = row is not None and row.base_mib is not None and row.game_mib is not None
    return HeatBot(
        bot_id=version.bot_id,
        version_id=version.id,
        version=version.number,
        submitted=version.bot.owner_id is not None,
        remote=version.bot.remote,
        secret=version.bot.kind == "secret",
        memory=MemoryNeed(row.base_mib or 0, row.game_mib or 0) if row and measured else None,
        uploaded=row is not None,
        environment=row.environment if row else None,
    )


def _live_match(row: MatchRow, table: TableRow, pool: Pool, attempt: int) -> LiveMatch:
    progress = unpack_progress(row.progress) if row.progress else Progress.at_the_start(pool.rules.players)
    attempts = row.earlier_attempts + attempt
    if table.remote and attempts > (row.parked_in_attempt or 0) + 1:
        # An attempt was lost since these games were parked, and a remote bot may remember what came next in them.
        progress.parked.clear()
    for participant, conduct in zip(table.participants, progress.conducts, strict=True):
        conduct.repeats_itself &= not participant.version.bot.remote
    deal_set = table.number if table.deal_set is None else table.deal_set
    dealer = Dealer(pool.rules, table.secret, deal_set, attempt=attempts if table.remote else None)
    return LiveMatch(dealer, row.deal_numbers, [participant.key for participant in table.participants], progress)
