"""The job that plays a heat of a tournament or a challenge."""

from collections import Counter
from collections.abc import Sequence

from sqlalchemy.orm import Session

from arena.service.games.play_heat import play_heat
from arena.service.games.results import StoredMatch
from arena.service.jobs.held_lease import HeldLease
from arena.service.tournaments import progress
from arena.service.tournaments.absence import count_missed_games
from arena.service.tournaments.participants import participants_by_key
from arena.store.database import Locked
from arena.store.models import ParticipantRow, TournamentRow


def play_tournament_heat(held: HeldLease) -> None:
    play_heat(held, on_stored=_count_in_their_tournament)


def _count_in_their_tournament(session: Locked, stored: Sequence[StoredMatch]) -> None:
    row = session.get_one(TournamentRow, stored[0].table.tournament_id)
    row.games_stored += sum(match.statistics.tally.games for match in stored)
    progress.mark_changed(session, row.id)
    _count_for_the_participants(session, row, stored)
    if absences := sum((match.statistics.absences for match in stored), Counter[str]()):
        count_missed_games(session, row, absences)


def _count_for_the_participants(session: Session, row: TournamentRow, stored: Sequence[StoredMatch]) -> None:
    keys = {key for match in stored for key in match.statistics.names}
    participants = participants_by_key(session, row.id, ParticipantRow.key.in_(keys))
    rated_at_its_release = row.rated and not stored[0].table.rated
    for match in stored:
        for key in match.statistics.names:
            bot = participants[key]
            bot.add_clock_use(match.statistics.clock_use[key])
            if rated_at_its_release:
                bot.styles = dict(match.statistics.styles[key] + Counter(bot.styles))
