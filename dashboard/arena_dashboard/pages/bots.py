"""Submitting bots, and looking after them."""

from apiflask import APIBlueprint
from flask import Response, flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext
from flask_login import login_required

from arena.bots import REVISIONS
from arena.hosting import bundle
from arena.service.contests.reports import contest_info
from arena.service.paging import Page
from arena.service.submissions import reports
from arena.service.submissions.bot_tokens import revoke_bot_token
from arena.service.submissions.deletion import delete_version
from arena.service.submissions.destination import likely_contests
from arena.service.submissions.manage import change_bot
from arena.service.submissions.requests import BotChange, NewVersion
from arena.service.submissions.submit import enrol_remote_bot
from arena.service.tournaments.challenge import challenge
from arena.service.tournaments.requests import NewChallenge
from arena_dashboard.context import (
    PAGE_SIZE,
    contest,
    from_fields,
    requested_page,
    settings,
    status,
    store,
    with_the_pool,
)
from arena_dashboard.current_contest import detour_to_own_contest
from arena_dashboard.errors import require_tick, shown_on_the_form
from arena_dashboard.links import bot_url
from arena_dashboard.pages.profiles import bot
from arena_dashboard.rate_limits import CHALLENGES, DOWNLOADS, UPLOADS, limited, posting
from arena_dashboard.security import page_account, page_actor
from arena_dashboard.transfers import accept_upload, contest_for_a_bot, source_download, streamed_download

blueprint = APIBlueprint("bots", __name__, enable_openapi=False)


@blueprint.get("/bots")
def bots() -> str:
    page, owner = requested_page(), request.args.get("owner")
    found, more = reports.page_of_bots(store(), page_actor(), owner, page, contest())
    return render_template("bots.html", bots=found, owner=owner, more=more, house=REVISIONS)


@blueprint.route("/submit", methods=["GET", "POST"])
@limited(UPLOADS, when=posting)
@login_required
def submit() -> ResponseReturnValue:
    if request.method == "GET" and (detour := detour_to_own_contest()):
        return detour
    if request.method == "POST":
        with shown_on_the_form():
            # Boxes that are left empty keep what the bot enters, as a command without the flags does.
            wanted = from_fields(NewVersion, request.form)
            name, uploaded, _ = accept_upload(page_account(), request.files.get("file"), wanted)
            return redirect(bot_url(name, "bots.version", number=uploaded))
    return _submit_page()


@blueprint.post("/remote-bots")
@login_required
def enrol() -> str:
    with shown_on_the_form():
        name, token = enrol_remote_bot(
            store(),
            page_account(),
            settings(),
            request.form.get("remote_name", ""),
            contest=contest_for_a_bot(page_account()),
        )
        return render_template("bot_token.html", name=name, token=token, status=status(page_actor()))
    return _submit_page()


@blueprint.post("/bots/<owner>/<name>/token/revoke")
@login_required
def revoke_token(owner: str, name: str) -> ResponseReturnValue:
    revoke_bot_token(store(), page_account(), f"{owner}/{name}", contest())
    flash(gettext("The token is revoked."))
    return redirect(bot_url(f"{owner}/{name}"))


@blueprint.post("/bots/<owner>/<name>/challenges")
@limited(CHALLENGES)
@login_required
def new_challenge(owner: str, name: str) -> ResponseReturnValue:
    with shown_on_the_form():
        opponent = request.form.get("opponent", "").strip()
        wanted = with_the_pool(NewChallenge, request.values, bot=f"{owner}/{name}", opponent=opponent)
        rules = wanted.chosen_rules()
        made = challenge(store(), page_account(), wanted.bot, wanted.opponent, rules, wanted.deals, contest())
        return redirect(url_for("tournaments.tournament", number=made))
    return bot(owner, name)


@blueprint.post("/bots/<owner>/<name>")
@login_required
def change(owner: str, name: str) -> ResponseReturnValue:
    with shown_on_the_form():
        changes = _typed_change().model_dump()
        change_bot(store(), page_account(), settings(), f"{owner}/{name}", **changes, contest=contest())
        flash(gettext("Saved."))
        return redirect(bot_url(f"{owner}/{name}"))
    return bot(owner, name)


@blueprint.get("/bots/<owner>/<name>/versions/<int:number>")
@login_required
def version(owner: str, name: str, number: int) -> str:
    return _version_page(f"{owner}/{name}", number)


@blueprint.post("/bots/<owner>/<name>/versions/<int:number>")
@login_required
def delete(owner: str, name: str, number: int) -> ResponseReturnValue:
    with shown_on_the_form():
        require_tick()
        delete_version(store(), page_account(), f"{owner}/{name}", number, contest())
        flash(gettext("The files of version %(number)s are deleted.", number=number))
        return redirect(bot_url(f"{owner}/{name}"))
    return _version_page(f"{owner}/{name}", number)


@blueprint.get("/bots/<owner>/<name>/versions/<int:number>/source")
@limited(DOWNLOADS)
@login_required
def source(owner: str, name: str, number: int) -> Response:
    return source_download(page_account(), owner, name, number)


@blueprint.get("/bots/<owner>/<name>/versions/<int:number>/fault")
@login_required
def fault(owner: str, name: str, number: int) -> Response:
    record = reports.version_report(store(), page_account(), f"{owner}/{name}", number, contest()).record
    return streamed_download(iter([f"{record}\n"] if record else []), "application/jsonl", "fault.jsonl")


def _typed_change() -> BotChange:
    form = request.form
    # A browser sends nothing for a box that is not ticked, so a hidden field says that the form had the boxes.
    had_boxes = "entry" in form
    return from_fields(
        BotChange,
        form,
        rules=form.getlist("rules") if had_boxes else None,
        players=form.getlist("players") if had_boxes else None,
        active_version=form.get("activate"),
        unbench="unbench" in form,
        entry=form.get("named"),
    )


def _version_page(name: str, number: int) -> str:
    report = reports.version_report(store(), page_account(), name, number, contest())
    return render_template(
        "version.html", report=report, bot=reports.bot_info(store(), page_account(), name, Page(1, 1), contest())
    )


def _submit_page() -> str:
    g.page_path = url_for("bots.submit")
    team = contest_info(store(), page_account(), contest()).team
    own, more = (
        reports.page_of_bots(store(), page_account(), team, Page(1, PAGE_SIZE), contest()) if team else ([], False)
    )
    present = [contest_info(store(), page_account(), slug) for slug in likely_contests(store(), page_account())]
    elsewhere = [other for other in present if other.slug != contest() and not other.is_default]
    return render_template(
        "submit.html", elsewhere=elsewhere, status=status(page_actor()), limits=bundle, bots=own, more=more
    )
