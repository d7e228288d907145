"""Reading stored matches and games."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy.orm import Session

from arena.competition.pool import Pool
from arena.errors import NotFoundError
from arena.game.frames import Frame, open_frames
from arena.game.records import Record
from arena.game.replay import as_told_to
from arena.service.accounts.logins import Account
from arena.service.games import matches, tables
from arena.service.games import records as games
from arena.service.paging import Page
from arena.service.submissions.ownership import may_manage
from arena.service.tournaments.control import stored_tournament
from arena.store.database import Store
from arena.store.models import EntrantRow, GameRow, MatchKind, MatchRow, MatchState, TableRow


@dataclass(frozen=True)
class Seated:
    bot: str
    arena_name: str
    version: int

    @classmethod
    def of(cls, entrant: EntrantRow) -> "Seated":
        return cls(entrant.name, entrant.version.bot.name, entrant.version.number)


@dataclass(frozen=True)
class Placed(Seated):
    place: int
    forfeited: bool


@dataclass(frozen=True)
class GameLine:
    table: int
    deal: int
    rotation: int
    bots: list[Placed]
    """The winner comes first."""
    counts: bool


@dataclass(frozen=True)
class MatchLine:
    id: int
    kind: MatchKind
    tournament: int | None
    pool: Pool
    state: MatchState
    bots: list[Seated]
    games: int
    at: float | None
    counts: bool
    """False once a bot of its table is disqualified."""


@dataclass(frozen=True)
class Replay:
    pool: Pool
    tournament: int | None
    bots: list[Placed]
    """By seat."""
    record: Record
    frames: list[Frame]


def replay_of(store: Store, reader: Account | None, table_id: int, deal: int, rotation: int) -> Replay:
    """With the notes and the details of faults of the reader's own bots."""
    with store.read() as session:
        game = games.find(session, table_id, deal, rotation)
        if game is None:
            raise NotFoundError("there is no such game")
        (record,), table = games.records(session, [game]), session.get_one(TableRow, table_id)
        placed = {bot.bot: bot for bot in game_lines(session, [game])[0].bots}
        own = [record.names.index(e.name) for e in table.entrants if may_manage(reader, e.version.bot)]
        record, pool = as_told_to(record, own), table.pool.pool
    bots = [placed[name] for name in record.names]
    return Replay(pool, table.tournament_id, bots, record, list(open_frames(record, record.names)))


def recent_games(store: Store, count: int) -> list[GameLine]:
    """One from each of the latest matches."""
    with store.read() as session:
        firsts = (games.find(session, m.table_id, m.first_deal, 0) for m in matches.latest(session, count))
        return game_lines(session, list(filter(None, firsts)))


def page_of_matches(store: Store, tournament_id: int, page: Page) -> tuple[list[MatchLine], bool]:
    with store.read() as session:
        rows, more = page.cut(
            matches.of_tournament(session, stored_tournament(session, tournament_id).id, *page.window)
        )
        return match_lines(session, rows), more


def match_report(store: Store, match_id: int, page: Page) -> tuple[MatchLine, list[GameLine], bool]:
    with store.read() as session:
        match = matches.find(session, match_id)
        if match is None or match.kind == "validation":
            raise NotFoundError("there is no such match")
        deals = range(match.first_deal, match.first_deal + match.deals)
        found, more = page.cut(games.of_deals(session, match.table_id, deals, *page.window))
        return match_lines(session, [match])[0], game_lines(session, found), more


def match_lines(session: Session, rows: Sequence[MatchRow]) -> list[MatchLine]:
    seated = tables.with_entrants(session, [row.table_id for row in rows])
    lines = []
    for row in rows:
        table = seated[row.table_id]
        about = row.id, row.kind, row.tournament_id, table.pool.pool, row.state
        games_in_all = row.deals * table.pool.players
        lines.append(
            MatchLine(*about, list(map(Seated.of, table.entrants)), games_in_all, row.worked_at, not table.void)
        )
    return lines


def game_lines(session: Session, rows: Sequence[GameRow]) -> list[GameLine]:
    seated = tables.with_entrants(session, [row.table_id for row in rows])

    def placed(game: GameRow) -> list[Placed]:
        bots = [
            Placed(
                **vars(Seated.of(e)),
                place=int(game.places[e.position]),
                forfeited=bool(game.forfeited >> e.position & 1),
            )
            for e in seated[game.table_id].entrants
        ]
        return sorted(bots, key=lambda bot: bot.place)

    return [GameLine(row.table_id, row.deal, row.rotation, placed(row), not seated[row.table_id].void) for row in rows]
