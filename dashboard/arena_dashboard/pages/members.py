"""A contest's members, and importing its class list."""

import base64
from contextlib import suppress

from apiflask import APIBlueprint
from flask import flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext
from flask_login import login_required
from werkzeug.datastructures import MultiDict

from arena.errors import InputError
from arena.messages import Message, sentences
from arena.service.accounts.tokens import INVITATION_DAYS
from arena.service.contests import class_list, list_files
from arena.service.contests import members as membership
from arena.service.contests.enrolment import ImportReport, columns_of_class_list, import_class_list, set_member
from arena.service.contests.list_columns import MAX_CHOICES, MEANINGS, Column
from arena.service.contests.requests import ImportOptions, MemberChange
from arena.service.mail import outbox
from arena.service.spreadsheets import as_csv, as_xlsx
from arena_dashboard.context import contest, from_fields, requested_page, store
from arena_dashboard.errors import is_confirmed, shown_on_the_form
from arena_dashboard.links import password_links
from arena_dashboard.pages.confirming import confirmation_page
from arena_dashboard.repeated_forms import previews
from arena_dashboard.security import page_account
from arena_dashboard.transfers import XLSX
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
@previews(lambda: _previewed() is None)
@login_required
def import_list() -> str:
    """The first sending only shows what would be done. Its page sends the same file again, to do it."""
    form, previewed, data = request.form, _previewed(), b""
    with shown_on_the_form():
        data = _sent_list()
        choices = ImportOptions(
            encoding=form.get("encoding", "").strip() or None,
            columns=[choice for choice in form.getlist("columns") if choice],
            dry_run=not previewed,
            remove_missing="remove_missing" in form,
            new_links="new_links" in form,
            existing="existing" in form,
        )
        report = import_class_list(store(), page_account(), contest(), data, choices, previewed)
        return _done(report) if previewed else _preview(data, report.columns, report)
    # The cause may be a column that was read wrongly.
    with suppress(InputError):
        if data:
            return _preview(data, columns_of_class_list(store(), page_account(), contest(), data, choices), None)
    return members_page()


def _previewed() -> str | None:
    return request.form.get("previewed") or None


def _preview(data: bytes, columns: list[Column], report: ImportReport | None) -> str:
    encoded = base64.b64encode(data).decode()
    return render_template(
        "import.html", report=report, columns=columns, meanings=MEANINGS, most_columns=MAX_CHOICES, data=encoded
    )


@blueprint.post("/mail")
@login_required
def send_mail_again() -> ResponseReturnValue:
    outbox.send_again(store(), page_account(), contest())
    flash(gettext("It is being sent again. What fails once more is listed here."))
    return redirect(url_for("members.members"))


def members_page() -> str:
    g.page_path = url_for("members.members")
    everyone, page = membership.members(store(), page_account(), contest()), requested_page(_ROWS)
    shown, more = page.of(sorted(everyone, key=lambda row: (row.role == "contestant", row.team)))
    teams = sorted({row.team for row in everyone if not row.alone})
    return render_template(
        "members.html",
        showing_accounts=sum(row.shows_account for row in everyone),
        members=shown,
        undelivered=outbox.undelivered(store(), page_account(), requested_page(key="mail"), contest()),
        count=len(everyone),
        teams=teams,
        more=more,
        most_people=class_list.MAX_ROWS,
        most_bytes=list_files.MAX_BYTES,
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
    headings = ["account", "name", "link", "email"]
    rows = [[link[heading] for heading in headings] for link in links]
    # Only hashes of the links are stored, so the downloads have to be inside the page.
    files = (
        {"csv": ("text/csv", as_csv(headings, rows).encode()), "xlsx": (XLSX, as_xlsx("Links", headings, rows))}
        if links
        else {}
    )
    downloads = {end: f"data:{kind};base64,{base64.b64encode(data).decode()}" for end, (kind, data) in files.items()}
    return render_template("import.html", report=report, links=links, days=INVITATION_DAYS, downloads=downloads)
