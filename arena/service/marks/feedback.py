"""Why a team got its result in a milestone: its forfeits and its costliest habits, and its games once it may see them.

Others may still have to play the same deals. So a habit has only its name and its cost here, and no position.
"""

from dataclasses import dataclass, field, replace

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.errors import ForbiddenError, NotFoundError
from arena.game.records import Record
from arena.lab.review.game import review_game
from arena.lab.review.summary import Summary
from arena.service.games.records import records_of
from arena.service.games.reports import GameSummary, game_summaries
from arena.service.paging import Page, paged
from arena.service.permissions import Access, Account, Actor, Right, may_see_games
from arena.service.teams.membership import named_team
from arena.service.tournaments.formats import format_of
from arena.service.tournaments.own_faults import with_its_fault
from arena.service.tournaments.progress import open_tournament
from arena.service.tournaments.team_results import TeamResult
from arena.store.database import Store
from arena.store.models import BotRow, GameRow, TableParticipantRow, TableRow, TournamentRow, VersionRow

GAMES_REVIEWED = 60
_HABITS_SHOWN = 3


@dataclass(frozen=True)
class CostlyHabit:
    habit: str
    description: str
    loss: float
    """The chance of winning that it costs in an average game."""


@dataclass(frozen=True)
class Feedback:
    result: TeamResult
    games_reviewed: int = 0
    habits: list[CostlyHabit] = field(default_factory=list)
    games: list[GameSummary] | None = None
    """One page of them, or None while they are secret from the actor."""
    more: bool = False


def feedback(store: Store, actor: Actor, tournament_id: int, page: Page, team: str | None = None) -> Feedback:
    """Return the feedback for the team that gives the actor their mark. Staff can name any `team`."""
    with store.read() as session:
        row, access = open_tournament(session, actor, tournament_id, Right.RUN_CONTEST if team else Right.SEE_AS_MEMBER)
        team_id, result = _result(session, row, access, team)
        if result.status == "pending" or not access.may(Right.READ_BOT, team_id):
            return Feedback(result)
        found = Feedback(with_its_fault(session, row, team_id, result) if result.forfeits else result)
        own = select(TableRow).join(TableParticipantRow).join(VersionRow).join(BotRow).where(BotRow.owner_id == team_id)
        tables = session.scalars(
            own.where(TableRow.tournament_id == row.id, ~TableRow.void, TableParticipantRow.position == 0)
        ).all()
        games = select(GameRow).where(GameRow.table_id.in_([table.id for table in tables]))
        games = games.order_by(GameRow.deal, GameRow.table_id, GameRow.rotation)
        if tables and may_see_games(session, access, tables[0]):
            shown, more = paged(session, games, page)
            found = replace(found, games=game_summaries(session, shown), more=more)
        if not (tables and access.contest.review):
            return found
        first = sorted(session.scalars(games.limit(GAMES_REVIEWED)), key=lambda game: game.table_id)
        records, name = list(records_of(session, first)), tables[0].participants[0].name
    return _with_habits(found, records, name)


def _result(session: Session, row: TournamentRow, access: Access, team: str | None) -> tuple[int, TeamResult]:
    if row.audience == "staff" and not access.may(Right.RUN_CONTEST):
        raise ForbiddenError("its results have not been released to you")
    account_id = access.actor.id if isinstance(access.actor, Account) else 0
    results = format_of(row).team_results(session, None if team else account_id)
    team_id = named_team(session, access, team).id if team else results.team_of_account.get(account_id, 0)
    result = results.by_team.get(team_id) if team else results.of_account(account_id)
    if result is None or not format_of(row).gives_marks:
        raise NotFoundError("there is no such mark")
    return team_id, result


def _with_habits(found: Feedback, records: list[Record], name: str) -> Feedback:
    summary = Summary(limit=0)
    for index, record in enumerate(records):
        seat = record.names.index(name)
        summary.add(index, review_game(record, only_seat=seat), seat)
    habits = summary.as_json()["habits"][:_HABITS_SHOWN] if summary.games else []
    costly = [CostlyHabit(each["habit"], each["description"], round(each["loss"], 3)) for each in habits]
    return replace(found, games_reviewed=summary.games, habits=costly)
