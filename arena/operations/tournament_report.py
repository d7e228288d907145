"""Reading a tournament's progress and results."""

from dataclasses import dataclass

from sqlalchemy.orm import Session

from arena.competition.pool import Pool
from arena.operations.rankings import VersionStanding
from arena.rating.elo import fit
from arena.rating.tally import Meetings, head_to_head, merged
from arena.store import results, tournaments
from arena.store.database import Store
from arena.store.models import TournamentRow


@dataclass(frozen=True)
class Summary:
    id: int
    name: str
    pool: Pool
    rated: bool
    finished: bool
    games: int
    """Stored, and counted in the standings."""
    games_played: int
    """Includes those of matches under way."""
    games_scheduled: int
    failed_matches: int


@dataclass(frozen=True)
class Report:
    summary: Summary
    bots: list[str]
    """Best first, then those that have not played yet."""
    standings: list[VersionStanding]
    meetings: dict[tuple[str, str], Meetings]
    last_failure: str | None


def summary(store: Store, tournament_id: int) -> Summary | None:
    with store.read() as session:
        row = tournaments.find(session, tournament_id)
        return _summary(session, row) if row else None


def page_of_summaries(store: Store, page: int, size: int) -> tuple[list[Summary], bool]:
    """Newest first, with pages counted from 1. Also says whether another page follows."""
    with store.read() as session:
        rows = tournaments.newest(session, size + 1, (page - 1) * size)
        return [_summary(session, row) for row in rows[:size]], len(rows) > size


def report(store: Store, tournament_id: int) -> Report | None:
    with store.read() as session:
        row = tournaments.find(session, tournament_id)
        if row is None:
            return None
        tallies = merged(results.tournament_tallies(session, row.id))
        entrants = tournaments.entrants(session, row.id)
        standings = [VersionStanding.of(standing, entrants[standing.bot]) for standing in fit(tallies)]
        bots = dict.fromkeys([*(standing.bot for standing in standings), *entrants])
        failure = tournaments.last_failure(session, row.id)
        return Report(_summary(session, row), list(bots), standings, head_to_head(tallies), failure)


def _summary(session: Session, row: TournamentRow) -> Summary:
    stored, played, failed = tournaments.progress(session, row.id)
    finished = row.finished_at is not None
    return Summary(row.id, row.name, row.pool.pool, row.rated, finished, stored, played, row.games, failed)
