"""Carrying out each form once. After a double click or a reload, the repeat gets the answer that the first one got.

Every form on a page has a random key. Answers hold tokens and cookies, so they are stored encrypted, under a secret
that is derived from that key and from all that was sent. The database alone cannot open them.
"""

import base64
import hashlib
import hmac
import secrets
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from cryptography.fernet import Fernet
from flask import Response, abort, current_app, g, request, session
from flask.sessions import session_json_serializer
from flask_login import current_user
from sqlalchemy.exc import OperationalError

from arena.messages import Message
from arena.service.accounts import form_receipts
from arena.service.accounts.logins import LOGIN_SECONDS
from arena_dashboard.context import is_from_a_script, store

FIELD = "form_key"
_EXPIRED = Message("this form has expired: go back, reload the page and try again")
_WAIT_SECONDS = 30
_POLL_SECONDS = 0.05
_View = TypeVar("_View", bound=Callable[..., object])


def new_form_key() -> str:
    return secrets.token_hex(16)


def previews(when: Callable[[], bool]) -> Callable[[_View], _View]:
    """Declare when a route only shows what it would do. That needs no receipt, so it takes no write lock."""

    def declare(view: _View) -> _View:
        vars(view)["is_previewing"] = when
        return view

    return declare


def answer_if_repeated() -> Response | None:
    """Return the earlier answer if this very form was sent before, after waiting for it if need be."""
    if request.method != "POST" or request.path.startswith("/api/") or request.routing_exception:
        return None
    if is_from_a_script():
        return None
    if not request.form.get(FIELD):
        abort(400, _EXPIRED)
    if getattr(current_app.view_functions[str(request.endpoint)], "is_previewing", lambda: False)():
        return None
    g.sent_form = g.get("sent_form") or _SentForm()
    deadline = time.monotonic() + _WAIT_SECONDS
    while receipt := form_receipts.find_receipt(store(), g.sent_form.receipt_key):
        if receipt.answer:
            return _replay(g.sent_form, receipt.answer)
        if time.monotonic() > deadline:
            abort(409, Message("this form was sent before, and has no answer yet: look whether it has had its effect"))
        time.sleep(_POLL_SECONDS)
    return None


def claim_form() -> Response | None:
    """Let this request be the one that carries its form out, or return the answer of the one that was quicker."""
    while "sent_form" in g and "claimed_form" not in g:
        if form_receipts.open_receipt(store(), g.sent_form.receipt_key):
            g.claimed_form = g.sent_form
        elif answer := answer_if_repeated():
            return answer
    return None


def keep_answer(response: Response) -> Response:
    form: _SentForm | None = g.pop("claimed_form", None)
    if form is None:
        return response
    with suppress(OperationalError):  # The form has been carried out, and its sender must hear of that.
        if response.status_code >= 400:
            form_receipts.discard_receipt(store(), form.receipt_key)
            return response
        answer = {
            "status": response.status_code,
            "location": response.location,
            "body": response.get_data(as_text=True),
            "cookie": dict(session),
            "logins": [form.login, _login_in_the_cookie()],
        }
        sealed = form.cipher.encrypt(zlib.compress(session_json_serializer.dumps(answer).encode()))
        # A reload sends a form again only if its answer was a page, and that can stay open as long as the login lasts.
        seconds = form_receipts.RECEIPT_SECONDS if response.location else LOGIN_SECONDS
        form_receipts.close_receipt(store(), form.receipt_key, sealed, seconds)
    return response


class _SentForm:
    """What identifies the form of this request: its address, its key, its other fields and its files."""

    def __init__(self) -> None:
        files = []
        for name, file in request.files.items(multi=True):
            files.append((name, file.filename, hashlib.file_digest(file.stream, "sha256").digest()))  # type: ignore[call-overload]
            file.seek(0)
        sent = hashlib.sha256(ascii([request.full_path, list(request.form.items(multi=True)), files]).encode()).digest()
        self.receipt_key = hmac.digest(sent, b"receipt", "sha256").hex()
        self.cipher = Fernet(base64.urlsafe_b64encode(hmac.digest(sent, b"cipher", "sha256")))
        self.login = _login_in_the_cookie()


def _login_in_the_cookie() -> str | None:
    """Return the token of the browser's login, even if that has ended, as the first sending may have ended it."""
    token: str | None = current_user.get_id() or g.get("ended_login")
    return token


def _replay(form: _SentForm, sealed: bytes) -> Response:
    answer = session_json_serializer.loads(zlib.decompress(form.cipher.decrypt(sealed)).decode())
    # On a shared computer, going back after a logout must not show a token again.
    if form.login not in answer["logins"]:
        abort(400, _EXPIRED)
    # A browser drops the first answer of a double click, often with its cookie.
    session.clear()
    session.update(answer["cookie"])
    return Response(answer["body"], answer["status"], {"Location": answer["location"]} if answer["location"] else {})
