"""Contests, with their notices, their marks and their staff log."""

from typing import Any

from apiflask import APIBlueprint, FileSchema
from flask import Response

from arena.service import staff_log
from arena.service.contests import notices, reports
from arena.service.contests.requests import ContestChange, NewContest, NewNotice
from arena.service.contests.settings import change_contest, new_contest
from arena.service.marks import sheet
from arena.service.marks.gradebooks import MarksLayout
from arena_dashboard.api import answers
from arena_dashboard.api.queries import PageQuery
from arena_dashboard.context import contest, requested_page, store
from arena_dashboard.security import api_account, api_actor, bearer
from arena_dashboard.transfers import XLSX, marks_download

blueprint = APIBlueprint("contests_api", __name__, tag="Contests", url_prefix="/api/v1/contests")


@blueprint.get("")
@blueprint.input(PageQuery, location="query", arg_name="_")
@blueprint.output(answers.Contests)
def contests(_: object) -> Any:
    """The contests that you can see."""
    found, more = reports.page_of_contests(store(), api_actor(), requested_page())
    return {"contests": found, "more": more}


@blueprint.post("")
@blueprint.auth_required(bearer)
@blueprint.input(NewContest, arg_name="body")
@blueprint.output(answers.Contest, 201)
def create(body: NewContest) -> Any:
    """Make a contest. For organisers."""
    slug = new_contest(store(), api_account(), body.slug, body)
    return reports.contest_info(store(), api_account(), slug)


@blueprint.get("/<contest>")
@blueprint.output(answers.Contest)
def show() -> Any:
    """A contest, and your role and team in it."""
    return reports.contest_info(store(), api_actor(), contest())


@blueprint.patch("/<contest>")
@blueprint.auth_required(bearer)
@blueprint.input(ContestChange, arg_name="body")
@blueprint.output(answers.Contest)
def change(body: ContestChange) -> Any:
    """Change a contest. For its owners."""
    change_contest(store(), api_account(), contest(), body)
    return reports.contest_info(store(), api_account(), contest())


@blueprint.get("/<contest>/notices")
@blueprint.input(PageQuery, location="query", arg_name="_")
@blueprint.output(answers.Notices)
def list_notices(_: object) -> Any:
    """A contest's notices, newest first."""
    found, more = notices.page_of_notices(store(), api_actor(), contest(), requested_page())
    return {"notices": found, "more": more}


@blueprint.post("/<contest>/notices")
@blueprint.auth_required(bearer)
@blueprint.input(NewNotice, arg_name="body")
@blueprint.output(answers.Notice, 201)
def post_notice(body: NewNotice) -> Any:
    """Post a notice. For staff."""
    return notices.post_notice(store(), api_account(), contest(), body.text)


@blueprint.delete("/<contest>/notices/<int:number>")
@blueprint.auth_required(bearer)
@blueprint.output({}, 204)
def delete_notice(number: int) -> str:
    """Delete a notice. For staff."""
    notices.delete_notice(store(), api_account(), contest(), number)
    return ""


@blueprint.get("/<contest>/log")
@blueprint.auth_required(bearer)
@blueprint.input(PageQuery, location="query", arg_name="_")
@blueprint.output(answers.StaffLog)
def log(_: object) -> Any:
    """What staff have done, newest first. For staff."""
    acts, more = staff_log.page_of_acts(store(), api_account(), requested_page(), contest())
    return {"acts": acts, "more": more}


@blueprint.post("/<contest>/log/<int:number>/strike-out")
@blueprint.auth_required(bearer)
@blueprint.output({}, 204)
def strike_out(number: int) -> str:
    """Strike out the free text of a line of the log, for good. For owners."""
    staff_log.strike_out(store(), api_account(), number, contest())
    return ""


@blueprint.get("/<contest>/marks")
@blueprint.auth_required(bearer)
@blueprint.output(answers.Marks)
def marks() -> Any:
    """Every contestant's result in each milestone. For staff."""
    return sheet.marks(store(), api_account(), contest())


@blueprint.get("/<contest>/marks.csv")
@blueprint.auth_required(bearer)
@blueprint.input(MarksLayout, location="query", arg_name="_")
@blueprint.output(FileSchema(), content_type="text/csv")
def marks_csv(_: object) -> Response:
    """The marks as CSV. For staff."""
    return marks_download(api_account(), "csv")


@blueprint.get("/<contest>/marks.xlsx")
@blueprint.auth_required(bearer)
@blueprint.output(FileSchema(), content_type=XLSX)
def marks_xlsx() -> Response:
    """The marks as a workbook. For staff."""
    return marks_download(api_account(), "xlsx")
