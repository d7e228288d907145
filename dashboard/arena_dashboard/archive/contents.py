"""Choosing what an archive holds: the released tournaments, and the games to replay."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import Field, TypeAdapter

from arena.errors import InputError, NotFoundError
from arena.service.games.reports import GameSummary, game_summary
from arena.service.paging import Page
from arena.service.permissions import Visitor
from arena.service.tournaments.highlights import highlights
from arena.service.tournaments.reports import TournamentSummary, page_of_tournaments
from arena.store.database import Store
from arena.text import quote

MAX_REPLAYS = 250
_Number = Annotated[int, Field(ge=0, lt=2**31)]
_GAME = TypeAdapter(tuple[_Number, _Number, _Number])


@dataclass(frozen=True)
class Contents:
    contest: str
    tournaments: list[TournamentSummary]
    games: dict[int, list[GameSummary]]
    """The replays of each tournament, by its id."""
    chosen: list[GameSummary]
    """The replays that were asked for by name."""
    made_at: float = field(default_factory=time.time)

    @property
    def replays(self) -> set[tuple[int, int, int]]:
        games = [*self.chosen, *(game for own in self.games.values() for game in own)]
        return {(game.table, game.deal, game.rotation) for game in games}


def choose_contents(store: Store, reader: Visitor, contest: str, replays_each: int, named: Sequence[str]) -> Contents:
    """Return what this reader can see. `named` are games, as TABLE/DEAL/ROTATION or as their replays' addresses."""
    tournaments: list[TournamentSummary] = []
    games = {}
    for number in count(1):
        summaries, more = page_of_tournaments(store, reader, Page(number, 100), contest)
        for summary in summaries:
            # A knockout of which some rounds are released counts no games, but has some to show.
            if found := highlights(store, reader, summary.id, max(replays_each, 1)):
                tournaments.append(summary)
                games[summary.id] = found[:replays_each]
        if not more:
            break
    contents = Contents(contest, tournaments, games, [_named_game(store, reader, contest, text) for text in named])
    if len(contents.replays) > MAX_REPLAYS:
        raise InputError(
            f"that makes {len(contents.replays):,} replays, and the limit is {MAX_REPLAYS}: lower --replays"
        )
    return contents


def _named_game(store: Store, reader: Visitor, contest: str, text: str) -> GameSummary:
    try:
        numbers = urlsplit(text.strip()).path.rpartition("/games/")[2].removesuffix("/").split("/")
        table, deal, rotation = _GAME.validate_python(numbers)
    except ValueError:
        raise InputError(
            f"{quote(text)} names no game: give its replay's address, or TABLE/DEAL/ROTATION such as 12/0/1"
        ) from None
    try:
        return game_summary(store, reader, table, deal, rotation, contest)
    except NotFoundError:
        raise InputError(f"the contest {contest} has no game {table}/{deal}/{rotation} that is released") from None
