"""Rankings."""

from apiflask import APIBlueprint
from flask import render_template

from arena.operations import rankings, tournament_report
from arena_dashboard.context import requested_pool, store

blueprint = APIBlueprint("rankings", __name__, enable_openapi=False)

_RECENT_TOURNAMENTS = 5


@blueprint.get("/")
def home() -> str:
    recent, _ = tournament_report.page_of_summaries(store(), 1, _RECENT_TOURNAMENTS)
    return render_template("home.html", rankings=rankings.all_rankings(store()), summaries=recent)


@blueprint.get("/rankings")
def ranking() -> str:
    pool = requested_pool()
    found, meetings = rankings.ranking(store(), pool), rankings.head_to_head(store(), pool)
    best = [standing.bot for standing in found.standings[: rankings.CROSS_TABLE_BOTS]]
    return render_template("ranking.html", ranking=found, best=best, meetings=meetings)
