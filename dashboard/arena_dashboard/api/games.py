"""Matches, games, and what they say about a bot."""

from typing import Any

from apiflask import APIBlueprint

from arena.errors import NotFoundError
from arena.service.games import reports
from arena.service.games.bot_games import page_of_games, where_it_played
from arena.service.rankings.profile import bot_profile
from arena.service.tournaments.reports import page_of_matches
from arena_dashboard.api import answers
from arena_dashboard.api.queries import BotGamesQuery, PageQuery, ProfileQuery
from arena_dashboard.context import PAGE_SIZE, contest, requested_page, requested_pool, store
from arena_dashboard.security import api_actor

blueprint = APIBlueprint("games_api", __name__, tag="Games", url_prefix="/api/v1")


@blueprint.get("/rankings/profile")
@blueprint.input(ProfileQuery, location="query", arg_name="query")
@blueprint.output(answers.Profile)
def profile(query: ProfileQuery) -> Any:
    """A bot's standing, style and record against each opponent, in one pool."""
    found = bot_profile(store(), api_actor(), query.bot, requested_pool(), query.version, requested_page(), contest())
    if found is None:
        raise NotFoundError("that bot, or that version of it, has no rating in this pool")
    return found


@blueprint.get("/games")
@blueprint.input(BotGamesQuery, location="query", arg_name="query")
@blueprint.output(answers.Games)
def games(query: BotGamesQuery) -> Any:
    """A bot's games in one pool, challenges included, from its newest table back."""
    name, pool, version = query.bot, requested_pool(), query.version
    if rated := bot_profile(store(), api_actor(), name, pool, version, requested_page(), contest()):
        version = rated.standing.version
    elif unrated := where_it_played(store(), api_actor(), name, pool, version, contest()):
        version = unrated.version
    else:
        raise NotFoundError("that bot, or that version of it, has no games in this pool")
    wanted = query.opponent, query.result, requested_page()
    lines, more = page_of_games(store(), api_actor(), name, version, pool, *wanted, contest())
    return {"games": lines, "more": more}


@blueprint.get("/games/recent")
@blueprint.output(answers.Games)
def recent() -> Any:
    """One game from each of the latest matches."""
    return {"games": reports.recent_games(store(), api_actor(), PAGE_SIZE, contest()), "more": False}


@blueprint.get("/games/<int:table>/<int:deal>/<int:rotation>")
@blueprint.output(answers.Replay)
def replay(table: int, deal: int, rotation: int) -> Any:
    """A game's record, and the table at each move."""
    return answers.replay_answer(reports.replay_of(store(), api_actor(), table, deal, rotation))


@blueprint.get("/tournaments/<int:number>/matches")
@blueprint.input(PageQuery, location="query", arg_name="_")
@blueprint.output(answers.Matches)
def matches(number: int, _: object) -> Any:
    """A tournament's matches, newest first."""
    lines, more = page_of_matches(store(), api_actor(), number, requested_page())
    return {"matches": lines, "more": more}


@blueprint.get("/matches/<int:number>")
@blueprint.input(PageQuery, location="query", arg_name="_")
@blueprint.output(answers.MatchGames)
def match(number: int, _: object) -> Any:
    """A match, and a page of its games."""
    line, lines, more = reports.match_report(store(), api_actor(), number, requested_page())
    return {"match": line, "games": lines, "more": more}
