"""Giving a tournament its tables: at its start, and for each later round or extension."""

from collections import Counter
from collections.abc import Sequence

from sqlalchemy import func, select

from arena.competition.audience import Audience
from arena.service.games import tables
from arena.store.database import Locked
from arena.store.models import ParticipantRow, TableRow, TournamentRow


def audience_of_games(row: TournamentRow) -> Audience:
    """Return the audience of the tournament's tables. It is "everyone" if all who can see the contest are in it."""
    if row.audience == "members" and not row.pool.contest.public:
        return "everyone"
    return "staff" if row.audience == "own" else row.audience


def add_tables(
    session: Locked,
    row: TournamentRow,
    participants: Sequence[ParticipantRow],
    schedule: Sequence[tuple[int, ...]],
    deals: int,
    deal_set: int | None = None,
) -> range:
    """Store tables, count their games and return their numbers. The `schedule` has indices into `participants`."""
    last_number = session.scalar(select(func.max(TableRow.number)).where(TableRow.tournament_id == row.id))
    first_number, games = 0 if last_number is None else last_number + 1, deals * row.pool.players
    row.games += len(schedule) * games
    for index, count in Counter(index for table in schedule for index in table).items():
        participants[index].games += count * games
    if schedule:
        tables.create(
            session,
            "challenge" if row.challenger_id else "tournament",
            [[(participants[index].key, participants[index].version) for index in table] for table in schedule],
            deals,
            first_number,
            tournament_id=row.id,
            pool_id=row.pool_id,
            secret=row.secret,
            deal_set=deal_set,
            audience=audience_of_games(row),
            rated=row.rated and audience_of_games(row) == "everyone",
            priority=row.priority,
            team_id=row.challenger_id,
        )
    return range(first_number, first_number + len(schedule))
