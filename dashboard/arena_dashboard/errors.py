"""Turning errors into answers: JSON for programs, and pages for people."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

from apiflask import APIFlask
from flask import Response, g, jsonify, make_response, render_template, request
from flask_wtf.csrf import CSRFError
from sqlalchemy.exc import OperationalError
from werkzeug.exceptions import HTTPException

from arena.errors import ArenaError, ForbiddenError, InputError, LoginError, NotFoundError
from arena.messages import Message
from arena.store.database import cause_of, disk_is_full
from arena.store.schema import NewerSchemaError
from arena_dashboard.context import is_from_a_script
from arena_dashboard.institution import ProviderDownError
from arena_dashboard.rate_limits import TooOftenError
from arena_dashboard.translations.wording import say

_STATUSES = {
    NotFoundError: 404,
    LoginError: 401,
    ForbiddenError: 403,
    TooOftenError: 429,
    NewerSchemaError: 503,
    ProviderDownError: 503,
}

_ERROR = {"type": "object", "properties": {"error": {"type": "string"}}, "required": ["error"]}
_TITLES = {
    400: Message("Bad Request"),
    401: Message("Unauthorized"),
    403: Message("Forbidden"),
    404: Message("Not Found"),
    405: Message("Method Not Allowed"),
    429: Message("Too Many Requests"),
    500: Message("Internal Server Error"),
    503: Message("Service Unavailable"),
    507: Message("Insufficient Storage"),
}
# These stand in for Werkzeug's own descriptions, which cannot be translated.
_USUAL_CAUSES = {
    400: Message("the arena could not understand this request"),
    404: Message("nothing is at this address"),
    405: Message("that method is not allowed for this address"),
    413: Message("that request is too large"),
    500: Message("the arena has met an error of its own: tell the organiser, who finds its cause in the log"),
}


class DiskFullError(HTTPException):
    code = 507
    description = Message("the arena's disk is full, so nothing was stored: tell the organiser, and try again later")


def explain(app: APIFlask) -> None:
    app.config.update(HTTP_ERROR_SCHEMA=_ERROR, VALIDATION_ERROR_SCHEMA=_ERROR, VALIDATION_ERROR_STATUS_CODE=400)

    @app.errorhandler(ArenaError)
    def refused(error: ArenaError) -> Response:
        return _answer(_status_of(error), str(error))

    @app.errorhandler(HTTPException)
    def failed(error: HTTPException) -> Response:
        message = error.description or error.name
        if isinstance(error, CSRFError):
            message = Message("this form has expired, or cookies are off: go back, reload the page and try again")
        elif error.code == 413 and (limit := (request.max_content_length or 0) >> 20):
            message = Message("that is over the limit of {limit} MiB", limit=limit)
        elif error.code == 404 or (error.description == type(error).description and not isinstance(message, Message)):
            message = _USUAL_CAUSES.get(error.code or 500, _USUAL_CAUSES[400])
        response = _answer(error.code or 500, message, expired=isinstance(error, CSRFError))
        response.headers.extend((name, value) for name, value in error.get_headers() if name != "Content-Type")
        return response

    @app.errorhandler(RecursionError)
    def nested(_: RecursionError) -> Response:
        return _answer(400, Message("the request is nested too deeply"))

    @app.errorhandler(OperationalError)
    def database_down(error: OperationalError) -> Response:
        app.logger.warning("the database failed: %s", cause_of(error))
        g.database_down = True
        if disk_is_full(error.orig):
            return failed(DiskFullError())
        return _answer(503, Message("the database cannot be reached: try again shortly"))

    @app.errorhandler(OSError)
    def disk_full(error: OSError) -> Response:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise error
        app.logger.warning("the temporary folder's disk is full")
        return failed(DiskFullError())

    @app.after_request
    def mark_refused_form(response: Response) -> Response:
        if "form_error" in g:
            response.status_code = _status_of(g.form_error)
        return response


@contextmanager
def shown_on_the_form() -> Iterator[None]:
    """Catch a refusal within the block, so that the page rendered next shows it above what the reader had typed."""
    try:
        yield
    except ArenaError as error:
        g.form_error = error


def is_confirmed() -> bool:
    """Say whether the form came with its box or its button "sure"."""
    return "sure" in request.form


def require_tick() -> None:
    """Refuse a form that cannot be undone, unless its box "sure" is ticked."""
    if not is_confirmed():
        raise InputError("that cannot be undone: tick the box to confirm it")


def _status_of(error: ArenaError) -> int:
    return next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 400)


def _answer(status: int, message: str, **for_scripts: object) -> Response:
    if request.path.startswith(("/api/", "/healthz", "/metrics")) or is_from_a_script():
        body = {"error": say(message), **for_scripts} if is_from_a_script() else {"error": message}
        return make_response(jsonify(body), status, {"WWW-Authenticate": "Bearer"} if status == 401 else {})
    title = _TITLES.get(status, _TITLES[400])
    return make_response(render_template("error.html", title=title, message=message, status=status), status)
