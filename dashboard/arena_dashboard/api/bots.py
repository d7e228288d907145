"""Submitted bots."""

import json
from typing import Any

from apiflask import APIBlueprint, FileSchema
from apiflask.fields import UploadFile
from flask import Response
from pydantic import Field

from arena.service.games.bot_games import latest_records
from arena.service.paging import Page
from arena.service.submissions import reports
from arena.service.submissions.deletion import delete_version
from arena.service.submissions.manage import change_bot
from arena.service.submissions.requests import BotChange, NewRemoteBot, NewVersion
from arena.service.submissions.submit import enrol_remote_bot
from arena_dashboard.api import answers
from arena_dashboard.api.queries import BotsQuery, PageQuery, RecordsQuery
from arena_dashboard.context import PAGE_SIZE, contest, settings, store
from arena_dashboard.rate_limits import DOWNLOADS, UPLOADS, limited
from arena_dashboard.security import api_account, api_actor, bearer
from arena_dashboard.transfers import accept_upload, contest_for_a_bot, source_download

blueprint = APIBlueprint("bots_api", __name__, tag="Bots", url_prefix="/api/v1")


class Upload(NewVersion):
    file: UploadFile = Field(description="A .py file, or a zip with a bot.toml.")


@blueprint.get("/bots")
@blueprint.input(BotsQuery, location="query", arg_name="query")
@blueprint.output(answers.Bots)
def bots(query: BotsQuery) -> Any:
    """Submitted bots, by name."""
    found, more = reports.page_of_bots(store(), api_actor(), query.owner, Page(query.page, PAGE_SIZE), contest())
    return {"bots": found, "more": more}


@blueprint.post("/bots")
@limited(UPLOADS)
@blueprint.auth_required(bearer)
@blueprint.input(Upload, location="files", arg_name="upload")
@blueprint.output(answers.Uploaded, 202)
def submit(upload: Upload) -> Any:
    """Upload a new version. Poll it until its state is neither waiting nor validating."""
    name, number, unchanged = accept_upload(api_account(), upload.file, upload)
    report = reports.version_report(store(), api_account(), name, number, contest())
    return answers.Uploaded.of(report, unchanged=unchanged, contest=contest())


@blueprint.post("/remote-bots")
@blueprint.auth_required(bearer)
@blueprint.input(NewRemoteBot, arg_name="body")
@blueprint.output(answers.NewToken, 201)
def enrol(body: NewRemoteBot) -> Any:
    """Make a remote bot, or replace its token."""
    name, token = enrol_remote_bot(
        store(), api_account(), settings(), **body.model_dump(), contest=contest_for_a_bot(api_account())
    )
    return {"name": name, "token": token}


@blueprint.get("/bots/<owner>/<name>")
@blueprint.input(PageQuery, location="query", arg_name="query")
@blueprint.output(answers.Bot)
def bot(owner: str, name: str, query: PageQuery) -> Any:
    """A bot and a page of its versions."""
    return reports.bot_info(store(), api_actor(), f"{owner}/{name}", Page(query.page, PAGE_SIZE), contest())


@blueprint.patch("/bots/<owner>/<name>")
@blueprint.auth_required(bearer)
@blueprint.input(BotChange, arg_name="body")
@blueprint.output(answers.Bot)
def change(owner: str, name: str, body: BotChange) -> Any:
    """Change what a bot enters, roll it back or retire it. For its team and the contest's owners."""
    change_bot(store(), api_account(), settings(), f"{owner}/{name}", **body.model_dump(), contest=contest())
    return reports.bot_info(store(), api_account(), f"{owner}/{name}", Page(1, PAGE_SIZE), contest())


@blueprint.get("/bots/<owner>/<name>/records")
@blueprint.auth_required(bearer)
@blueprint.input(RecordsQuery, location="query", arg_name="query")
@blueprint.output(answers.Records)
def records(owner: str, name: str, query: RecordsQuery) -> Any:
    """A bot's latest games, with its own notes and the details of its faults. For its team and the staff."""
    games = latest_records(store(), api_account(), f"{owner}/{name}", **query.model_dump(), contest=contest())
    return {"records": [json.loads(record.to_json()) for record in games]}


@blueprint.get("/bots/<owner>/<name>/benchings")
@blueprint.auth_required(bearer)
@blueprint.output(answers.Benchings)
def benchings(owner: str, name: str) -> Any:
    """Why ladders have benched a bot. For its team and the staff."""
    return {"benchings": reports.benchings(store(), api_account(), f"{owner}/{name}", contest())}


@blueprint.get("/bots/<owner>/<name>/versions/<int:number>")
@blueprint.auth_required(bearer)
@blueprint.output(answers.VersionReport)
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
