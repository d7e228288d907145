"""Getting an account, logging in, and one's own password and tokens."""

from apiflask import APIBlueprint
from flask import flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext
from flask_login import login_required

from arena.competition.pool import DEFAULT_CONTEST
from arena.service.accounts import api_tokens, logins, registration
from arena.service.contests.reports import usual_contest
from arena_dashboard.context import client_address, contest, rate_limits, store
from arena_dashboard.errors import shown_on_the_form
from arena_dashboard.rate_limits import REGISTRATIONS, limited, posting
from arena_dashboard.security import end_session, page_account, page_actor, page_on_this_site, start_session

blueprint = APIBlueprint("accounts", __name__, enable_openapi=False)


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


def _next_page() -> str | None:
    return page_on_this_site(request.args.get("next", ""))


def _first_page(endpoint: str) -> str:
    """A member of a course lands on its front page, and anyone else on this endpoint."""
    slug = usual_contest(store(), page_account()) if contest() == DEFAULT_CONTEST else contest()
    return url_for(endpoint) if slug == DEFAULT_CONTEST else url_for("contests.front", contest=slug)


def _account_page(new_token: str | None = None) -> str:
    g.page_path = url_for("accounts.account")
    return render_template("account.html", tokens=api_tokens.own_tokens(store(), page_account()), new_token=new_token)
