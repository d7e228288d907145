"""Before a milestone, where the teams stand. After it, why one got its result."""

from apiflask import APIBlueprint
from flask import g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_login import login_required

from arena.service.marks.feedback import feedback as feedback_for
from arena.service.tournaments import reports
from arena.service.tournaments.milestones import readiness
from arena_dashboard.context import requested_page, store
from arena_dashboard.errors import shown_on_the_form
from arena_dashboard.rate_limits import CHALLENGES, FEEDBACK, limited, posting
from arena_dashboard.security import page_account

blueprint = APIBlueprint("milestones", __name__, url_prefix="/tournaments/<int:number>", enable_openapi=False)


@blueprint.route("/practice", methods=["GET", "POST"])
@limited(CHALLENGES, when=posting)
@login_required
def practice(number: int) -> ResponseReturnValue:
    if request.method == "POST":
        with shown_on_the_form():
            readiness.practise(store(), page_account(), number)
            return redirect(url_for("milestones.practice", number=number))
    teams = readiness.readiness(store(), page_account(), number)
    return render_template("practice.html", teams=teams, milestone=_summary(number))


@blueprint.get("/feedback")
@limited(FEEDBACK)
@login_required
def feedback(number: int) -> str:
    found = feedback_for(store(), page_account(), number, requested_page(), request.args.get("team"))
    return render_template("feedback.html", feedback=found, milestone=_summary(number))


def _summary(number: int) -> reports.TournamentSummary:
    summary = reports.summary(store(), page_account(), number)
    g.contest = summary.contest
    return summary
