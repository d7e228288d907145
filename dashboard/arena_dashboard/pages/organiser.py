"""The organiser's page."""

from apiflask import APIBlueprint
from flask import flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext
from flask_login import login_required

from arena.competition.ladder import DEFAULT_TARGET
from arena.messages import Message, sentences
from arena.service.accounts import registration
from arena.service.admin.automatic_backups import backup_status
from arena.service.admin.workload import workload
from arena.service.games import quarantine
from arena.service.ladders.switching import all_ladders
from arena.service.mail.outbox import undelivered
from arena.service.moderation.accounts import page_of_accounts
from arena.service.permissions import Right, require
from arena.service.tournaments import reports
from arena_dashboard.context import RECENT, address, contest, requested_page, status, store
from arena_dashboard.errors import shown_on_the_form
from arena_dashboard.pages.contests import switch_the_chosen_ladder
from arena_dashboard.security import page_account
from arena_dashboard.translations.wording import say

blueprint = APIBlueprint("organiser", __name__, url_prefix="/organiser", enable_openapi=False)
_INVITE_WARNINGS = {
    "open": Message("Registration is open, so anyone can register without this invite code."),
    "closed": Message("Registration is closed, so this invite code admits nobody."),
}


@blueprint.before_request
@login_required
def only_organisers() -> None:
    require(page_account(), Right.ORGANISE)


@blueprint.get("")
def desk() -> str:
    return _desk()


@blueprint.post("/registration")
def set_registration() -> ResponseReturnValue:
    registration.set_registration_mode(store(), page_account(), request.form.get("mode", ""))
    flash(gettext("Saved."))
    return redirect(url_for("organiser.desk"))


@blueprint.post("/invites")
def new_invite() -> str:
    with shown_on_the_form():
        code = registration.new_invite(store(), page_account(), request.form.get("label", ""))
        link = address() + url_for("accounts.register", invite=code)
        if warning := _INVITE_WARNINGS.get(registration.registration_mode(store(), page_account())):
            remedy = Message('Under "Who may register", choose "Those with an invite code".')
            flash(say(sentences([warning, remedy])), "bad")
        about = gettext("The invite code is in this link, and lasts %(days)s days.", days=registration.INVITE_DAYS)
        return _desk(secret=(about, link))
    return _desk()


@blueprint.post("/invites/<int:number>/revoke")
def revoke_invite(number: int) -> ResponseReturnValue:
    registration.revoke_invite(store(), page_account(), number)
    flash(gettext("The invite code is revoked."))
    return redirect(url_for("organiser.desk"))


@blueprint.post("/ladders")
def set_ladder() -> ResponseReturnValue:
    with shown_on_the_form():
        switch_the_chosen_ladder()
        flash(gettext("Saved."))
        return redirect(url_for("organiser.desk"))
    return _desk()


@blueprint.post("/release")
def release() -> ResponseReturnValue:
    with shown_on_the_form():
        quarantine.release_from_quarantine(store(), page_account(), request.form.get("bot", ""), contest())
        flash(gettext("It is released from quarantine."))
        return redirect(url_for("organiser.desk"))
    return _desk()


def _desk(secret: tuple[str, str] | None = None) -> str:
    g.page_path = url_for("organiser.desk")
    invites_page = requested_page(key="invites")
    listed, more = page_of_accounts(store(), page_account(), requested_page(key="accounts"), request.args.get("q", ""))
    return render_template(
        "organiser.html",
        status=status(page_account()),
        registration=registration.registration_mode(store(), page_account()),
        invites=registration.page_of_invites(store(), page_account(), invites_page),
        summaries=reports.page_of_tournaments(store(), page_account(), RECENT)[0],
        ladders=all_ladders(store(), page_account()),
        usual_target=DEFAULT_TARGET,
        accounts=listed,
        workload=workload(store(), page_account(), requested_page(key="failed")),
        quarantined=quarantine.quarantined_versions(store(), page_account()),
        more=more,
        secret=secret,
        backups=backup_status(store(), page_account()),
        undelivered=undelivered(store(), page_account(), requested_page(key="mail")),
    )
