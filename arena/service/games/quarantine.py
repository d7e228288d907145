"""Matches that lose their workers, and keeping a version that they have in common away from the rest."""

import logging
from dataclasses import dataclass

from sqlalchemy.orm import Session

from arena.competition.match_size import MAX_MATCH_DEALS
from arena.errors import InputError
from arena.service.games import blame as quarantines
from arena.service.jobs import counters, leases
from arena.service.ladders import benching as ladders
from arena.service.scheduler import next_job as queue
from arena.service.submissions.ownership import any_bot
from arena.store.database import Store
from arena.store.models import QuarantineRow, VersionRow
from arena.store.now import now

_log = logging.getLogger(__name__)

LOST_MATCHES = 2
WINDOW_SECONDS = 86400


@dataclass(frozen=True)
class Quarantined:
    bot: str
    version: int
    matches: int
    since: float


def reclaim_lost_matches(session: Session) -> None:
    """Needs an exclusive transaction."""
    expired = leases.reclaim_expired(session)
    for match_id in expired:
        _log.warning("%s", leases.WORKER_LOST, extra={"match": match_id})
    if expired:
        counters.add(session, "failures", {"lease": len(expired)})
        while row := _next_to_quarantine(session):
            session.add(row)
            _log.warning("quarantined %s", _title(session.get_one(VersionRow, row.version_id)))


def hold_back(session: Session) -> None:
    """Mark all that quarantined versions have left to play as failed, so that nothing waits for them."""
    for row in quarantines.listed(session):
        for table in quarantines.unplanned_tables(session, row.version_id):
            while table.deals_unplanned:
                queue.plan(session, table, min(table.deals_unplanned, MAX_MATCH_DEALS))
        leases.give_up(session, quarantines.table_ids(row.version_id), f"{_title(row.version)} is quarantined")


def quarantined(store: Store) -> list[Quarantined]:
    with store.read() as session:
        rows = quarantines.listed(session)
        return [Quarantined(row.version.bot.name, row.version.number, row.matches, row.created_at) for row in rows]


def release(store: Store, name: str) -> None:
    """The caller has checked that an organiser, or whoever has the database, is asking."""
    with store.write(exclusive=True) as session:
        bot = any_bot(session, name)
        rows = [row for row in quarantines.listed(session) if row.version.bot_id == bot.id]
        if not rows:
            raise InputError(f"{bot.name} is not quarantined")
        for row in rows:
            quarantines.release(session, row)
        ladders.wake(session)


def _next_to_quarantine(session: Session) -> QuarantineRow | None:
    known = quarantines.version_ids(session)
    recent = quarantines.lost_matches(session, now(session) - WINDOW_SECONDS)
    unexplained = [match for match in recent if not match.version_ids & known]
    for suspect in sorted({version for match in unexplained for version in match.suspects}):
        own = [match for match in unexplained if suspect in match.suspects]
        # By author and not by version, or someone could upload one deadly version after another to frame a rival.
        beside = [{author for version, author in match.suspects.items() if version != suspect} for match in own]
        if len(own) < LOST_MATCHES or set.intersection(*beside):
            continue
        since, sandboxed = min(match.first_lost_at for match in own), all(match.needs_sandbox for match in own)
        finished, others = quarantines.finished_since(session, suspect, since, sandboxed)
        # If nothing else gets finished either, it is the workers that are broken.
        if others and finished < len(own):
            return QuarantineRow(version_id=suspect, matches=len(own))
    return None


def _title(version: VersionRow) -> str:
    return f"{version.bot.name} version {version.number}"
