"""A contest's members, and importing its class list."""

import base64
from urllib.parse import quote as url_quote

from apiflask import APIBlueprint
from flask import flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext
from flask_login import login_required
from werkzeug.datastructures import MultiDict

from arena.errors import InputError
from arena.messages import Message, sentences
from arena.service.contests import class_list
from arena.service.contests import members as membership
from arena.service.contests.enrolment import LINK_DAYS, ImportReport, import_class_list, set_member
from arena.service.contests.requests import ImportOptions, MemberChange
from arena.service.spreadsheets import as_csv
from arena_dashboard.context import contest, from_fields, requested_page, store
from arena_dashboard.errors import is_confirmed, shown_on_the_form
from arena_dashboard.links import password_links
from arena_dashboard.pages.confirming import confirmation_page
from arena_dashboard.repeated_forms import previews
from arena_dashboard.security import page_account
from arena_dashboard.translations.wording import say

blueprint = APIBlueprint("members", __name__, url_prefix="/contests/<contest>", enable_openapi=False)

_ROWS = 100


@blueprint.get("/members")
@login_required
def members() -> str:
    return members_page()


@blueprint.post("/members")
@previews(lambda: "remove" in request.form and not is_confirmed())
@login_required
def change() -> ResponseReturnValue:
    with shown_on_the_form():
        return _remove(request.form["remove"]) if "remove" in request.form else _set(request.form.get("account", ""))
    return members_page()


def _remove(account: str) -> ResponseReturnValue:
    removal = membership.remove_member(store(), page_account(), contest(), account, dry_run=not is_confirmed())
    if not is_confirmed():
        news = [Message("{bot} rests, since nobody is left in its team.", bot=bot) for bot in removal.resting_bots]
        news.append(Message("Adding them again brings their marks back."))
        question = Message("Remove {account} from the contest?", account=account)
        return confirmation_page(question, removal.changed_marks, url_for("members.members"), news)
    flash(gettext("Removed."))
    return redirect(url_for("members.members"))


def _set(account: str) -> ResponseReturnValue:
    fields = MultiDict((name, value.strip()) for name, value in request.form.items())
    foreseen = set_member(store(), page_account(), contest(), account, from_fields(MemberChange, fields, dry_run=True))
    if foreseen.changed_marks and not is_confirmed():
        question = Message("Save the member?")
        return confirmation_page(question, foreseen.changed_marks, url_for("members.members"), foreseen.changes)
    report = set_member(store(), page_account(), contest(), account, from_fields(MemberChange, fields, dry_run=False))
    if report.links:
        return _done(report)
    flash(say(sentences(report.changes or [Message("Nothing has changed.")])))
    return redirect(url_for("members.members"))


@blueprint.post("/import")
@previews(lambda: not request.form.get("previewed"))
@login_required
def import_list() -> str:
    """The first sending only shows what would be done. Its page sends the same file again, to do it."""
    form = request.form
    with shown_on_the_form():
        data, previewed = _sent_list(), form.get("previewed") or None
        choices = ImportOptions(
            encoding=form.get("encoding", "").strip() or None,
            dry_run=not previewed,
            remove_missing="remove_missing" in form,
            new_links="new_links" in form,
            existing="existing" in form,
        )
        report = import_class_list(store(), page_account(), contest(), data, choices, previewed)
        if previewed:
            return _done(report)
        return render_template("import.html", report=report, data=base64.b64encode(data).decode())
    return members_page()


def members_page() -> str:
    g.page_path = url_for("members.members")
    everyone, page = membership.members(store(), page_account(), contest()), requested_page(_ROWS)
    shown, more = page.of(sorted(everyone, key=lambda row: (row.role == "contestant", row.team)))
    teams = sorted({row.team for row in everyone if not row.alone})
    return render_template(
        "members.html",
        showing_accounts=sum(row.shows_account for row in everyone),
        members=shown,
        count=len(everyone),
        teams=teams,
        more=more,
        limits=class_list,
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
