"""Organisers, suspensions, bars, renaming and erasure."""

from typing import Any

from apiflask import APIBlueprint

from arena.service.moderation import accounts, renaming
from arena.service.moderation.bars import bar_bot
from arena.service.moderation.erasure import erase_account, erase_students
from arena.service.moderation.requests import Renaming, WithReason
from arena.service.paging import Page
from arena.service.submissions.reports import bot_info
from arena_dashboard.api import answers
from arena_dashboard.api.queries import AccountsQuery, DryRunQuery
from arena_dashboard.context import PAGE_SIZE, contest, requested_page, store
from arena_dashboard.security import api_account, bearer

blueprint = APIBlueprint("moderation_api", __name__, tag="Control", url_prefix="/api/v1")


@blueprint.get("/accounts")
@blueprint.auth_required(bearer)
@blueprint.input(AccountsQuery, location="query", arg_name="query")
@blueprint.output(answers.Accounts)
def list_accounts(query: AccountsQuery) -> Any:
    """Accounts, by name. For organisers."""
    found, more = accounts.page_of_accounts(store(), api_account(), requested_page(), query.q)
    return {"accounts": found, "more": more}


@blueprint.post("/accounts/<name>/appoint")
@blueprint.auth_required(bearer)
@blueprint.output({}, 204)
def appoint(name: str) -> str:
    """Make an account an organiser. For organisers."""
    accounts.set_organiser(store(), api_account(), name, True)
    return ""


@blueprint.post("/accounts/<name>/dismiss")
@blueprint.auth_required(bearer)
@blueprint.output({}, 204)
def dismiss(name: str) -> str:
    """Make an organiser an ordinary account again. For organisers."""
    accounts.set_organiser(store(), api_account(), name, False)
    return ""


@blueprint.post("/accounts/<name>/suspend")
@blueprint.auth_required(bearer)
@blueprint.input(WithReason, arg_name="body")
@blueprint.output(answers.AccountInfo)
def suspend(name: str, body: WithReason) -> Any:
    """Lock an account out. For organisers, and for the staff of the contest that made it."""
    accounts.suspend(store(), api_account(), name, body.reason)
    return accounts.account_info(store(), api_account(), name)


@blueprint.post("/accounts/<name>/reinstate")
@blueprint.auth_required(bearer)
@blueprint.output(answers.AccountInfo)
def reinstate(name: str) -> Any:
    """Lift a suspension. For those who may suspend the account."""
    accounts.reinstate(store(), api_account(), name)
    return accounts.account_info(store(), api_account(), name)


@blueprint.post("/accounts/<name>/rename")
@blueprint.auth_required(bearer)
@blueprint.input(Renaming, arg_name="body")
@blueprint.output(answers.Name)
def rename_account(name: str, body: Renaming) -> Any:
    """Rename an account, in its games too. For those who may suspend it."""
    return {"name": renaming.rename_account(store(), api_account(), name, body.name, lead_on=body.lead_on)}


@blueprint.post("/accounts/<name>/erase")
@blueprint.auth_required(bearer)
@blueprint.output(answers.Erasure)
def erase(name: str) -> Any:
    """Erase an account for good. For organisers, and for the owners of the contest that made it."""
    return erase_account(store(), api_account(), name)


@blueprint.post("/contests/<contest>/erase-students")
@blueprint.auth_required(bearer)
@blueprint.input(DryRunQuery, location="query", arg_name="query")
@blueprint.output(answers.CourseErasure)
def erase_all(query: DryRunQuery) -> Any:
    """Erase all the contestants of an archived contest, for good. For its owners."""
    return erase_students(store(), api_account(), contest(), dry_run=query.dry_run)


@blueprint.post("/contests/<contest>/teams/<name>/rename")
@blueprint.auth_required(bearer)
@blueprint.input(Renaming, arg_name="body")
@blueprint.output(answers.Name)
def rename_team(name: str, body: Renaming) -> Any:
    """Rename a team, in its games too. For staff."""
    return {"name": renaming.rename_team(store(), api_account(), name, body.name, contest(), lead_on=body.lead_on)}


@blueprint.post("/bots/<owner>/<name>/rename")
@blueprint.auth_required(bearer)
@blueprint.input(Renaming, arg_name="body")
@blueprint.output(answers.Name)
def rename_bot(owner: str, name: str, body: Renaming) -> Any:
    """Rename a bot, in its games too. For staff."""
    old = f"{owner}/{name}"
    return {"name": renaming.rename_bot(store(), api_account(), old, body.name, contest(), lead_on=body.lead_on)}


@blueprint.post("/bots/<owner>/<name>/bar")
@blueprint.auth_required(bearer)
@blueprint.input(WithReason, arg_name="body")
@blueprint.output(answers.Bot)
def bar(owner: str, name: str, body: WithReason) -> Any:
    """Take a bot out of the rankings and of new tournaments, until staff lift that. For staff."""
    return _set_bar(f"{owner}/{name}", body.reason)


@blueprint.post("/bots/<owner>/<name>/unbar")
@blueprint.auth_required(bearer)
@blueprint.output(answers.Bot)
def unbar(owner: str, name: str) -> Any:
    """Lift a bar. For staff."""
    return _set_bar(f"{owner}/{name}", None)


def _set_bar(name: str, reason: str | None) -> Any:
    bar_bot(store(), api_account(), name, reason, contest())
    return bot_info(store(), api_account(), name, Page(1, PAGE_SIZE), contest())
