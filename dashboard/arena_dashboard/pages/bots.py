"""Submitting bots, and looking after them."""

from apiflask import APIBlueprint
from flask import Response, flash, redirect, render_template, request
from flask.typing import ResponseReturnValue
from flask_login import login_required

from arena.hosting import bundle
from arena.operations import bot_report
from arena.operations.manage_bot import change_bot
from arena.operations.remote_bots import enrol_remote_bot
from arena_dashboard.context import PAGE_SIZE, bot_url, requested_page, settings, status, store, whole_number
from arena_dashboard.errors import shown_on_the_form
from arena_dashboard.security import member, reader
from arena_dashboard.transfers import accept_upload, source_download

blueprint = APIBlueprint("bots", __name__, enable_openapi=False)


def _ticked_entry() -> tuple[list[str] | None, list[int] | None]:
    """A browser sends nothing for boxes that are not ticked, so a hidden field says that the form had them."""
    if "entry" not in request.form:
        return None, None
    return request.form.getlist("rules"), [whole_number("players", size) for size in request.form.getlist("players")]


@blueprint.get("/bots")
def bots() -> str:
    page, owner = requested_page(), request.args.get("owner")
    found, more = bot_report.page_of_bots(store(), reader(), owner, page, PAGE_SIZE)
    return render_template("bots.html", bots=found, owner=owner, page=page, more=more)


@blueprint.route("/submit", methods=["GET", "POST"])
@login_required
def submit() -> ResponseReturnValue:
    if request.method == "POST":
        with shown_on_the_form():
            name, number = accept_upload(
                member(), request.files.get("file"), request.form.get("name"), *_ticked_entry()
            )
            return redirect(bot_url(name, "bots.version", number=number))
    return _submit_page()


@blueprint.post("/remote-bots")
@login_required
def enrol() -> str:
    with shown_on_the_form():
        name, token = enrol_remote_bot(store(), settings(), member(), request.form.get("remote_name", ""))
        return render_template("bot_token.html", name=name, token=token, status=status())
    return _submit_page()


@blueprint.get("/bots/<owner>/<name>")
def bot(owner: str, name: str) -> str:
    page = requested_page()
    return render_template(
        "bot.html", bot=bot_report.bot_info(store(), reader(), f"{owner}/{name}", page, PAGE_SIZE), page=page
    )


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


def _submit_page() -> str:
    own, more = bot_report.page_of_bots(store(), member(), member().name, 1, PAGE_SIZE)
    return render_template("submit.html", status=status(), limits=bundle, bots=own, more=more)
