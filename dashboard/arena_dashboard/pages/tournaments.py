"""Tournaments: following them, making them and steering them."""

from functools import partial

from apiflask import APIBlueprint
from flask import flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_login import login_required

from arena.messages import Message, sentences
from arena.service.contests.reports import require_staff
from arena.service.copies.reports import likenesses_in_tournament
from arena.service.tournaments import control as tournament_control
from arena.service.tournaments import reports
from arena.service.tournaments.announce import announce
from arena.service.tournaments.choices import request_from
from arena.service.tournaments.disqualification import disqualify, preview_disqualification
from arena_dashboard.context import STANDINGS_A_PAGE, contest, requested_page, store
from arena_dashboard.current_contest import current_contest
from arena_dashboard.errors import is_confirmed, require_tick, shown_on_the_form
from arena_dashboard.pages.tournament_form import is_preview, tournament_form
from arena_dashboard.repeated_forms import previews
from arena_dashboard.security import page_account, page_actor
from arena_dashboard.translations.wording import say

blueprint = APIBlueprint("tournaments", __name__, url_prefix="/tournaments", enable_openapi=False)

_MATCHES = 10


@blueprint.get("")
def tournaments() -> str:
    summaries, more = reports.page_of_tournaments(store(), page_actor(), requested_page(), contest())
    return render_template("tournaments.html", summaries=summaries, more=more)


@blueprint.route("/new", methods=["GET", "POST"])
@previews(is_preview)
@login_required
def new() -> ResponseReturnValue:
    require_staff(store(), page_account(), contest())
    wanted = partial(request_from, contest=contest())
    return tournament_form(wanted, lambda choices: announce(store(), page_account(), wanted(choices)))


@blueprint.get("/<int:number>")
def tournament(number: int) -> str:
    g.page_path = url_for("tournaments.tournament", number=number)
    report = reports.report(store(), page_actor(), number, requested_page(STANDINGS_A_PAGE))
    g.contest = report.contest
    matches = reports.page_of_matches(store(), page_actor(), number, requested_page(_MATCHES, "matches"))
    shown, likenesses = current_contest(), None
    if shown and shown.may_run and report.audience != "everyone" and report.terms.format != "challenge":
        likenesses = likenesses_in_tournament(store(), page_actor(), number)
    return render_template("tournament.html", report=report, matches=matches, likenesses=likenesses)


@blueprint.post("/<int:number>")
@previews(lambda: request.form.keys().isdisjoint({"series", "action"}) and not is_confirmed())
@login_required
def control(number: int) -> ResponseReturnValue:
    form, news = request.form, [Message("Done.")]
    with shown_on_the_form():
        if form.get("action") in ("cancel", "finish"):
            require_tick()
        if "series" in form:
            news = [Message("It will not recur.")]
            if tournament_control.end_series(store(), page_account(), number) != number:
                news.append(Message("This one had started or ended meanwhile, and is left as it is."))
        elif action := next((known for known in tournament_control.ACTIONS if known == form.get("action")), None):
            tournament_control.control(store(), page_account(), number, action)
        elif is_confirmed():
            disqualify(store(), page_account(), number, form.get("bot", ""), form.get("reason", ""))
        else:
            consequences = preview_disqualification(store(), page_account(), number, form.get("bot", ""))
            summary = reports.summary(store(), page_account(), number)
            g.contest = summary.contest
            return render_template("disqualify.html", summary=summary, consequences=consequences)
        flash(say(sentences(news)))
        return redirect(url_for("tournaments.tournament", number=number))
    return tournament(number)
