"""Benching: a ladder stops playing a version that keeps forfeiting.

A match in which a submitted version forfeits too many games is a strike against it in that pool. A match in which it
does not wipes its strikes there.
"""

from collections.abc import Sequence

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from arena.lab.validate import fault_reason
from arena.rating.match_statistics import MatchStatistics
from arena.reasons import Code, Reason
from arena.service.games.results import StoredMatch
from arena.store.database import Locked
from arena.store.models import StrikeRow, TableParticipantRow

FAULTY_SHARE = 0.1
"""A match is a strike if the version forfeits more than this share of its games."""
STRIKES_TO_BENCH = 3

_BENCHED = StrikeRow.matches >= STRIKES_TO_BENCH


def benched_ids(session: Session, pool_id: int) -> set[int]:
    """Return the ids of the versions that this pool's ladder has benched."""
    return set(session.scalars(select(StrikeRow.version_id).where(StrikeRow.pool_id == pool_id, _BENCHED)))


def benched_among(session: Session, version_ids: Sequence[int]) -> set[int]:
    """Return the ids of those of these versions that any ladder has benched."""
    return set(session.scalars(select(StrikeRow.version_id).where(StrikeRow.version_id.in_(version_ids), _BENCHED)))


def benchings_of(session: Session, version_id: int) -> Sequence[StrikeRow]:
    """Return a row for each ladder that has benched this version."""
    benched = select(StrikeRow).where(StrikeRow.version_id == version_id, _BENCHED)
    return session.scalars(benched.order_by(StrikeRow.pool_id)).all()


def wipe_strikes(session: Session, version_id: int, pool_id: int | None = None) -> None:
    """Forget the version's strikes in one pool, or in all. This puts a benched version back."""
    strikes = delete(StrikeRow).where(StrikeRow.version_id == version_id)
    session.execute(strikes if pool_id is None else strikes.where(StrikeRow.pool_id == pool_id))


def count_strikes(session: Locked, stored: Sequence[StoredMatch]) -> None:
    """Add or wipe the strikes for a heat's matches."""
    pool_id = stored[0].table.pool_id
    with_strikes = set(session.scalars(select(StrikeRow.version_id).where(StrikeRow.pool_id == pool_id)))
    for table, statistics in stored:
        for participant in table.participants:
            if statistics.forfeits[participant.key] > FAULTY_SHARE * statistics.tally.games:
                if participant.version.bot.owner_id:
                    _add_strike(session, participant, pool_id, statistics)
                    with_strikes.add(participant.version_id)
            elif participant.version_id in with_strikes:
                wipe_strikes(session, participant.version_id, pool_id)


def _add_strike(session: Session, participant: TableParticipantRow, pool_id: int, statistics: MatchStatistics) -> None:
    row = session.get(StrikeRow, (participant.version_id, pool_id))
    row = row or StrikeRow(version_id=participant.version_id, pool_id=pool_id, matches=0)
    fault = statistics.first_faults[participant.key]
    row.matches += 1
    row.output = fault.output
    row.reason = Reason(
        Code.TOO_MANY_FAULTS,
        share=FAULTY_SHARE,
        matches=STRIKES_TO_BENCH,
        forfeits=statistics.forfeits[participant.key],
        games=statistics.tally.games,
        fault=fault_reason(fault),
    )
    session.add(row)
