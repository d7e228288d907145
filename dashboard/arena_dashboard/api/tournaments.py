"""Tournaments and challenges."""

from typing import Any

from apiflask import APIBlueprint, FileSchema
from flask import Response

from arena.service.contests.reports import require_staff
from arena.service.marks.sources import check_sources
from arena.service.paging import Page
from arena.service.tournaments import control as tournament_control
from arena.service.tournaments import disqualification, editing, reports
from arena.service.tournaments.announce import TournamentRequest, announce, preview
from arena.service.tournaments.challenge import challenge
from arena.service.tournaments.choices import request_from
from arena.service.tournaments.export import export_games, results_csv
from arena.service.tournaments.milestones.extensions import extend
from arena.service.tournaments.release import release
from arena_dashboard.api.schemas import tournaments as schemas
from arena_dashboard.api.schemas.common import PageQuery, chosen_rules
from arena_dashboard.api.schemas.rankings import meeting_rows
from arena_dashboard.context import PAGE_SIZE, contest, store
from arena_dashboard.rate_limits import CHALLENGES, DOWNLOADS, limited
from arena_dashboard.security import api_account, api_actor, bearer
from arena_dashboard.transfers import csv_download, sources_download, streamed_download

blueprint = APIBlueprint("tournaments_api", __name__, tag="Tournaments", url_prefix="/api/v1")


@blueprint.get("/tournaments")
@blueprint.input(PageQuery, location="query", arg_name="query")
@blueprint.output(schemas.Tournaments)
def tournaments(query: dict[str, Any]) -> Any:
    """Tournaments, newest first."""
    summaries, more = reports.page_of_tournaments(store(), api_actor(), Page(query["page"], PAGE_SIZE), contest())
    return {"tournaments": summaries, "more": more}


@blueprint.post("/tournaments")
@blueprint.auth_required(bearer)
@blueprint.input(schemas.NewTournament, arg_name="keys")
@blueprint.output(schemas.Tournament, 201)
def create(keys: dict[str, Any]) -> Any:
    """Start or schedule a tournament. For staff."""
    return _report(announce(store(), api_account(), _request(keys)))


@blueprint.post("/tournaments/preview")
@blueprint.auth_required(bearer)
@blueprint.input(schemas.NewTournament, arg_name="keys")
@blueprint.output(schemas.Preview)
def preview_tournament(keys: dict[str, Any]) -> Any:
    """A tournament's size and time, without storing it. For staff."""
    return preview(store(), api_account(), _request(keys))


@blueprint.get("/tournaments/<int:number>")
@blueprint.output(schemas.Tournament)
def tournament(number: int) -> Any:
    """A tournament's or a challenge's terms, progress, standings and head-to-head results."""
    return _report(number)


@blueprint.get("/tournaments/<int:number>/standings.csv")
@blueprint.output(FileSchema(), content_type="text/csv")
@blueprint.input(schemas.StandingsQuery, location="query", arg_name="query")
def standings(number: int, query: dict[str, bool]) -> Response:
    """A tournament's standings, or a milestone's teams, for a spreadsheet."""
    report = reports.report(store(), api_actor(), number)
    stem = f"tournament-{number}{'-provisional' if report.provisional else ''}"
    return csv_download(results_csv(report, with_unplaced=query["unplaced"]), stem)


@blueprint.get("/tournaments/<int:number>/records")
@blueprint.output(FileSchema(), content_type="application/jsonl")
def games(number: int) -> Response:
    """The games behind a tournament's standings, one record a line."""
    return streamed_download(
        export_games(store(), api_actor(), number), "application/jsonl", f"tournament-{number}.jsonl"
    )


@blueprint.post(f"/tournaments/<int:number>/<any({','.join(tournament_control.ACTIONS)}):action>")
@blueprint.auth_required(bearer)
@blueprint.output(schemas.Tournament)
def control(number: int, action: tournament_control.Action) -> Any:
    """The action is pause, resume, retry, finish or cancel. For staff; a challenger may cancel."""
    tournament_control.control(store(), api_account(), number, action)
    return _report(number)


@blueprint.post("/tournaments/<int:number>/disqualify")
@blueprint.auth_required(bearer)
@blueprint.input(schemas.Disqualification, arg_name="keys")
@blueprint.output(schemas.Tournament)
def disqualify(number: int, keys: dict[str, str]) -> Any:
    """Take a bot and all its tables out of a tournament, for good. For staff."""
    disqualification.disqualify(store(), api_account(), number, keys["bot"], keys["reason"])
    return _report(number)


@blueprint.get("/tournaments/<int:number>/disqualify")
@blueprint.auth_required(bearer)
@blueprint.input(schemas.DisqualificationQuery, location="query", arg_name="query")
@blueprint.output(schemas.Consequences)
def preview_disqualification(number: int, query: dict[str, str]) -> Any:
    """How many games a disqualification would strike out. For staff."""
    return disqualification.preview_disqualification(store(), api_account(), number, query["bot"])


@blueprint.patch("/tournaments/<int:number>")
@blueprint.auth_required(bearer)
@blueprint.input(schemas.NewTournament(partial=True), arg_name="keys")
@blueprint.output(schemas.Tournament)
def edit(number: int, keys: dict[str, Any]) -> Any:
    """Change some terms of a scheduled tournament. It keeps its number and its seed. For staff."""
    editing.edit(store(), api_account(), number, keys)
    return _report(number)


@blueprint.post("/tournaments/<int:number>/copy")
@blueprint.auth_required(bearer)
@blueprint.input(schemas.NewTournament(partial=True), arg_name="keys")
@blueprint.output(schemas.Tournament, 201)
def copy(number: int, keys: dict[str, Any]) -> Any:
    """Announce a tournament with the same terms, but for those that are given. For staff."""
    return _report(announce(store(), api_account(), editing.changed_request(store(), api_account(), number, keys)))


@blueprint.post("/tournaments/<int:number>/release")
@blueprint.auth_required(bearer)
@blueprint.input(schemas.Release, arg_name="keys")
@blueprint.output(schemas.Tournament)
def release_results(number: int, keys: dict[str, Any]) -> Any:
    """Widen a tournament's audience, for good. For the contest's owners."""
    release(store(), api_account(), number, keys["audience"], keys["rounds"])
    return _report(number)


@blueprint.post("/tournaments/<int:number>/extensions")
@blueprint.auth_required(bearer)
@blueprint.input(schemas.Extension, arg_name="keys")
@blueprint.output(schemas.Tournament)
def give_extension(number: int, keys: dict[str, str]) -> Any:
    """Give one team a later deadline in a milestone. For staff."""
    extend(store(), api_account(), number, keys["team"], keys["until"])
    return _report(number)


@blueprint.get("/tournaments/<int:number>/sources.zip")
@limited(DOWNLOADS)
@blueprint.auth_required(bearer)
@blueprint.output(FileSchema(), content_type="application/zip")
def sources(number: int) -> Response:
    """The code that played, with a folder for each team. For staff."""
    return sources_download(api_account(), number)


@blueprint.get("/tournaments/<int:number>/findings")
@limited(DOWNLOADS)
@blueprint.auth_required(bearer)
@blueprint.output(schemas.Findings)
def findings(number: int) -> Any:
    """The entries whose code is identical, or imports a house bot. For staff."""
    return check_sources(store(), api_account(), number)


@blueprint.post("/challenges")
@limited(CHALLENGES)
@blueprint.auth_required(bearer)
@blueprint.input(schemas.NewChallenge, arg_name="keys")
@blueprint.output(schemas.Tournament, 201)
def new_challenge(keys: dict[str, Any]) -> Any:
    """Play an unrated match against any bot. Follow it by its id, as a tournament."""
    return _report(
        challenge(store(), api_account(), keys["bot"], keys["opponent"], chosen_rules(keys), keys["deals"], contest())
    )


@blueprint.get("/bots/<owner>/<name>/challenges")
@blueprint.input(PageQuery, location="query", arg_name="query")
@blueprint.output(schemas.Tournaments)
def challenges(owner: str, name: str, query: dict[str, int]) -> Any:
    """The challenges that a bot has made or got, newest first."""
    summaries, more = reports.page_of_challenges(
        store(), api_actor(), f"{owner}/{name}", Page(query["page"], PAGE_SIZE), contest()
    )
    return {"tournaments": summaries, "more": more}


def _request(keys: dict[str, Any]) -> TournamentRequest:
    require_staff(store(), api_account(), contest())  # A refusal comes before any complaint about the terms.
    return request_from(keys, contest())


def _report(number: int) -> dict[str, object]:
    report = reports.report(store(), api_actor(), number)
    derived = {
        key: getattr(report, key)
        for key in ("finished", "provisional", "bots", "winner", "too_close_to_call", "settled", "win_rule")
    }
    return vars(report) | derived | {"head_to_head": meeting_rows(report.meetings)}
