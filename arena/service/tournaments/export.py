"""Downloading a tournament: its standings, and the games that count in it, ordered by table, deal and rotation."""

from array import array
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sqlalchemy import select

from arena.errors import ForbiddenError
from arena.game.records import Record
from arena.service.games.records import chunk_lines, named_line, redacted_line
from arena.service.permissions import Actor, Right
from arena.service.rankings.standings_csv import Unplaced, Unrated, standings_csv
from arena.service.spreadsheets import as_csv
from arena.service.tournaments.participants import participants_by_number
from arena.service.tournaments.progress import open_tournament
from arena.service.tournaments.reports import TournamentReport
from arena.store.database import Store
from arena.store.models import ChunkRow, MatchRow, TableRow

_TEAM_COLUMNS = "team", "status", "bot", "version", "games", "share", "low", "high"


def results_csv(report: TournamentReport, *, with_unplaced: bool) -> str:
    """Return a milestone's teams, or else the standings. The unplaced are added with their status and its reason."""
    if report.hidden and report.audience != "own":
        raise ForbiddenError("its results have not been released to you")
    if report.gives_marks:
        rows = ([*(getattr(team, key) for key in _TEAM_COLUMNS), str(team.reason or "")] for team in report.teams)
        return as_csv([*_TEAM_COLUMNS, "reason"], rows)
    unplaced = [
        Unplaced(bot.bot, bot.arena_name.rpartition("/")[0] or None, "disqualified", str(bot.disqualified))
        for bot in report.absentees
        if bot.disqualified
    ]
    unplaced += [Unplaced(None, team.team, team.status, str(team.reason)) for team in report.teams if not team.bot]
    rated = {standing.bot for standing in report.standings}
    unrated = [
        Unrated(bot.rank, bot.bot, bot.version, bot.arena_name.rpartition("/")[0] or None)
        for bot in report.participants
        if bot.rank and bot.bot not in rated
    ]
    return standings_csv(report.standings, report.pool.rules.players, unplaced if with_unplaced else None, unrated)


def export_games(store: Store, actor: Actor, tournament_id: int) -> Iterator[str]:
    """Return a file of records in pieces of whole lines. Of what bots wrote, it has only that of the actor's team.

    That goes for staff too, since they may well publish the file.
    """
    chunk_ids, names, own_keys = _stored_games(store, actor, tournament_id, Right.VISIT)
    return (
        "".join(f"{named_line(redacted_line(line, own_keys), names)}\n" for line in chunk_lines(data))
        for data in _read_chunks(store, chunk_ids)
    )


def full_records(store: Store, actor: Actor, tournament_id: int) -> Iterator[Record]:
    """Return the records with every bot's notes and the details of its faults."""
    chunk_ids, names, _ = _stored_games(store, actor, tournament_id, Right.RUN_CONTEST)
    lines = (line for data in _read_chunks(store, chunk_ids) for line in chunk_lines(data))
    return (Record.from_json(named_line(line, names)) for line in lines)


class _StoredGames(NamedTuple):
    chunk_ids: Sequence[int]
    names: dict[str, str]
    """The participants' names, by their keys."""
    own_keys: set[str]


def _stored_games(store: Store, actor: Actor, tournament_id: int, right: Right) -> _StoredGames:
    """This is no generator, so that an unknown tournament raises NotFoundError before a download has begun."""
    with store.read() as session:
        row, access = open_tournament(session, actor, tournament_id, right)
        if row.audience not in access.audiences and not row.rounds_released:
            raise ForbiddenError("its games have not been released to you")
        own = select(ChunkRow.id).join(MatchRow).join(TableRow).where(TableRow.tournament_id == row.id, ~TableRow.void)
        own = own.where(TableRow.audience.in_(access.audiences))
        # A slow reader keeps these for long, and an array takes a fraction of a list's memory.
        chunk_ids = array("q", session.scalars(own.order_by(TableRow.number, MatchRow.first_deal, ChunkRow.id)))
        playing = participants_by_number(session, row.id)
        known = [bot for bot in playing if bot.version.bot.kind != "secret"]
        own_keys = {bot.key for bot in known if bot.version.bot.owner_id == (access.team_id or 0)}
        return _StoredGames(chunk_ids, {bot.key: bot.name for bot in playing}, own_keys)


def _read_chunks(store: Store, chunk_ids: Sequence[int]) -> Iterator[bytes]:
    # Each chunk has a transaction of its own, so that none stays open while the reader is slow.
    for chunk_id in chunk_ids:
        with store.read() as session:
            data = session.get_one(ChunkRow, chunk_id).data
        yield data
