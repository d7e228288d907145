"""A final's rounds as they are shown: a knockout's bracket, and the presenter's way through any final."""

from dataclasses import dataclass
from itertools import count

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from arena.competition.knockout import Decider, round_count, round_title, with_the_final_corrected
from arena.errors import ForbiddenError, InputError, NotFoundError
from arena.messages import Message
from arena.service.games import tables
from arena.service.permissions import Actor
from arena.service.tournaments.formats.knockout import showings
from arena.service.tournaments.participants import participants_by_number
from arena.service.tournaments.progress import open_tournament
from arena.store.database import Store
from arena.store.models import GameRow, TableRow, TournamentRow


@dataclass(frozen=True)
class Side:
    bot: str
    seed: int
    """Its place among the finalists before the final, from 1."""
    wins: float | None
    won: bool


@dataclass(frozen=True)
class ShownPairing:
    bots: list[Side]
    """A bye has only one."""
    table: int | None
    """The id of its table, if it is played."""
    decided_by: Decider | None


@dataclass(frozen=True)
class Round:
    title: str
    pairings: list[ShownPairing]


def bracket_of(session: Session, row: TournamentRow) -> list[Round]:
    """Return a knockout's rounds so far. Other formats have none."""
    if not row.bracket:
        return []
    by_seed = participants_by_number(session, row.id)
    names = [bot.name for bot in by_seed]
    bracket = with_the_final_corrected(row.bracket, [bot.number for bot in by_seed if bot.disqualified])
    ids = dict(session.execute(select(TableRow.number, TableRow.id).where(TableRow.tournament_id == row.id)).all())
    return [
        Round(
            round_title(number, round_count(len(names))),
            [
                ShownPairing(
                    bots=[
                        Side(
                            names[seed], seed + 1, pairing.wins[side] if pairing.wins else None, seed == pairing.winner
                        )
                        for side, seed in enumerate(pairing.seeds)
                    ],
                    table=None if pairing.table is None else ids[pairing.table],
                    decided_by=pairing.decided_by,
                )
                for pairing in pairings
            ],
        )
        for number, pairings in enumerate(bracket, 1)
    ]


def rounds_to_present(store: Store, actor: Actor, tournament_id: int) -> list[Round]:
    """Return all the rounds of a finished final, for someone who may see its results."""
    with store.read() as session:
        row, access = open_tournament(session, actor, tournament_id)
        if row.audience not in access.audiences:
            raise ForbiddenError("its results have not been released to you")
        if row.terms.final_of is None or row.state != "finished":
            raise InputError("only a final that has finished can be presented")
        return bracket_of(session, row) or _round_robin_in_rounds(session, row)


def game_to_present(
    store: Store, actor: Actor, tournament_id: int, table_id: int, position: int
) -> tuple[int, int] | None:
    """Return the deal and the rotation of a game of the table: if possible, one that the bot at this position won."""
    with store.read() as session:
        row, access = open_tournament(session, actor, tournament_id)
        table = session.get(TableRow, table_id)
        if table is None or table.tournament_id != row.id or table.audience not in access.audiences:
            raise NotFoundError("there is no such table")
        won_first = func.substr(GameRow.places, position + 1, 1), GameRow.forfeited, GameRow.deal, GameRow.rotation
        game = session.scalar(select(GameRow).where(GameRow.table_id == table.id).order_by(*won_first).limit(1))
        return (game.deal, game.rotation) if game else None


def _round_robin_in_rounds(session: Session, row: TournamentRow) -> list[Round]:
    """Put the tables into rounds in which no bot plays twice. The best seeds meet last."""
    ids = session.scalars(tables.of_tournament(row.id)).all()
    played = sorted(tables.with_participants(session, ids).values(), key=lambda table: table.number)
    seeds = {bot.name: bot.number + 1 for bot in participants_by_number(session, row.id)}
    shown = showings(session, row, [table.number for table in played])
    rounds: dict[int, list[ShownPairing]] = {}
    busy: set[tuple[int, str]] = set()
    for table in (table for table in played if table.number in shown):
        wins = {seat.name: showing.wins for seat, showing in zip(table.participants, shown[table.number], strict=True)}
        number = next(number for number in count() if busy.isdisjoint((number, name) for name in wins))
        busy.update((number, name) for name in wins)
        sides = [Side(name, seeds[name], own, own == max(wins.values())) for name, own in wins.items()]
        rounds.setdefault(number, []).append(ShownPairing(sides, table.id, "wins"))
    last_first = enumerate(reversed(rounds.values()), 1)
    return [Round(Message("Round {number}", number=number), pairings[::-1]) for number, pairings in last_first]
