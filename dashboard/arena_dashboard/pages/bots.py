"""Submitting bots, and looking after them."""

from apiflask import APIBlueprint
from flask import Response, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_login import login_required

from arena.bots import REVISIONS
from arena.competition.terms import DEFAULT_DEALS
from arena.hosting import bundle
from arena.service.bots.remote import enrol_remote_bot
from arena.service.paging import Page
from arena.service.submissions import reports as bot_report
from arena.service.submissions.manage import change_bot
from arena.service.tournaments.challenge import challenge
from arena_dashboard.context import (
    PAGE_SIZE,
    number,
    rate_limits,
    requested_page,
    requested_pool,
    settings,
    status,
    store,
    whole_number,
)
from arena_dashboard.errors import shown_on_the_form
from arena_dashboard.links import bot_url
from arena_dashboard.pages.profiles import bot
from arena_dashboard.security import member, reader
from arena_dashboard.transfers import accept_upload, source_download, streamed_download

blueprint = APIBlueprint("bots", __name__, enable_openapi=False)


def _ticked_entry() -> tuple[list[str] | None, list[int] | None]:
    """A browser sends nothing for boxes that are not ticked, so a hidden field says that the form had them."""
    if "entry" not in request.form:
        return None, None
    return request.form.getlist("rules"), [whole_number("players", size) for size in request.form.getlist("players")]


@blueprint.get("/bots")
def bots() -> str:
    page, owner = requested_page(), request.args.get("owner")
    found, more = bot_report.page_of_bots(store(), reader(), owner, page)
    return render_template("bots.html", bots=found, owner=owner, more=more, house=REVISIONS)


@blueprint.route("/submit", methods=["GET", "POST"])
@login_required
def submit() -> ResponseReturnValue:
    if request.method == "POST":
        with shown_on_the_form():
            # Boxes that are left empty keep what the bot enters, as a command without the flags does.
            (rules, players), file = _ticked_entry(), request.files.get("file")
            name, uploaded = accept_upload(member(), file, request.form.get("name"), rules or None, players or None)
            return redirect(bot_url(name, "bots.version", number=uploaded))
    return _submit_page()


@blueprint.post("/remote-bots")
@login_required
def enrol() -> str:
    with shown_on_the_form():
        name, token = enrol_remote_bot(store(), settings(), member(), request.form.get("remote_name", ""))
        return render_template("bot_token.html", name=name, token=token, status=status())
    return _submit_page()


@blueprint.post("/bots/<owner>/<name>/challenges")
@login_required
def new_challenge(owner: str, name: str) -> ResponseReturnValue:
    with shown_on_the_form():
        rate_limits().challenge(member())
        opponent, deals = request.form.get("opponent", "").strip(), number("deals", DEFAULT_DEALS)
        made = challenge(store(), member(), f"{owner}/{name}", opponent, requested_pool().rules, deals)
        return redirect(url_for("tournaments.tournament", number=made))
    return bot(owner, name)


@blueprint.post("/bots/<owner>/<name>")
@login_required
def change(owner: str, name: str) -> ResponseReturnValue:
    with shown_on_the_form():
        form, (rules, players) = request.form, _ticked_entry()
        change_bot(
            store(),
            settings(),
            member(),
            f"{owner}/{name}",
            rules=rules,
            players=players,
            active_version=whole_number("version", form["activate"]) if "activate" in form else None,
            retired=form["retired"] == "yes" if "retired" in form else None,
            unbench="unbench" in form,
        )
        flash("Saved.")
        return redirect(bot_url(f"{owner}/{name}"))
    return bot(owner, name)


@blueprint.get("/bots/<owner>/<name>/versions/<int:number>")
@login_required
def version(owner: str, name: str, number: int) -> str:
    return render_template(
        "version.html", report=bot_report.version_report(store(), member(), f"{owner}/{name}", number)
    )


@blueprint.get("/bots/<owner>/<name>/versions/<int:number>/source")
@login_required
def source(owner: str, name: str, number: int) -> Response:
    return source_download(member(), owner, name, number)


@blueprint.get("/bots/<owner>/<name>/versions/<int:number>/fault")
@login_required
def fault(owner: str, name: str, number: int) -> Response:
    record = bot_report.version_report(store(), member(), f"{owner}/{name}", number).record
    return streamed_download(iter([f"{record}\n"] if record else []), "application/jsonl", "fault.jsonl")


def _submit_page() -> str:
    own, more = bot_report.page_of_bots(store(), member(), member().name, Page(1, PAGE_SIZE))
    return render_template("submit.html", status=status(), limits=bundle, bots=own, more=more)
