"""A contest's members, and importing its class list."""

import base64
from urllib.parse import quote as url_quote

from apiflask import APIBlueprint
from flask import flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_login import login_required

from arena.errors import InputError
from arena.messages import Message, sentences
from arena.service.contests import class_list
from arena.service.contests import members as membership
from arena.service.contests.class_list import ListedPerson
from arena.service.contests.enrolment import LINK_DAYS, ImportOptions, ImportReport, enrol_people, import_class_list
from arena.service.contests.requests import ImportChoices
from arena.service.spreadsheets import as_csv
from arena_dashboard.context import contest, requested_page, store
from arena_dashboard.errors import shown_on_the_form
from arena_dashboard.links import password_links
from arena_dashboard.security import page_account
from arena_dashboard.translations.wording import say

blueprint = APIBlueprint("members", __name__, url_prefix="/contests/<contest>", enable_openapi=False)

_ROWS = 100


@blueprint.get("/members")
@login_required
def members() -> str:
    return members_page()


@blueprint.post("/members")
@login_required
def change() -> ResponseReturnValue:
    form = request.form
    with shown_on_the_form():
        if "remove" in form:
            retired = membership.remove_member(store(), page_account(), contest(), form["remove"]).resting_bots
            news = [Message("{bot} is retired, as its team is empty.", bot=bot) for bot in retired]
            flash(say(sentences([Message("Removed."), *news])))
        else:
            name, team, role = (form.get(key, "").strip() or None for key in ("name", "team", "role"))
            person = ListedPerson(form.get("account", ""), name, team, role)
            report = enrol_people(store(), page_account(), contest(), [person], ImportOptions())
            if report.links:
                report.not_listed.clear()
                return _done(report)
            flash(say(sentences(report.changes or [Message("Nothing has changed.")])))
        return redirect(url_for("members.members"))
    return members_page()


@blueprint.post("/import")
@login_required
def import_list() -> str:
    """The first sending only shows what would be done. Its page sends the same file again, to do it."""
    form = request.form
    with shown_on_the_form():
        data, previewed = _sent_list(), form.get("previewed") or None
        choices = ImportChoices(
            encoding=form.get("encoding", "").strip() or None,
            dry_run=not previewed,
            remove_missing="remove_missing" in form,
            new_links="new_links" in form,
        )
        options = choices.options(previewed)
        report = import_class_list(store(), page_account(), contest(), data, choices.encoding, options)
        if previewed:
            return _done(report)
        return render_template("import.html", report=report, data=base64.b64encode(data).decode())
    return members_page()


def members_page() -> str:
    g.page_path = url_for("members.members")
    everyone, page = membership.members(store(), page_account(), contest()), requested_page(_ROWS)
    shown, more = page.cut(sorted(everyone, key=lambda row: (row.role == "contestant", row.team))[page.offset :])
    teams = sorted({row.team for row in everyone if row.team != row.account})
    return render_template(
        "members.html", members=shown, count=len(everyone), teams=teams, more=more, limits=class_list
    )


def _sent_list() -> bytes:
    if file := request.files.get("class_list"):
        return bytes(file.read())
    try:
        return base64.b64decode(request.form["data"])
    except (KeyError, ValueError):
        raise InputError("choose a class list to upload") from None


def _done(report: ImportReport) -> str:
    links = password_links(report.links)
    # Only hashes of the links are stored, so the download has to be inside the page.
    download = as_csv(["account", "name", "link"], [list(link.values()) for link in links])
    return render_template(
        "import.html",
        report=report,
        links=links,
        days=LINK_DAYS,
        download=f"data:text/csv;charset=utf-8,{url_quote(download)}",
    )
