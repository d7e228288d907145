"""Tournaments and challenges."""

from typing import Any

from apiflask import APIBlueprint, FileSchema
from flask import Response

from arena.bots import QUICK
from arena.competition.terms import Terms
from arena.competition.timetable import Timetable
from arena.service.paging import Page
from arena.service.permissions import VISITOR, Right, require
from arena.service.tournaments import control as tournament_control
from arena.service.tournaments import disqualification, reports
from arena.service.tournaments.announce import TournamentRequest, announce, preview
from arena.service.tournaments.challenge import challenge
from arena.service.tournaments.export import export_games
from arena_dashboard.api.schemas import tournaments as schemas
from arena_dashboard.api.schemas.common import PageQuery, chosen_pool, chosen_rules
from arena_dashboard.api.schemas.rankings import meeting_rows
from arena_dashboard.context import PAGE_SIZE, rate_limits, store
from arena_dashboard.security import api_account, bearer
from arena_dashboard.transfers import csv_download, streamed_download

blueprint = APIBlueprint("tournaments_api", __name__, tag="Tournaments", url_prefix="/api/v1")


@blueprint.get("/tournaments")
@blueprint.input(PageQuery, location="query", arg_name="query")
@blueprint.output(schemas.Tournaments)
def tournaments(query: dict[str, Any]) -> Any:
    """Tournaments, newest first."""
    summaries, more = reports.page_of_tournaments(store(), VISITOR, Page(query["page"], PAGE_SIZE))
    return {"tournaments": summaries, "more": more}


@blueprint.post("/tournaments")
@blueprint.auth_required(bearer)
@blueprint.input(schemas.NewTournament, arg_name="keys")
@blueprint.output(schemas.Tournament, 201)
def create(keys: dict[str, Any]) -> Any:
    """Start or schedule a tournament. For organisers."""
    return _report(announce(store(), api_account(), _request(keys)))


@blueprint.post("/tournaments/preview")
@blueprint.auth_required(bearer)
@blueprint.input(schemas.NewTournament, arg_name="keys")
@blueprint.output(schemas.Preview)
def preview_tournament(keys: dict[str, Any]) -> Any:
    """A tournament's size and time, without storing it. For organisers."""
    return preview(store(), api_account(), _request(keys))


@blueprint.get("/tournaments/<int:number>")
@blueprint.output(schemas.Tournament)
def tournament(number: int) -> Any:
    """A tournament's or a challenge's terms, progress, standings and head-to-head results."""
    return _report(number)


@blueprint.get("/tournaments/<int:number>/standings.csv")
@blueprint.output(FileSchema(), content_type="text/csv")
def standings(number: int) -> Response:
    """A tournament's standings, for a spreadsheet."""
    report = reports.report(store(), VISITOR, number)
    return csv_download(
        report.standings, report.pool, f"tournament-{number}{'-provisional' if report.provisional else ''}"
    )


@blueprint.get("/tournaments/<int:number>/records")
@blueprint.output(FileSchema(), content_type="application/jsonl")
def games(number: int) -> Response:
    """The games behind a tournament's standings, one record a line."""
    return streamed_download(export_games(store(), VISITOR, number), "application/jsonl", f"tournament-{number}.jsonl")


@blueprint.post(f"/tournaments/<int:number>/<any({','.join(tournament_control.ACTIONS)}):action>")
@blueprint.auth_required(bearer)
@blueprint.output(schemas.Tournament)
def control(number: int, action: tournament_control.Action) -> Any:
    """The action is pause, resume, retry, finish or cancel. For organisers; a challenger may cancel."""
    tournament_control.control(store(), api_account(), number, action)
    return _report(number)


@blueprint.post("/tournaments/<int:number>/disqualify")
@blueprint.auth_required(bearer)
@blueprint.input(schemas.Disqualification, arg_name="keys")
@blueprint.output(schemas.Tournament)
def disqualify(number: int, keys: dict[str, str]) -> Any:
    """Take a bot and all its tables out of a tournament, for good. For organisers."""
    disqualification.disqualify(store(), api_account(), number, keys["bot"], keys["reason"])
    return _report(number)


@blueprint.get("/tournaments/<int:number>/disqualify")
@blueprint.auth_required(bearer)
@blueprint.input(schemas.DisqualificationQuery, location="query", arg_name="query")
@blueprint.output(schemas.Consequences)
def preview_disqualification(number: int, query: dict[str, str]) -> Any:
    """How many games a disqualification would strike out. For organisers."""
    return disqualification.preview_disqualification(store(), api_account(), number, query["bot"])


@blueprint.post("/challenges")
@blueprint.auth_required(bearer)
@blueprint.input(schemas.NewChallenge, arg_name="keys")
@blueprint.output(schemas.Tournament, 201)
def new_challenge(keys: dict[str, Any]) -> Any:
    """Play an unrated match against any bot. Follow it by its id, as a tournament."""
    rate_limits().challenge(api_account())
    return _report(challenge(store(), api_account(), keys["bot"], keys["opponent"], chosen_rules(keys), keys["deals"]))


@blueprint.get("/bots/<owner>/<name>/challenges")
@blueprint.input(PageQuery, location="query", arg_name="query")
@blueprint.output(schemas.Tournaments)
def challenges(owner: str, name: str, query: dict[str, int]) -> Any:
    """The challenges that a bot has made or got, newest first."""
    summaries, more = reports.page_of_challenges(store(), VISITOR, f"{owner}/{name}", Page(query["page"], PAGE_SIZE))
    return {"tournaments": summaries, "more": more}


def _request(keys: dict[str, Any]) -> TournamentRequest:
    require(api_account(), Right.ORGANISE)  # A refusal comes before any complaint about the terms.
    terms = Terms(
        name=keys["name"].strip(),
        open=keys["bots"] is None if keys["open"] is None else keys["open"],
        timetable=Timetable(keys["at"], keys["cron"], keys["timezone"]),
        **{key: keys[key] for key in ("deals", "bots_per_account", "remote", "wait_minutes", "forfeit_limit")},
        settle=keys["settle"] or 0,
        max_games=keys["max_games"],
    )
    return TournamentRequest(
        chosen_pool(keys), terms, QUICK if keys["bots"] is None else keys["bots"], keys["challengers"]
    )


def _report(number: int) -> dict[str, object]:
    report = reports.report(store(), VISITOR, number)
    derived = {
        key: getattr(report, key)
        for key in ("finished", "provisional", "bots", "winner", "too_close_to_call", "settled")
    }
    return vars(report) | derived | {"head_to_head": meeting_rows(report.meetings)}
