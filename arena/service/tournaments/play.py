"""The job that plays one match of a tournament or a challenge."""

from sqlalchemy.orm import Session

from arena.rating.match_statistics import MatchStatistics
from arena.service.games.play_match import play_match
from arena.service.jobs.held_lease import HeldLease
from arena.service.tournaments import progress
from arena.service.tournaments.absence import count_missed_games
from arena.store.models import MatchRow, TournamentRow


def play_tournament_match(held: HeldLease) -> None:
    play_match(held, on_stored=_count_in_its_tournament)


def _count_in_its_tournament(session: Session, match: MatchRow, statistics: MatchStatistics) -> None:
    row = session.get_one(TournamentRow, match.tournament_id)
    row.games_stored += statistics.tally.games
    progress.mark_changed(session, row.id)
    if statistics.absences:
        count_missed_games(session, row, statistics.absences)
