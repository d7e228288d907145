"""Rankings and tournaments."""

from typing import Any

from apiflask import APIBlueprint, FileSchema
from flask import Response

from arena.competition.pool import Pool
from arena.game.rules import Rules
from arena.operations import rankings, tournament_report
from arena.operations.start_tournament import start_for_organiser
from arena.referee.clock import parse_clock
from arena.store.results import tournament_records
from arena_dashboard.api import schemas
from arena_dashboard.context import PAGE_SIZE, found, requested_pool, store
from arena_dashboard.security import bearer, caller

blueprint = APIBlueprint("results_api", __name__, tag="Results")


@blueprint.get("/healthz")
@blueprint.output(schemas.Health)
def health() -> dict[str, str]:
    """Whether the dashboard can reach its database."""
    store().ping()
    return {"status": "ok"}


@blueprint.get("/api/v1/rankings")
@blueprint.input(schemas.PoolQuery, location="query", arg_name="_", validation=False)
@blueprint.output(schemas.Ranking)
def ranking(_: object) -> Any:
    """One pool's ranking, best first."""
    return rankings.ranking(store(), requested_pool())


@blueprint.get("/api/v1/pools")
@blueprint.output(schemas.Pools)
def pools() -> Any:
    """The pools that have a ranking."""
    return {"pools": rankings.all_rankings(store())}


@blueprint.get("/api/v1/tournaments")
@blueprint.input(schemas.PageQuery, location="query", arg_name="query")
@blueprint.output(schemas.Tournaments)
def tournaments(query: dict[str, Any]) -> Any:
    """Tournaments, newest first."""
    summaries, more = tournament_report.page_of_summaries(store(), query["page"], PAGE_SIZE)
    return {"tournaments": summaries, "more": more}


@blueprint.post("/api/v1/tournaments")
@blueprint.auth_required(bearer)
@blueprint.input(schemas.NewTournament, arg_name="wish")
@blueprint.output(schemas.TournamentSummary, 201)
def start_tournament(wish: dict[str, Any]) -> Any:
    """Start a round-robin. For organisers."""
    pool = Pool(Rules.of(wish["rules"], wish["players"], wish["options"]), parse_clock(wish["clock"]))
    return tournament_report.summary(store(), start_for_organiser(store(), caller(), pool, wish["bots"], wish["deals"]))


@blueprint.get("/api/v1/tournaments/<int:number>")
@blueprint.output(schemas.Tournament)
def tournament(number: int) -> Any:
    """A tournament's progress, standings and head-to-head results."""
    report = found(tournament_report.report(store(), number))
    meetings = [{"bot": a, "opponent": b, **met._asdict()} for (a, b), met in report.meetings.items()]
    return vars(report.summary) | {"bots": report.bots, "standings": report.standings, "head_to_head": meetings}


@blueprint.get("/api/v1/tournaments/<int:number>/games")
@blueprint.output(FileSchema(), content_type="application/jsonl")
def games(number: int) -> Response:
    """The games of a tournament's finished matches, one record a line."""
    found(tournament_report.summary(store(), number))
    lines = (record.public().to_json() + "\n" for record in tournament_records(store(), number))
    download = {"Content-Disposition": f"attachment; filename=tournament-{number}.jsonl"}
    return Response(lines, mimetype="application/jsonl", headers=download)
