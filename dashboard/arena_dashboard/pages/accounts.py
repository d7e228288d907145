"""Getting an account, logging in, and one's own password, tokens and data."""

import time

from apiflask import APIBlueprint
from flask import Response, flash, g, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext
from flask_login import login_required

from arena.competition.pool import DEFAULT_CONTEST
from arena.errors import NotFoundError
from arena.service.accounts import api_tokens, logins, registration
from arena.service.accounts.institution import Identity, link, log_in_by_institution
from arena.service.contests.reports import usual_contest
from arena.service.mail import outbox
from arena_dashboard.context import address, client_address, contest, rate_limits, store
from arena_dashboard.errors import shown_on_the_form
from arena_dashboard.institution import Provider, provider
from arena_dashboard.rate_limits import OWN_DATA, REGISTRATIONS, RESETS_BY_ADDRESS, limited, posting
from arena_dashboard.security import end_session, page_account, page_actor, page_on_this_site, start_session
from arena_dashboard.transfers import own_data_download

blueprint = APIBlueprint("accounts", __name__, enable_openapi=False)

_LINKING_SECONDS = 600


def _typed(field: str) -> str:
    return request.form.get(field, "")


@blueprint.route("/register", methods=["GET", "POST"])
@limited(REGISTRATIONS, when=posting)
def register() -> ResponseReturnValue:
    if request.method == "POST":
        with shown_on_the_form():
            start_session(registration.register(store(), _typed("name"), _typed("password"), _typed("invite")))
            return redirect(_next_page() or url_for("workshop.page"))
    return render_template("register.html", registration=registration.registration_mode(store(), page_actor()))


@blueprint.route("/login", methods=["GET", "POST"])
def log_in() -> ResponseReturnValue:
    if request.method == "POST":
        with shown_on_the_form(), rate_limits().password_check(_typed("name"), client_address()):
            start_session(logins.log_in(store(), _typed("name"), _typed("password")))
            return redirect(_next_page() or _first_page("bots.submit"))
    return render_template("login.html")


@blueprint.get("/institution/login")
def go_to_the_institution() -> ResponseReturnValue:
    """A link leads here and no form, since the pages' policy lets no form lead to another site."""
    with shown_on_the_form():
        answer = _provider().send_there(address() + url_for("accounts.back_from_the_institution"))
        session["next_page"] = _next_page()
        return answer
    return _login_page()


@blueprint.get("/institution/callback")
def back_from_the_institution() -> ResponseReturnValue:
    with shown_on_the_form():
        identity, next_page = _provider().identity_of_this_request(), session.get("next_page")
        if found := log_in_by_institution(store(), identity):
            start_session(found)
            return redirect(next_page or _first_page("workshop.page"))
        session["identity"] = [time.time() + _LINKING_SECONDS, *identity]
        return redirect(url_for("accounts.link_the_institution", next=next_page))
    return _login_page()


@blueprint.route("/institution/link", methods=["GET", "POST"])
def link_the_institution() -> ResponseReturnValue:
    """Someone whom the institution knows, and no class list does, may have an account with a password."""
    until, *parts = session.get("identity", [0])
    if until < time.time():
        return redirect(url_for("accounts.log_in", next=_next_page()))
    if request.method == "POST":
        with shown_on_the_form(), rate_limits().password_check(_typed("name"), client_address()):
            link(store(), found := logins.log_in(store(), _typed("name"), _typed("password")), Identity(*parts))
            start_session(found)
            flash(gettext("From now on, your institution's login leads to this account."))
            return redirect(_next_page() or _first_page("accounts.account"))
    return render_template("link_institution.html", identity=Identity(*parts))


@blueprint.route("/forgot", methods=["GET", "POST"])
@limited(RESETS_BY_ADDRESS, when=posting)
def forgot() -> ResponseReturnValue:
    if request.method == "POST":
        with shown_on_the_form():
            rate_limits().count_a_reset(_typed("name"))
            outbox.ask_for_a_reset(store(), page_actor(), _typed("name"))
            flash(
                gettext("If that account has an address, a link is on its way. If none comes, ask the staff for one.")
            )
            return redirect(url_for("accounts.forgot"))
    return render_template("forgot.html")


@blueprint.post("/logout")
def log_out() -> ResponseReturnValue:
    end_session()
    return redirect(url_for("front.home"))


@blueprint.route("/setup/<token>", methods=["GET", "POST"])
def set_up(token: str) -> ResponseReturnValue:
    logins.check_link(store(), "setup", token)
    if request.method == "POST":
        with shown_on_the_form():
            start_session(registration.become_organiser(store(), token, _typed("name"), _typed("password")))
            return redirect(url_for("organiser.desk"))
    return render_template("setup.html")


@blueprint.route("/reset/<token>", methods=["GET", "POST"])
def reset(token: str) -> ResponseReturnValue:
    name = logins.check_link(store(), "reset", token)
    if request.method == "POST":
        with shown_on_the_form():
            start_session(logins.reset_password(store(), token, _typed("password")))
            flash(gettext("Your password is set. Any earlier logins and tokens are revoked."))
            return redirect(_first_page("accounts.account"))
    return render_template("reset.html", name=name)


@blueprint.get("/account")
@login_required
def account() -> str:
    return _account_page()


@blueprint.post("/account/password")
@login_required
def change_password() -> ResponseReturnValue:
    with shown_on_the_form(), rate_limits().password_check(page_account().name, client_address()):
        logins.change_password(store(), page_account(), _typed("old"), _typed("password"))
        start_session(page_account())
        flash(
            gettext(
                "Your password is changed. Other browsers are logged out and your API tokens are revoked, "
                "so run arena login again. Bot tokens still work."
            )
        )
        return redirect(url_for("accounts.account"))
    return _account_page()


@blueprint.post("/account/reminders")
@login_required
def set_reminders() -> ResponseReturnValue:
    outbox.set_reminders(store(), page_account(), "reminders" in request.form)
    flash(gettext("Saved."))
    return redirect(url_for("accounts.account"))


@blueprint.get("/account/data.zip")
@limited(OWN_DATA)
@login_required
def own_data() -> Response:
    return own_data_download(page_account())


@blueprint.post("/account/tokens")
@login_required
def new_token() -> str:
    with shown_on_the_form():
        limited = "upload_only" in request.form
        return _account_page(api_tokens.new_api_token(store(), page_account(), _typed("label"), upload_only=limited))
    return _account_page()


@blueprint.post("/account/tokens/<int:number>/revoke")
@login_required
def revoke_token(number: int) -> ResponseReturnValue:
    api_tokens.revoke_token(store(), page_account(), number)
    flash(gettext("The token is revoked."))
    return redirect(url_for("accounts.account"))


def _provider() -> Provider:
    if found := provider():
        return found
    raise NotFoundError("this arena has no institution's login")


def _login_page() -> str:
    g.page_path = url_for("accounts.log_in")
    return render_template("login.html")


def _next_page() -> str | None:
    return page_on_this_site(request.args.get("next", ""))


def _first_page(endpoint: str) -> str:
    """A member of a course lands on its front page, and anyone else on this endpoint."""
    slug = usual_contest(store(), page_account()) if contest() == DEFAULT_CONTEST else contest()
    return url_for(endpoint) if slug == DEFAULT_CONTEST else url_for("contests.front", contest=slug)


def _account_page(new_token: str | None = None) -> str:
    g.page_path = url_for("accounts.account")
    tokens, access = api_tokens.own_tokens(store(), page_account()), logins.own_access(store(), page_account())
    return render_template("account.html", tokens=tokens, access=access, new_token=new_token)
