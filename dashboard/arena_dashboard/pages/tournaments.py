"""Tournaments: following them, making them and steering them."""

from apiflask import APIBlueprint
from flask import flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_login import login_required

from arena.bots import QUICK
from arena.competition.terms import DEFAULT_DEALS, Terms
from arena.competition.timetable import Timetable, zone_names
from arena.errors import InputError
from arena.service.games import reports as game_report
from arena.service.tournaments import control as control_tournament
from arena.service.tournaments import reports as tournament_report
from arena.service.tournaments.announce import TournamentRequest, announce, preview
from arena_dashboard.context import STANDINGS_A_PAGE, number, requested_page, requested_pool, store
from arena_dashboard.errors import shown_on_the_form
from arena_dashboard.security import member, reader

blueprint = APIBlueprint("tournaments", __name__, url_prefix="/tournaments", enable_openapi=False)

_MATCHES = 10


@blueprint.get("")
def tournaments() -> str:
    summaries, more = tournament_report.page_of_summaries(store(), requested_page())
    return render_template("tournaments.html", summaries=summaries, more=more)


@blueprint.route("/new", methods=["GET", "POST"])
@login_required
def new() -> ResponseReturnValue:
    member().require_organiser()
    ahead = None
    if request.method == "POST":
        with shown_on_the_form():
            if "create" in request.form:
                return redirect(url_for("tournaments.tournament", number=announce(store(), _wish())))
            ahead = preview(store(), _wish())
    return render_template("new_tournament.html", preview=ahead, house=QUICK, zones=zone_names(), usual=Terms())


@blueprint.get("/<int:number>")
def tournament(number: int) -> str:
    report = tournament_report.report(store(), number, reader(), requested_page(STANDINGS_A_PAGE))
    matches = game_report.page_of_matches(store(), number, requested_page(_MATCHES, "matches"))
    return render_template("tournament.html", report=report, matches=matches)


@blueprint.post("/<int:number>")
@login_required
def control(number: int) -> ResponseReturnValue:
    form = request.form
    with shown_on_the_form():
        if action := next((known for known in control_tournament.ACTIONS if known == form.get("action")), None):
            if action in ("cancel", "finish") and "sure" not in form:
                raise InputError("that cannot be undone: tick the box to confirm it")
            control_tournament.control(store(), number, action, member())
        else:
            control_tournament.disqualify(store(), number, form.get("bot", ""), form.get("reason", ""), member())
        flash("Done.")
        return redirect(url_for("tournaments.tournament", number=number))
    return tournament(number)


def _wish() -> TournamentRequest:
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
    )
    return TournamentRequest(requested_pool(), terms, _lines("bots"), _lines("challengers"))


def _lines(field: str) -> list[str]:
    return [name for line in request.form.get(field, "").splitlines() if (name := line.strip())]
