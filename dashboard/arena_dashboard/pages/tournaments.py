"""Tournaments: following them, making them and steering them."""

import hashlib

from apiflask import APIBlueprint
from flask import flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_login import login_required

from arena.bots import QUICK
from arena.competition.terms import DEFAULT_DEALS, Terms
from arena.competition.timetable import Timetable, zone_names
from arena.errors import InputError
from arena.service.permissions import Right, require
from arena.service.tournaments import control as tournament_control
from arena.service.tournaments import reports
from arena.service.tournaments.announce import TournamentRequest, announce, preview
from arena.service.tournaments.disqualification import disqualify, preview_disqualification
from arena_dashboard.context import STANDINGS_A_PAGE, number, requested_page, requested_pool, store
from arena_dashboard.errors import shown_on_the_form
from arena_dashboard.security import page_account, page_actor

blueprint = APIBlueprint("tournaments", __name__, url_prefix="/tournaments", enable_openapi=False)

_MATCHES = 10


@blueprint.get("")
def tournaments() -> str:
    summaries, more = reports.page_of_tournaments(store(), page_actor(), requested_page())
    return render_template("tournaments.html", summaries=summaries, more=more)


@blueprint.route("/new", methods=["GET", "POST"])
@login_required
def new() -> ResponseReturnValue:
    require(page_account(), Right.ORGANISE)
    expected, fingerprint = None, ""
    if request.method == "POST":
        with shown_on_the_form():
            wanted = _request()
            fingerprint = hashlib.sha256(ascii(wanted).encode()).hexdigest()
            if "create" in request.form and request.form.get("previewed", fingerprint) == fingerprint:
                return redirect(url_for("tournaments.tournament", number=announce(store(), page_account(), wanted)))
            expected = preview(store(), page_account(), wanted)
            if "create" in request.form:
                flash("Nothing was created, since the form has changed since its preview. Here is the new one.", "bad")
    return render_template(
        "new_tournament.html", preview=expected, previewed=fingerprint, house=QUICK, zones=zone_names(), usual=Terms()
    )


@blueprint.get("/<int:number>")
def tournament(number: int) -> str:
    report = reports.report(store(), page_actor(), number, requested_page(STANDINGS_A_PAGE))
    matches = reports.page_of_matches(store(), page_actor(), number, requested_page(_MATCHES, "matches"))
    return render_template("tournament.html", report=report, matches=matches)


@blueprint.post("/<int:number>")
@login_required
def control(number: int) -> ResponseReturnValue:
    form, news = request.form, "Done."
    with shown_on_the_form():
        if form.get("action") in ("cancel", "finish") and "sure" not in form:
            raise InputError("that cannot be undone: tick the box to confirm it")
        if "series" in form:
            news = "It will not recur."
            if tournament_control.end_series(store(), page_account(), number) != number:
                news += " This one had started or ended meanwhile, and is left as it is."
        elif action := next((known for known in tournament_control.ACTIONS if known == form.get("action")), None):
            tournament_control.control(store(), page_account(), number, action)
        elif "sure" in form:
            disqualify(store(), page_account(), number, form.get("bot", ""), form.get("reason", ""))
        else:
            consequences = preview_disqualification(store(), page_account(), number, form.get("bot", ""))
            summary = reports.summary(store(), page_account(), number)
            return render_template("disqualify.html", summary=summary, consequences=consequences)
        flash(news)
        return redirect(url_for("tournaments.tournament", number=number))
    return tournament(number)


def _request() -> TournamentRequest:
    form = request.form
    terms = Terms(
        number("deals", DEFAULT_DEALS),
        form.get("name", "").strip(),
        open="open" in form,
        bots_per_account=number("bots_per_account", Terms.bots_per_account),
        remote="remote" in form,
        wait_minutes=number("wait_minutes", Terms.wait_minutes, least=0),
        forfeit_limit=number("forfeit_percent", round(100 * Terms.forfeit_limit), least=0) / 100,
        timetable=Timetable(form.get("at") or None, form.get("cron") or None, form.get("timezone") or "UTC"),
        settle=number("settle", 0, least=0) if form.get("settle") else 0,
        max_games=number("max_games", 0) if form.get("max_games") else None,
    )
    return TournamentRequest(requested_pool(), terms, _lines("bots"), _lines("challengers"))


def _lines(field: str) -> list[str]:
    return [name for line in request.form.get(field, "").splitlines() if (name := line.strip())]
