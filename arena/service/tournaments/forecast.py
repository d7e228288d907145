"""How large a tournament will be, how long it will take, and how long a running one has left."""

from dataclasses import dataclass
from math import ceil

from sqlalchemy.orm import Session, joinedload

from arena.competition.duration import PastMatch, estimate_seconds, format_duration, seconds_left
from arena.competition.terms import Terms
from arena.errors import InputError
from arena.reasons import Code, Reason, reason_of
from arena.service.games import matches
from arena.service.jobs import heartbeats
from arena.service.tournaments.lineup import Lineup
from arena.store.models import JobRow, MatchRow, PoolRow, TableRow, TournamentRow

# The estimates go by the pace of this many of the latest matches.
_MATCHES_OF_THE_POOL = 500
_MATCHES_OF_THE_TOURNAMENT = 50


@dataclass(frozen=True)
class Forecast:
    """A tournament's size with the bots that are ready now. It counts tables of one author's bots, which never play."""

    bots: list[str]
    tables: int
    games: int
    seconds: int
    notes: list[Reason]

    def __str__(self) -> str:
        tables = "1 table" if self.tables == 1 else f"{self.tables:,} tables"
        size = f"{len(self.bots)} bots, {tables}, {self.games:,} games"
        return f"{size}, {format_duration(self.seconds)}" if self.games else size


def forecast(session: Session, pool: PoolRow, terms: Terms, lineup: Lineup, slots_if_no_worker: int = 1) -> Forecast:
    """Estimate for the live workers, or if there are none, for `slots_if_no_worker` matches at once."""
    names, seats = [participant.name for participant in lineup.participants], pool.players
    try:
        tables = terms.table_count(len(names), lineup.challengers, seats)
    except InputError as error:
        notes = [Reason(Code.CANNOT_START_YET, why=reason_of(error)), *lineup.notes]
        return Forecast(bots=names, tables=0, games=0, seconds=0, notes=notes)
    version_ids = [participant.version.id for participant in lineup.participants]
    work = estimate_seconds(tables, terms.deals, seats, version_ids, lineup.challengers, _recent_matches(session, pool))
    seconds = ceil(work / (heartbeats.worker_slots(session) or slots_if_no_worker))
    return Forecast(bots=names, tables=tables, games=tables * terms.deals * seats, seconds=seconds, notes=lineup.notes)


def estimate_seconds_left(session: Session, row: TournamentRow, games_played: int) -> int | None:
    """Return None unless the tournament is running, a worker is alive, and a finished match shows the pace."""
    slots = heartbeats.worker_slots(session) if row.state == "running" else 0
    if not slots:
        return None
    jobs = [match.job for match in matches.of_tournament(session, row.id, _MATCHES_OF_THE_TOURNAMENT)]
    done = [(job.games_played, job.seconds or 0) for job in jobs if job.state == "done"]
    return (
        ceil(seconds_left(row.games - games_played, row.terms.deals, row.pool.players, done) / slots) if done else None
    )


def _recent_matches(session: Session, pool: PoolRow) -> list[PastMatch]:
    done = matches.with_jobs().where(MatchRow.table.has(TableRow.pool_id == pool.id), JobRow.state == "done")
    latest = done.where(JobRow.games_played > 0).order_by(JobRow.worked_at.desc()).limit(_MATCHES_OF_THE_POOL)
    return [
        PastMatch([row.version_id for row in match.table.participants], match.job.games_played, match.job.seconds or 0)
        for match in session.scalars(latest.options(joinedload(MatchRow.table).selectinload(TableRow.participants)))
    ]
