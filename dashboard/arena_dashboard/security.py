"""Who is asking, and the guards around every request: sizes, rates, cookies, CSRF and headers."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta
from typing import NoReturn
from urllib.parse import quote as url_quote
from urllib.parse import unquote, urlsplit

from apiflask import HTTPTokenAuth
from flask import (
    Blueprint,
    Flask,
    Response,
    abort,
    current_app,
    flash,
    g,
    make_response,
    redirect,
    request,
    session,
    url_for,
)
from flask_babel import gettext
from flask_login import LoginManager, UserMixin, current_user, login_user, logout_user
from flask_wtf import CSRFProtect
from werkzeug.exceptions import BadHost
from werkzeug.wrappers import Response as BaseResponse

from arena.errors import ForbiddenError, LoginError
from arena.hosting.bundle import MAX_PACKED_BYTES
from arena.service.accounts import api_tokens, logins
from arena.service.contests import list_files
from arena.service.contests.settings import MAX_TEXT
from arena.service.permissions import Account, Actor, Right, may
from arena.service.workshop.requests import MAX_SOURCE_BYTES
from arena.settings import Settings
from arena.store import config
from arena.store.database import Store
from arena.text import quote
from arena_dashboard import context, rate_limits, repeated_forms

_REQUEST_BYTES = 64 << 10
_UPLOAD_BYTES = {
    **dict.fromkeys(["bots.submit", "bots_api.submit"], MAX_PACKED_BYTES),
    # After its preview, the form sends the file again in base64.
    **dict.fromkeys(["members.import_list", "members_api.import_list"], 2 * list_files.MAX_BYTES),
}
# A character of Markdown can take twelve bytes on its way.
_TEXT_BYTES = 12 * MAX_TEXT
_TEXT_BLUEPRINTS = ("contests", "contests_api")
# A byte of the editor's text takes three on its way.
_SOURCE_BYTES = 4 * MAX_SOURCE_BYTES
_SOURCE_BLUEPRINTS = ("workshop_scripts", "trials_api")
_UPLOAD_TOKEN_ROUTES = ("bots_api.submit", "bots_api.version", "accounts_api.account")
_FILE_ROUTES = ("static", "guides.chart_library", "guides.editor_library")
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}

bearer = HTTPTokenAuth(description="An API token, from POST /api/v1/login or the account page.")


@dataclass
class _LoggedInUser(UserMixin):  # type: ignore[misc]
    account: Account
    login_token: str

    def get_id(self) -> str:
        return self.login_token


def protect(app: Flask, settings: Settings, store: Store, token_only: Iterable[Blueprint]) -> None:
    """Add the guards to the app. No cookie lets a `token_only` route change anything, so those skip the CSRF check."""
    app.config.update(
        SECRET_KEY=config.secret(store, "cookie"),
        SESSION_COOKIE_NAME="arena_session",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_COOKIE_SECURE=(settings.public_url or "").startswith("https:"),
        PERMANENT_SESSION_LIFETIME=timedelta(seconds=logins.LOGIN_SECONDS),
        MAX_CONTENT_LENGTH=_REQUEST_BYTES,
        WTF_CSRF_TIME_LIMIT=None,
    )

    @app.before_request
    def check_host() -> Response | None:
        # Without a host no link can be made, so not even the error page can be rendered.
        if isinstance(request.routing_exception, BadHost):
            return make_response({"error": "the Host header is not a host's name"}, 400)
        return None

    @app.before_request
    def check_body() -> None:
        if request.blueprint in _TEXT_BLUEPRINTS:
            request.max_content_length = _TEXT_BYTES + _REQUEST_BYTES
        if request.blueprint in _SOURCE_BLUEPRINTS:
            request.max_content_length = request.max_form_memory_size = _SOURCE_BYTES
        if request.endpoint in _UPLOAD_BYTES:
            request.max_content_length = _UPLOAD_BYTES[request.endpoint] + _REQUEST_BYTES
            request.max_form_memory_size = 2 * list_files.MAX_BYTES
        elif request.path.startswith("/api/") and request.get_data():
            # It would otherwise be read as empty, and the request would succeed with defaults.
            if not request.is_json:
                abort(415, 'send the body as JSON, with the header "Content-Type: application/json"')
            if not isinstance(request.get_json(silent=True), dict):
                abort(400, "the body is not a valid JSON object")
            # Pydantic cannot name a field that is no valid Unicode.
            for key in request.get_json():
                if not key.isprintable():
                    abort(400, f"unknown field {quote(key)}")

    app.before_request(_limit_rate)
    # A repeat is recognised before the check for CSRF, since the first sending may have changed the cookie.
    app.before_request(repeated_forms.answer_if_repeated)
    csrf = CSRFProtect(app)
    for blueprint in token_only:
        csrf.exempt(blueprint)

    login_manager = LoginManager(app, add_context_processor=False)
    login_manager.unauthorized_handler(_ask_to_log_in)
    app.before_request(repeated_forms.claim_form)
    app.after_request(repeated_forms.keep_answer)
    app.jinja_env.globals.update(
        form_key=repeated_forms.new_form_key,
        logged_in=logged_in_account,
        may_organise=lambda: may(page_actor(), Right.ORGANISE),
    )

    @login_manager.user_loader  # type: ignore[untyped-decorator]
    def load_user(login_token: str) -> _LoggedInUser | None:
        account = logins.account_for_login(store, login_token)
        if account is None:
            g.ended_login = login_token
            return None
        return _LoggedInUser(account, login_token)

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        if request.endpoint not in _FILE_ROUTES:
            response.headers["Cache-Control"] = "no-store"  # On a shared computer, Back must show nothing private.
        return response


def start_session(account: Account) -> None:
    token, kept = (
        logins.begin_login(context.store(), account),
        {key: session[key] for key in ("play",) if key in session},
    )
    end_session()
    session.update(kept)
    login_user(_LoggedInUser(account, token))


def end_session() -> None:
    """Log this browser out, on the server too."""
    if token := current_user.get_id():
        logins.end_login(context.store(), token)
    logout_user()
    g.pop("ended_login", None)
    session.clear()


def page_on_this_site(target: str) -> str | None:
    """Return `target` if it is the path of a page here. Otherwise a link to the login could send people anywhere."""
    is_path = re.fullmatch(r"/[a-z][^\s\\]*", target) and target.isprintable()
    return target if is_path and current_app.url_map.bind("").test(unquote(urlsplit(target).path), "GET") else None


def _ask_to_log_in() -> BaseResponse:
    """Send a visitor to the login, and from there back to the page that they asked for, or that had their form."""
    target = f"{url_quote(request.path)}?{request.query_string.decode('latin-1')}".rstrip("?")
    if request.method == "POST":
        target = re.sub("^https?://[^/]*", "", request.referrer or target)
        flash(gettext("Nothing was done, since you were not logged in. Log in, and send the form again."))
    return redirect(url_for("accounts.log_in", next=page_on_this_site(target)))


def _limit_rate() -> None:
    """Count the request against the default limits, and then against those that its route has declared."""
    account = _account_asking()
    whose = {"address": context.client_address()}
    if account:
        whose["account"] = str(account.id)
    if request.blueprint == "play":
        whose["game"] = session.get("play", "")
    view = current_app.view_functions.get(request.endpoint or "")
    for limit in (*_default_limits(account), *rate_limits.own_limits(view)):
        exempt = account and may(account, Right.EXCEED_QUOTAS) and limit.by == "account" and not limit.general
        if limit.by in whose and not exempt:
            context.rate_limits().count(limit, whose[limit.by])


def _default_limits(account: Account | None) -> list[rate_limits.Limit]:
    general = rate_limits.REQUESTS_BY_ACCOUNT if account else rate_limits.REQUESTS_BY_ADDRESS
    # Moves and saves have limits of their own, and one who has made too many changes must still get out.
    is_harmless = request.endpoint == "play.move" or (
        account and request.endpoint in ("accounts.log_out", "workshop_scripts.save_draft")
    )
    if request.method in ("GET", "HEAD", "OPTIONS") or is_harmless:
        return [general]
    return [general, rate_limits.CHANGES if account else rate_limits.VISITORS_FORMS]


def _account_asking() -> Account | None:
    if request.endpoint in _FILE_ROUTES:
        return None  # These are served without the database.
    # Pages go by the cookie alone, so a token must not move their counts to another account.
    if request.path.startswith(("/api/", "/metrics")) and _sends_a_token():
        return _account_of_the_token()
    return logged_in_account()


def _sends_a_token() -> bool:
    return request.authorization is not None and request.authorization.type == "bearer"


def _account_of_the_token() -> Account | None:
    if "token_account" not in g:
        token = request.authorization.token if request.authorization else None
        g.token_account = api_tokens.account_for_api_token(context.store(), token or "")
    account: Account | None = g.token_account
    return account


def page_actor() -> Actor:
    """Return who is asking for a page: the account that the cookie stands for, or else a visitor."""
    return logged_in_account() or context.visitor()


def logged_in_account() -> Account | None:
    if "database_down" in g or not current_user.is_authenticated:
        return None
    account: Account = current_user.account
    return account


def page_account() -> Account:
    """Return who is asking, on a page that requires a login."""
    account = logged_in_account()
    assert account is not None
    return account


def api_account() -> Account:
    """Return whose token was sent, on an API route that requires one."""
    account = bearer.current_user
    assert isinstance(account, Account)
    return account


def api_actor() -> Actor:
    """Return who is reading, on an API route that anyone may read. The cookie counts, for the pages' own links."""
    if _sends_a_token():
        account = _account_of_the_token()
        return account if account and not account.upload_only else context.visitor()
    return page_actor()


@bearer.verify_token  # type: ignore[untyped-decorator]
def _check_token(_: str) -> Account | None:
    account = _account_of_the_token() if _sends_a_token() else None
    if account and account.upload_only and request.endpoint not in _UPLOAD_TOKEN_ROUTES:
        raise ForbiddenError("this token is only for uploading bots and reading their verdicts")
    return account


@bearer.error_processor
def _refuse_token(_: object) -> NoReturn:
    raise LoginError('this needs a valid API token: run arena login, or send "Authorization: Bearer TOKEN"')
