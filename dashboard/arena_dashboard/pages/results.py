"""Rankings and tournaments."""

from apiflask import APIBlueprint
from flask import render_template

from arena.operations import rankings, tournament_report
from arena_dashboard.context import PAGE_SIZE, found, requested_page, requested_pool, store

blueprint = APIBlueprint("results", __name__, enable_openapi=False)

_RECENT_TOURNAMENTS = 5


@blueprint.get("/")
def home() -> str:
    recent, _ = tournament_report.page_of_summaries(store(), 1, _RECENT_TOURNAMENTS)
    return render_template("home.html", rankings=rankings.all_rankings(store()), summaries=recent)


@blueprint.get("/rankings")
def ranking() -> str:
    return render_template("ranking.html", ranking=rankings.ranking(store(), requested_pool()))


@blueprint.get("/tournaments")
def tournaments() -> str:
    page = requested_page()
    summaries, more = tournament_report.page_of_summaries(store(), page, PAGE_SIZE)
    return render_template("tournaments.html", summaries=summaries, page=page, more=more)


@blueprint.get("/tournaments/<int:number>")
def tournament(number: int) -> str:
    return render_template("tournament.html", report=found(tournament_report.report(store(), number)))
