"""The organiser's desk."""

from apiflask import APIBlueprint
from flask import flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_login import login_required

from arena.competition.ladder import DEFAULT_TARGET
from arena.service.accounts import admission
from arena.service.accounts import logins as accounts
from arena.service.admin.workload import workload
from arena.service.games import quarantine
from arena.service.ladders.planning import all_ladders, switch_ladder
from arena.service.tournaments import reports as tournament_report
from arena_dashboard.context import RECENT, address, number, requested_page, requested_pool, status, store
from arena_dashboard.errors import shown_on_the_form
from arena_dashboard.security import member

blueprint = APIBlueprint("organiser", __name__, url_prefix="/organiser", enable_openapi=False)


@blueprint.before_request
@login_required
def only_organisers() -> None:
    member().require_organiser()


@blueprint.get("")
def desk() -> str:
    return _desk()


@blueprint.post("/registration")
def set_registration() -> ResponseReturnValue:
    admission.set_registration(store(), member(), request.form.get("mode", ""))
    flash("Saved.")
    return redirect(url_for("organiser.desk"))


@blueprint.post("/invites")
def new_invite() -> str:
    with shown_on_the_form():
        code = admission.new_invite(store(), member(), request.form.get("label", ""))
        link = address() + url_for("accounts.register", invite=code)
        return _desk(secret=(f"The invite code is in this link, and lasts {admission.INVITE_DAYS} days.", link))
    return _desk()


@blueprint.post("/invites/<int:number>/revoke")
def revoke_invite(number: int) -> ResponseReturnValue:
    admission.revoke_invite(store(), member(), number)
    flash("The invite code is revoked.")
    return redirect(url_for("organiser.desk"))


@blueprint.post("/accounts/<name>/reset")
def reset_link(name: str) -> str:
    link = address() + url_for("accounts.reset", token=accounts.reset_token(store(), name))
    return _desk(secret=(f"Give this link to {name}. It sets a new password once, within a day.", link))


@blueprint.post("/ladders")
def set_ladder() -> ResponseReturnValue:
    with shown_on_the_form():
        switch_ladder(store(), requested_pool(), None if "off" in request.form else number("target", DEFAULT_TARGET))
        flash("Saved.")
        return redirect(url_for("organiser.desk"))
    return _desk()


@blueprint.post("/release")
def release() -> ResponseReturnValue:
    with shown_on_the_form():
        quarantine.release(store(), request.form.get("bot", ""))
        flash("It is released.")
        return redirect(url_for("organiser.desk"))
    return _desk()


def _desk(secret: tuple[str, str] | None = None) -> str:
    g.page_path = url_for("organiser.desk")
    invites_page = requested_page(key="invites")
    listed, more = admission.page_of_accounts(store(), member(), requested_page(key="accounts"))
    return render_template(
        "organiser.html",
        status=status(),
        registration=accounts.registration(store()),
        invites=admission.page_of_invites(store(), member(), invites_page),
        summaries=tournament_report.page_of_summaries(store(), RECENT)[0],
        ladders=all_ladders(store()),
        usual_target=DEFAULT_TARGET,
        accounts=listed,
        workload=workload(store(), member(), requested_page(key="failed")),
        quarantined=quarantine.quarantined(store()),
        more=more,
        secret=secret,
    )
