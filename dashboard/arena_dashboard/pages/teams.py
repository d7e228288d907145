"""One's own team: its members, its results, and forming, joining or leaving one."""

from apiflask import APIBlueprint
from flask import flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext
from flask_login import login_required

from arena.errors import InputError
from arena.lab.trials.steps import STEPS
from arena.service.contests import own_team
from arena.service.contests.own_team import OwnTeam
from arena.service.marks.sheet import own_marks
from arena.service.paging import Page
from arena.service.submissions.reports import page_of_bots
from arena.service.workshop.reports import progress
from arena_dashboard.context import PAGE_SIZE, contest, store
from arena_dashboard.errors import shown_on_the_form
from arena_dashboard.rate_limits import NEW_TEAMS, limited
from arena_dashboard.security import page_account

blueprint = APIBlueprint("teams", __name__, url_prefix="/contests/<contest>/team", enable_openapi=False)


@blueprint.get("")
@login_required
def team() -> str:
    return _team_page(own_team.own_team(store(), page_account(), contest()))


@blueprint.post("")
@limited(NEW_TEAMS, when=lambda: request.form.get("action") in ("form", "rename"))
@login_required
def change() -> ResponseReturnValue:
    with shown_on_the_form():
        changed = _carry_out(request.form.get("action"))
        for bot in changed.retired:
            flash(gettext("%(bot)s rests, since nobody is left in its team.", bot=bot))
        return _team_page(changed) if changed.code else redirect(url_for("teams.team"))
    return _team_page(own_team.own_team(store(), page_account(), contest()))


def _carry_out(action: str | None) -> OwnTeam:
    who = store(), page_account(), contest()
    match action:
        case "enter":
            return own_team.enter_contest(*who)
        case "form":
            return own_team.form_team(*who, request.form.get("team_name", ""))
        case "rename":
            return own_team.rename_own_team(*who, request.form.get("new_name", ""))
        case "join":
            return own_team.join_team(*who, request.form.get("code", ""))
        case "code":
            return own_team.new_join_code(*who)
        case "leave":
            return own_team.leave_team(*who)
    raise InputError("the form names no action")


def _team_page(found: OwnTeam | None) -> str:
    bots, _ = page_of_bots(store(), page_account(), found.name, Page(1, PAGE_SIZE), contest()) if found else ([], False)
    marks = own_marks(store(), page_account(), contest())
    steps_won = progress(store(), page_account(), contest()).steps_won
    return render_template(
        "team.html", team=found, bots=bots, marks=marks, code_days=own_team.CODE_DAYS, steps=STEPS, steps_won=steps_won
    )
