"""Tournaments and challenges."""

from typing import Any

from apiflask import APIBlueprint, FileSchema
from flask import Response

from arena.service.contests.reports import in_its_game, require_staff
from arena.service.marks.sources import check_sources
from arena.service.paging import Page
from arena.service.tournaments import control as tournament_control
from arena.service.tournaments import disqualification, editing, reports
from arena.service.tournaments.announce import TournamentRequest, announce, preview
from arena.service.tournaments.challenge import challenge
from arena.service.tournaments.choices import TournamentChoices
from arena.service.tournaments.export import export_games, results_csv
from arena.service.tournaments.lifecycle import Action
from arena.service.tournaments.release import release
from arena.service.tournaments.requests import Disqualification, NewChallenge, Release
from arena_dashboard.api import answers
from arena_dashboard.api.publishing import Answer
from arena_dashboard.api.queries import BotQuery, PageQuery, StandingsQuery
from arena_dashboard.context import PAGE_SIZE, contest, store
from arena_dashboard.rate_limits import CHALLENGES, DOWNLOADS, FINDINGS, limited
from arena_dashboard.security import api_account, api_actor, bearer
from arena_dashboard.transfers import csv_download, sources_download, streamed_download

blueprint = APIBlueprint("tournaments_api", __name__, tag="Tournaments", url_prefix="/api/v1")


@blueprint.get("/tournaments")
@blueprint.input(PageQuery, location="query", arg_name="query")
@blueprint.output(answers.Tournaments)
def tournaments(query: PageQuery) -> Any:
    """Tournaments, newest first."""
    summaries, more = reports.page_of_tournaments(store(), api_actor(), Page(query.page, PAGE_SIZE), contest())
    return {"tournaments": summaries, "more": more}


@blueprint.post("/tournaments")
@blueprint.auth_required(bearer)
@blueprint.input(TournamentChoices, arg_name="body")
@blueprint.output(answers.Tournament, 201)
def create(body: TournamentChoices) -> Any:
    """Start or schedule a tournament. For staff."""
    return _report(announce(store(), api_account(), _request(body)))


@blueprint.post("/tournaments/preview")
@blueprint.auth_required(bearer)
@blueprint.input(TournamentChoices, arg_name="body")
@blueprint.output(answers.Preview)
def preview_tournament(body: TournamentChoices) -> Any:
    """A tournament's size and time, without storing it. For staff."""
    return preview(store(), api_account(), _request(body))


@blueprint.get("/tournaments/<int:number>")
@blueprint.output(answers.Tournament)
def tournament(number: int) -> Any:
    """A tournament's or a challenge's terms, progress, standings and head-to-head results."""
    return _report(number)


@blueprint.get("/tournaments/<int:number>/standings.csv")
@blueprint.output(FileSchema(), content_type="text/csv")
@blueprint.input(StandingsQuery, location="query", arg_name="query")
def standings(number: int, query: StandingsQuery) -> Response:
    """A tournament's standings, or a milestone's teams, for a spreadsheet."""
    report = reports.report(store(), api_actor(), number)
    stem = f"tournament-{number}{'-provisional' if report.provisional else ''}"
    return csv_download(results_csv(report, with_unplaced=query.unplaced), stem)


@blueprint.get("/tournaments/<int:number>/records")
@blueprint.output(FileSchema(), content_type="application/jsonl")
def games(number: int) -> Response:
    """The games behind a tournament's standings, one record a line."""
    return streamed_download(
        export_games(store(), api_actor(), number), "application/jsonl", f"tournament-{number}.jsonl"
    )


@blueprint.post(f"/tournaments/<int:number>/<any({','.join(tournament_control.ACTIONS)}):action>")
@blueprint.auth_required(bearer)
@blueprint.output(answers.Tournament)
def control(number: int, action: Action) -> Any:
    """The action is pause, resume, retry, finish or cancel. For staff; a challenger may cancel."""
    tournament_control.control(store(), api_account(), number, action)
    return _report(number)


@blueprint.post("/tournaments/<int:number>/disqualify")
@blueprint.auth_required(bearer)
@blueprint.input(Disqualification, arg_name="body")
@blueprint.output(answers.Tournament)
def disqualify(number: int, body: Disqualification) -> Any:
    """Take a bot and all its tables out of a tournament. For staff."""
    disqualification.disqualify(store(), api_account(), number, body.bot, body.reason)
    return _report(number)


@blueprint.get("/tournaments/<int:number>/disqualify")
@blueprint.auth_required(bearer)
@blueprint.input(BotQuery, location="query", arg_name="query")
@blueprint.output(answers.Consequences)
def preview_disqualification(number: int, query: BotQuery) -> Any:
    """How many games a disqualification would strike out. For staff."""
    return disqualification.preview_disqualification(store(), api_account(), number, query.bot)


@blueprint.patch("/tournaments/<int:number>")
@blueprint.auth_required(bearer)
@blueprint.input(TournamentChoices, arg_name="body")
@blueprint.output(answers.Tournament)
def edit(number: int, body: TournamentChoices) -> Any:
    """Change some terms of a scheduled tournament, or the name of any. It keeps its number and its seed. For staff."""
    editing.edit(store(), api_account(), number, body.model_dump(exclude_unset=True))
    return _report(number)


@blueprint.post("/tournaments/<int:number>/copy")
@blueprint.auth_required(bearer)
@blueprint.input(TournamentChoices, arg_name="body")
@blueprint.output(answers.Tournament, 201)
def copy(number: int, body: TournamentChoices) -> Any:
    """Announce a tournament with the same terms, but for those that are given, and without its deadline. For staff."""
    wanted = editing.copied_request(store(), api_account(), number, body.model_dump(exclude_unset=True))
    return _report(announce(store(), api_account(), wanted))


@blueprint.post("/tournaments/<int:number>/release")
@blueprint.auth_required(bearer)
@blueprint.input(Release, arg_name="body")
@blueprint.output(answers.Tournament)
def release_results(number: int, body: Release) -> Any:
    """Widen a tournament's audience, for good. For the contest's owners."""
    release(store(), api_account(), number, body.audience, body.rounds)
    return _report(number)


@blueprint.get("/tournaments/<int:number>/sources.zip")
@limited(DOWNLOADS)
@blueprint.auth_required(bearer)
@blueprint.output(FileSchema(), content_type="application/zip")
def sources(number: int) -> Response:
    """The code that played, with a folder for each team. For staff."""
    return sources_download(api_account(), number)


@blueprint.get("/tournaments/<int:number>/findings")
@limited(FINDINGS)
@blueprint.auth_required(bearer)
@blueprint.output(answers.Findings)
def findings(number: int) -> Any:
    """The entries that play alike, have identical code or import a house bot. For staff."""
    return check_sources(store(), api_account(), number)


@blueprint.post("/challenges")
@limited(CHALLENGES)
@blueprint.auth_required(bearer)
@blueprint.input(NewChallenge, arg_name="body")
@blueprint.output(answers.Tournament, 201)
def new_challenge(body: NewChallenge) -> Any:
    """Play an unrated match against any bot. Follow it by its id, as a tournament."""
    rules = in_its_game(store(), contest(), body).chosen_rules()
    return _report(challenge(store(), api_account(), body.bot, body.opponent, rules, body.deals, contest()))


@blueprint.get("/bots/<owner>/<name>/challenges")
@blueprint.input(PageQuery, location="query", arg_name="query")
@blueprint.output(answers.Tournaments)
def challenges(owner: str, name: str, query: PageQuery) -> Any:
    """The challenges that a bot has made or got, newest first."""
    summaries, more = reports.page_of_challenges(
        store(), api_actor(), f"{owner}/{name}", Page(query.page, PAGE_SIZE), contest()
    )
    return {"tournaments": summaries, "more": more}


def _request(choices: TournamentChoices) -> TournamentRequest:
    require_staff(store(), api_account(), contest())  # A refusal comes before a complaint that terms conflict.
    return in_its_game(store(), contest(), choices).request(contest())


def _report(number: int) -> Answer:
    report = reports.report(store(), api_actor(), number)
    return answers.Tournament.of(report, head_to_head=answers.meeting_rows(report.meetings))
