"""Correcting a milestone. Each correction first says whose marks it changes."""

from collections.abc import Callable
from functools import partial

from apiflask import APIBlueprint
from flask import flash, g, redirect, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext
from flask_login import login_required

from arena.messages import Message
from arena.service.tournaments import reports
from arena.service.tournaments.milestones import appeals, corrections
from arena.service.tournaments.milestones.changed_marks import ChangedMark
from arena.service.tournaments.requests import Override
from arena_dashboard.context import from_fields, store
from arena_dashboard.errors import is_confirmed, shown_on_the_form
from arena_dashboard.pages.confirming import confirmation_page
from arena_dashboard.pages.tournaments import tournament
from arena_dashboard.repeated_forms import previews
from arena_dashboard.security import page_account

blueprint = APIBlueprint("corrections", __name__, url_prefix="/tournaments/<int:number>", enable_openapi=False)

_SHOWING = Message(
    "That cannot be undone. The team then knows the deals, so nobody gets an extension past this moment."
)


@blueprint.post("/<any(extensions,withdrawal,deadline,strike,requalification,override,showing):act>")
@previews(lambda: not is_confirmed())
@login_required
def correct(number: int, act: str) -> ResponseReturnValue:
    back = url_for("tournaments.tournament", number=number)
    with shown_on_the_form():
        question, correction = _asked_for(number, act)
        if not is_confirmed():
            changed_marks = correction(dry_run=True)
            g.contest = reports.summary(store(), page_account(), number).contest
            news = [] if changed_marks else [_SHOWING if act == "showing" else Message("No mark changes now.")]
            return confirmation_page(question, changed_marks, back, news)
        correction()
        flash(gettext("Done."))
        return redirect(back)
    return tournament(number)


def _asked_for(number: int, act: str) -> tuple[str, Callable[..., list[ChangedMark]]]:
    milestone, form = (store(), page_account(), number), request.form
    team, bot = form.get("team", ""), form.get("bot", "")
    if act == "extensions":
        question = Message("Give {team} the extension?", team=team)
        return question, partial(corrections.extend, *milestone, team, form.get("until", ""))
    if act == "withdrawal":
        question = Message("Withdraw the extension of {team}?", team=team)
        return question, partial(corrections.withdraw_extension, *milestone, team)
    if act == "deadline":
        question = Message("Move everyone's deadline?")
        return question, partial(corrections.move_deadline, *milestone, form.get("deadline", ""))
    if act == "requalification":
        question = Message("Take back the disqualification of {bot}?", bot=bot)
        return question, partial(corrections.requalify, *milestone, bot)
    if act == "showing":
        return Message("Show {team} its games?", team=team), partial(appeals.show_games, *milestone, team)
    who = form.get("who", "")
    if act == "override" and "points" in form:
        wanted = from_fields(Override, form)
        question = Message("Override the mark of {who}?", who=who)
        return question, partial(appeals.override, *milestone, who, wanted.points, wanted.reason)
    if act == "override":
        return Message("Withdraw the override for {who}?", who=who), partial(appeals.withdraw_override, *milestone, who)
    struck = form.get("struck") != "no"
    question = Message("Strike it from the marks?") if struck else Message("Put it back into the marks?")
    return question, partial(corrections.strike, *milestone, struck)
