"""Rankings and ladders."""

from typing import Any

from apiflask import APIBlueprint, FileSchema
from flask import Response, abort

from arena.service.contests.reports import in_its_game, require_staff
from arena.service.ladders.requests import LadderChange
from arena.service.ladders.switching import switch_ladder
from arena.service.rankings import reports as rankings
from arena.service.rankings.history import rating_history
from arena.service.rankings.standings_csv import standings_csv
from arena_dashboard.api import answers
from arena_dashboard.api.queries import HeadToHeadQuery, HistoryQuery, PoolQuery
from arena_dashboard.context import HISTORY_A_PAGE, contest, requested_page, requested_pool, store
from arena_dashboard.security import api_account, api_actor, bearer
from arena_dashboard.transfers import csv_download

blueprint = APIBlueprint("rankings_api", __name__, tag="Rankings")


@blueprint.get("/healthz")
@blueprint.output(answers.Health)
def health() -> dict[str, str]:
    """Whether the dashboard can reach its database, and that has room to store anything."""
    store().ping()
    if store().disk_is_full():
        abort(503, "the database's disk is full")
    return {"status": "ok"}


@blueprint.get("/api/v1/pools")
@blueprint.output(answers.Pools)
def pools() -> Any:
    """The pools that have a ranking."""
    return {"pools": rankings.all_rankings(store(), api_actor(), best=0, contest=contest())}


@blueprint.get("/api/v1/rankings")
@blueprint.input(PoolQuery, location="query", arg_name="_")
@blueprint.output(answers.Ranking)
def ranking(_: object) -> Any:
    """One pool's ranking, best first."""
    return rankings.ranking(store(), api_actor(), requested_pool(), contest=contest())


@blueprint.get("/api/v1/rankings.csv")
@blueprint.input(PoolQuery, location="query", arg_name="_")
@blueprint.output(FileSchema(), content_type="text/csv")
def ranking_csv(_: object) -> Response:
    """One pool's ranking, for a spreadsheet."""
    pool = requested_pool()
    standings = rankings.ranking(store(), api_actor(), pool, contest=contest()).standings
    return csv_download(standings_csv(standings, pool.rules.players), f"{pool.rules.name}-{pool.rules.players}")


@blueprint.get("/api/v1/rankings/head-to-head")
@blueprint.input(HeadToHeadQuery, location="query", arg_name="query")
@blueprint.output(answers.HeadToHead)
def head_to_head(query: HeadToHeadQuery) -> Any:
    """Results between the bots of one pool's ranking."""
    meetings = rankings.head_to_head(store(), api_actor(), requested_pool(), query.bot, contest())
    return {"head_to_head": answers.meeting_rows(meetings)}


@blueprint.get("/api/v1/rankings/history")
@blueprint.input(HistoryQuery, location="query", arg_name="query")
@blueprint.output(answers.History)
def history(query: HistoryQuery) -> Any:
    """A bot's ratings in one pool over time and across versions, newest first."""
    points, more = rating_history(
        store(), api_actor(), requested_pool(), query.bot, requested_page(HISTORY_A_PAGE), contest()
    )
    return {"history": points, "more": more}


@blueprint.put("/api/v1/ladders")
@blueprint.auth_required(bearer)
@blueprint.input(LadderChange, arg_name="body")
@blueprint.output(answers.Ladder)
def set_ladder(body: LadderChange) -> Any:
    """Switch a pool's ladder on or off, or change its target. For staff."""
    require_staff(store(), api_account(), contest())  # A refusal comes before any complaint about the pool.
    pool = in_its_game(store(), contest(), body).chosen_pool()
    return switch_ladder(store(), api_account(), pool, body.target, contest())
