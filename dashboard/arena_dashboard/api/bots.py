"""Submitted bots."""

import json
from typing import Any

from apiflask import APIBlueprint, FileSchema
from flask import Response

from arena.service.games.bot_games import latest_records
from arena.service.paging import Page
from arena.service.submissions import reports
from arena.service.submissions.deletion import delete_version
from arena.service.submissions.manage import change_bot
from arena.service.submissions.submit import enrol_remote_bot
from arena_dashboard.api.schemas import bots as schemas
from arena_dashboard.api.schemas.accounts import NewToken
from arena_dashboard.api.schemas.common import PageQuery
from arena_dashboard.context import PAGE_SIZE, contest, settings, store
from arena_dashboard.rate_limits import DOWNLOADS, UPLOADS, limited
from arena_dashboard.security import api_account, api_actor, bearer
from arena_dashboard.transfers import accept_upload, source_download

blueprint = APIBlueprint("bots_api", __name__, tag="Bots", url_prefix="/api/v1")


@blueprint.get("/bots")
@blueprint.input(schemas.BotsQuery, location="query", arg_name="query")
@blueprint.output(schemas.Bots)
def bots(query: dict[str, Any]) -> Any:
    """Submitted bots, by name."""
    found, more = reports.page_of_bots(store(), api_actor(), query["owner"], Page(query["page"], PAGE_SIZE), contest())
    return {"bots": found, "more": more}


@blueprint.post("/bots")
@limited(UPLOADS)
@blueprint.auth_required(bearer)
@blueprint.input(schemas.Upload, location="files", arg_name="upload")
@blueprint.output(schemas.Uploaded, 202)
def submit(upload: dict[str, Any]) -> Any:
    """Upload a new version. Poll it until its state is neither waiting nor validating."""
    name, number, unchanged = accept_upload(api_account(), **upload)
    report = reports.version_report(store(), api_account(), name, number, contest())
    return vars(report) | {"stuck": report.stuck, "unchanged": unchanged}


@blueprint.post("/remote-bots")
@blueprint.auth_required(bearer)
@blueprint.input(schemas.NewRemoteBot, arg_name="body")
@blueprint.output(NewToken, 201)
def enrol(body: dict[str, Any]) -> Any:
    """Make a remote bot, or replace its token."""
    name, token = enrol_remote_bot(store(), api_account(), settings(), **body, contest=contest())
    return {"name": name, "token": token}


@blueprint.get("/bots/<owner>/<name>")
@blueprint.input(PageQuery, location="query", arg_name="query")
@blueprint.output(schemas.Bot)
def bot(owner: str, name: str, query: dict[str, int]) -> Any:
    """A bot and a page of its versions."""
    return reports.bot_info(store(), api_actor(), f"{owner}/{name}", Page(query["page"], PAGE_SIZE), contest())


@blueprint.patch("/bots/<owner>/<name>")
@blueprint.auth_required(bearer)
@blueprint.input(schemas.BotChange, arg_name="changes")
@blueprint.output(schemas.Bot)
def change(owner: str, name: str, changes: dict[str, Any]) -> Any:
    """Change what a bot enters, roll it back or retire it. For its team and the contest's owners."""
    change_bot(store(), api_account(), settings(), f"{owner}/{name}", **changes, contest=contest())
    return reports.bot_info(store(), api_account(), f"{owner}/{name}", Page(1, PAGE_SIZE), contest())


@blueprint.get("/bots/<owner>/<name>/records")
@blueprint.auth_required(bearer)
@blueprint.input(schemas.RecordsQuery, location="query", arg_name="query")
@blueprint.output(schemas.Records)
def records(owner: str, name: str, query: dict[str, Any]) -> Any:
    """A bot's latest games, with its own notes and the details of its faults. For its team and the staff."""
    games = latest_records(store(), api_account(), f"{owner}/{name}", **query, contest=contest())
    return {"records": [json.loads(record.to_json()) for record in games]}


@blueprint.get("/bots/<owner>/<name>/benchings")
@blueprint.auth_required(bearer)
@blueprint.output(schemas.Benchings)
def benchings(owner: str, name: str) -> Any:
    """Why ladders have benched a bot. For its team and the staff."""
    return {"benchings": reports.benchings(store(), api_account(), f"{owner}/{name}", contest())}


@blueprint.get("/bots/<owner>/<name>/versions/<int:number>")
@blueprint.auth_required(bearer)
@blueprint.output(schemas.VersionReport)
def version(owner: str, name: str, number: int) -> Any:
    """A version's verdict and logs. For its team and the staff."""
    return reports.version_report(store(), api_account(), f"{owner}/{name}", number, contest())


@blueprint.delete("/bots/<owner>/<name>/versions/<int:number>")
@blueprint.auth_required(bearer)
@blueprint.output({}, 204)
def delete(owner: str, name: str, number: int) -> str:
    """Delete the files of a version that nothing needs. For its team and the contest's owners."""
    delete_version(store(), api_account(), f"{owner}/{name}", number, contest())
    return ""


@blueprint.get("/bots/<owner>/<name>/versions/<int:number>/source")
@limited(DOWNLOADS)
@blueprint.auth_required(bearer)
@blueprint.output(FileSchema(), content_type="application/zip")
def source(owner: str, name: str, number: int) -> Response:
    """A version's files. For its team and the staff."""
    return source_download(api_account(), owner, name, number)
