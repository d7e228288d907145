"""The job that plays a ladder's heat."""

from collections.abc import Sequence

from sqlalchemy.orm import Session

from arena.competition.heats import Costs
from arena.service.bots import paces
from arena.service.games.play_heat import play_heat
from arena.service.games.results import StoredMatch
from arena.service.jobs.held_lease import HeldLease
from arena.service.ladders.benching import count_strikes
from arena.store.database import Locked
from arena.store.models import LadderTimeRow
from arena.store.now import now


def play_ladder_heat(held: HeldLease) -> None:
    play_heat(held, on_stored=_count_on_the_ladder)


def _count_on_the_ladder(session: Locked, stored: Sequence[StoredMatch]) -> None:
    count_strikes(session, stored)
    _book_time(session, stored)


def _book_time(session: Session, stored: Sequence[StoredMatch]) -> None:
    """Charge each match to the version that it was for, at the paces that its heat has just measured."""
    pool, moment = stored[0].table.pool, now(session)
    seated = {row.key: row.version_id for match in stored for row in match.table.participants}
    costs = Costs(pool.pool.rules, paces.of_versions(session, pool.pool.rules, seated))
    for table, statistics in stored:
        key = {"version_id": table.participants[0].version_id, "pool_id": pool.id}
        row = session.get(LadderTimeRow, key) or LadderTimeRow(**key, seconds=0)
        names = statistics.names
        row.seconds += statistics.tally.games / pool.players * costs.deal_seconds(names)
        row.seconds += pool.players * costs.start_seconds(names[0])
        row.played_at = moment
        session.add(row)
