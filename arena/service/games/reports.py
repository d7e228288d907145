"""Reading stored matches and games, and the replay of one game."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import false, or_, select
from sqlalchemy.orm import Session

from arena.competition.pool import DEFAULT_CONTEST, Pool
from arena.competition.terms import SECRET_NAME
from arena.errors import NotFoundError
from arena.game.frames import Frame, open_frames
from arena.game.records import Record
from arena.game.replay import redacted_for
from arena.service.games import matches, tables
from arena.service.games.records import records_of
from arena.service.paging import Page, paged
from arena.service.permissions import Access, Actor, Right, access_by_id, access_to, may_see_games
from arena.store.database import Store
from arena.store.models import (
    LARGEST_ID,
    BotRow,
    GameRow,
    JobKind,
    JobRow,
    JobState,
    MatchRow,
    ParticipantRow,
    TableParticipantRow,
    TableRow,
)


@dataclass(frozen=True)
class Participant:
    """A version of a bot, under the name that it has at a table or in a tournament."""

    bot: str
    arena_name: str
    """The bot's own name. `bot` may differ from it, for instance by a #2."""
    version: int

    @staticmethod
    def of(row: TableParticipantRow | ParticipantRow) -> "Participant":
        bot = row.version.bot
        arena_name = SECRET_NAME if bot.kind == "secret" else bot.name
        return Participant(bot=row.name, arena_name=arena_name, version=row.version.number)


@dataclass(frozen=True)
class GameParticipant(Participant):
    """A participant with its result in one game."""

    place: int
    forfeited: bool


@dataclass(frozen=True)
class GameSummary:
    table: int
    deal: int
    rotation: int
    bots: list[GameParticipant]
    """The winner comes first."""
    counts: bool
    """This is False once a bot of its table is disqualified."""


@dataclass(frozen=True)
class MatchSummary:
    id: int
    contest: str
    kind: JobKind
    tournament: int | None
    pool: Pool
    state: JobState
    bots: list[Participant]
    games: int
    at: float | None
    """When it was last played."""
    counts: bool
    """This is False once a bot of its table is disqualified."""


@dataclass(frozen=True)
class Replay:
    contest: str
    pool: Pool
    tournament: int | None
    bots: list[GameParticipant]
    """The participants by seat."""
    record: Record
    frames: list[Frame]


def replay_of(store: Store, actor: Actor, table_id: int, deal: int, rotation: int) -> Replay:
    """Return one game. It has the notes and the details of faults only of the bots that the actor may read."""
    with store.read() as session:
        game, access = visible_game(session, actor, table_id, deal, rotation)
        (record,), table = records_of(session, [game]), session.get_one(TableRow, table_id)
        by_name = {bot.bot: bot for bot in game_summaries(session, [game])[0].bots}
        managed = [row.name for row in table.participants if _may_read(access, row.version.bot)]
        record, pool = redacted_for(record, [record.names.index(name) for name in managed]), table.pool.pool
        contest = access.contest.slug
    return Replay(
        contest=contest,
        pool=pool,
        tournament=table.tournament_id,
        bots=[by_name[name] for name in record.names],
        record=record,
        frames=list(open_frames(record, record.names)),
    )


def visible_game(session: Session, actor: Actor, table_id: int, deal: int, rotation: int) -> tuple[GameRow, Access]:
    """Return a game, and the actor's access to its contest. One that is hidden gets the same answer as no game."""
    game = session.get(GameRow, (table_id, deal, rotation)) if max(table_id, deal, rotation) <= LARGEST_ID else None
    access = _access_to_table(session, actor, table_id) if game else None
    if game is None or access is None:
        raise NotFoundError("there is no such game")
    return game, access


def game_summary(store: Store, actor: Actor, table_id: int, deal: int, rotation: int, contest: str) -> GameSummary:
    with store.read() as session:
        game, access = visible_game(session, actor, table_id, deal, rotation)
        if access.contest.slug != contest:
            raise NotFoundError("there is no such game")
        return game_summaries(session, [game])[0]


def recent_games(store: Store, actor: Actor, count: int, contest: str = DEFAULT_CONTEST) -> list[GameSummary]:
    """Return the first game of each of the released matches that were stored last."""
    # This asks for sums and not for the state "done", or SQLite would use the index of states and sort every match.
    stored = matches.with_jobs().where(JobRow.worked_at.is_not(None), MatchRow.sums.is_not(None))
    with store.read() as session:
        released = tables.released_in(access_to(session, actor, contest).contest.id)
        stored = stored.where(select(TableRow.id).where(TableRow.id == MatchRow.table_id, released).exists())
        latest = session.scalars(stored.order_by(JobRow.worked_at.desc()).limit(count)).all()
        keys = [(match.table_id, match.first_deal) for match in latest]
        wanted = or_(false(), *((GameRow.table_id == table_id) & (GameRow.deal == deal) for table_id, deal in keys))
        firsts = session.scalars(select(GameRow).where(wanted, GameRow.rotation == 0))
        return game_summaries(session, sorted(firsts, key=lambda game: keys.index((game.table_id, game.deal))))


def match_report(store: Store, actor: Actor, match_id: int, page: Page) -> tuple[MatchSummary, list[GameSummary], bool]:
    """Return a match, one page of its games, and whether another page follows."""
    with store.read() as session:
        match = session.get(MatchRow, match_id) if match_id <= LARGEST_ID else None
        if match is None or _access_to_table(session, actor, match.table_id) is None:
            raise NotFoundError("there is no such match")
        deals = match.deal_numbers
        own = select(GameRow).where(GameRow.table_id == match.table_id, GameRow.deal.between(deals[0], deals[-1]))
        games, more = paged(session, own.order_by(GameRow.deal, GameRow.rotation), page)
        return match_summaries(session, [match])[0], game_summaries(session, games), more


def match_summaries(session: Session, rows: Sequence[MatchRow]) -> list[MatchSummary]:
    tables_by_id = tables.with_participants(session, [row.table_id for row in rows])
    return [_match_summary(row, tables_by_id[row.table_id]) for row in rows]


def game_summaries(session: Session, rows: Sequence[GameRow]) -> list[GameSummary]:
    tables_by_id = tables.with_participants(session, [row.table_id for row in rows])
    return [_game_summary(row, tables_by_id[row.table_id]) for row in rows]


def _access_to_table(session: Session, actor: Actor, table_id: int) -> Access | None:
    """Return the actor's access to the table's contest, or None if they may not see the table's games."""
    table = session.get_one(TableRow, table_id)
    access = access_by_id(session, actor, table.pool.contest_id)
    return access if access and may_see_games(session, access, table) else None


def _may_read(access: Access, bot: BotRow) -> bool:
    return access.may(Right.READ_BOT, None if bot.kind == "secret" else bot.owner_id)


def _match_summary(match: MatchRow, table: TableRow) -> MatchSummary:
    return MatchSummary(
        id=match.id,
        contest=table.pool.contest.slug,
        kind=table.kind,
        tournament=match.tournament_id,
        pool=table.pool.pool,
        state=match.job.state,
        bots=[Participant.of(row) for row in table.participants],
        games=match.deals * table.pool.players,
        at=match.job.worked_at,
        counts=not table.void,
    )


def _game_summary(game: GameRow, table: TableRow) -> GameSummary:
    bots = [
        GameParticipant(
            **vars(Participant.of(row)),
            place=int(game.places[row.position]),
            forfeited=bool(game.forfeited >> row.position & 1),
        )
        for row in table.participants
    ]
    bots.sort(key=lambda bot: bot.place)
    return GameSummary(table=table.id, deal=game.deal, rotation=game.rotation, bots=bots, counts=not table.void)
