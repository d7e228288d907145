"""Choosing the games of a tournament that are most worth a replay."""

from sqlalchemy import func, select

from arena.service.games.reports import GameSummary, game_summaries
from arena.service.permissions import Actor
from arena.service.tournaments.progress import open_tournament
from arena.store.database import Store
from arena.store.models import GameRow, ParticipantRow, TableParticipantRow, TableRow

_UNRANKED = 1_000_000


def highlights(store: Store, actor: Actor, tournament_id: int, count: int) -> list[GameSummary]:
    """Return one game of each of the tables with the best bots, or in a knockout of the last tables.

    If possible it has no fault, and the table's best bot has won it. Only tables that the actor may see count.
    """
    with store.read() as session:
        row, access = open_tournament(session, actor, tournament_id)
        seat, rank = TableParticipantRow, func.coalesce(ParticipantRow.rank, _UNRANKED)
        ranked = (ParticipantRow.tournament_id == row.id) & (ParticipantRow.key == seat.key)
        played = select(GameRow.deal).where(GameRow.table_id == TableRow.id).exists()
        tables = select(TableRow.id).join(seat).join(ParticipantRow, ranked).group_by(TableRow.id)
        tables = tables.where(
            TableRow.tournament_id == row.id, TableRow.audience.in_(access.audiences), ~TableRow.void, played
        )
        by_rank = not row.bracket
        games: list[GameRow] = []
        for table_id in session.scalars(
            tables.order_by(func.sum(rank) if by_rank else -TableRow.id, TableRow.id).limit(count)
        ).all():
            best = select(seat.position).join(ParticipantRow, ranked).where(seat.table_id == table_id).order_by(rank)
            # The ranks come from all rounds, so they must choose nothing while some are hidden.
            position = session.scalars(best.limit(1)).one() if row.audience in access.audiences else 0
            order = GameRow.forfeited, func.substr(GameRow.places, position + 1, 1), GameRow.deal, GameRow.rotation
            games += session.scalars(
                select(GameRow).where(GameRow.table_id == table_id).order_by(*order).limit(1)
            ).all()
        return game_summaries(session, games)
