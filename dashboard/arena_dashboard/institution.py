"""Talking to the institution's OpenID provider, through Authlib. It checks the state, the nonce and the ID token."""

import hashlib
import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from flask import Flask, current_app, request
from werkzeug.wrappers import Response

from arena.errors import ArenaError, LoginError
from arena.messages import Message
from arena.service.accounts import form_receipts
from arena.service.accounts.institution import Identity
from arena.settings import Settings
from arena.store.database import Store
from arena.text import printable

_log = logging.getLogger(__name__)

TIMEOUT_SECONDS = 10
# A provider that hangs holds no more of the dashboard's threads than this.
_AT_ONCE, _WAIT_SECONDS = 30, 5
_UNREACHABLE = Message("the institution's login does not answer: try again later. Passwords still work here")


class ProviderDownError(ArenaError):
    pass


class Provider:
    def __init__(self, app: Flask, settings: Settings, store: Store) -> None:
        from authlib.integrations.flask_client import OAuth  # It is slow to import, and most arenas do without.

        self._store, self._claim, self._turns = store, settings.oidc_claim, threading.Semaphore(_AT_ONCE)
        self._client: Any = OAuth(app).register(
            "institution",
            client_id=settings.oidc_client_id,
            client_secret=settings.oidc_client_secret,
            server_metadata_url=settings.oidc_metadata_url,
            client_kwargs={
                "scope": "openid email" if self._claim == "email" else "openid email profile",
                "code_challenge_method": "S256",
                "default_timeout": TIMEOUT_SECONDS,
            },
        )

    def send_there(self, way_back: str) -> Response:
        with self._asking():
            answer: Response = self._client.authorize_redirect(way_back)
        return answer

    def identity_of_this_request(self) -> Identity:
        """Return who the provider has sent back. Raises LoginError or ProviderDownError."""
        with self._asking():
            token = self._client.authorize_access_token()
            id_token = claims = token["userinfo"]
            wanted = {self._claim, "email_verified"} if self._claim == "email" else {self._claim}
            if not wanted <= id_token.keys() and "userinfo_endpoint" in self._client.server_metadata:
                claims = self._client.userinfo(token=token)
        # The state is in a cookie, of which an old copy would still have it.
        if not form_receipts.open_receipt(self._store, hashlib.sha256(request.args["state"].encode()).hexdigest()):
            raise LoginError("that login has been used already: try again")
        return Identity.of(id_token, claims, self._claim)

    @contextmanager
    def _asking(self) -> Iterator[None]:
        from authlib.common.errors import AuthlibBaseError
        from joserfc.errors import JoseError

        if not self._turns.acquire(timeout=_WAIT_SECONDS):
            raise ProviderDownError(_UNREACHABLE)
        try:
            yield
        except OSError as error:  # The errors of requests are among these.
            _log.warning("the institution's login failed: %s", error)
            raise ProviderDownError(_UNREACHABLE) from None
        except (AuthlibBaseError, JoseError, LookupError, ValueError, TypeError, AttributeError, RuntimeError) as error:
            # Anyone can put an error into the address, so only the log has its words.
            _log.warning("the institution's login was refused: %s", printable(repr(error))[:300])
            raise LoginError(
                "the institution's login was cancelled, or its answer was not valid: try again. If that goes on, the "
                "organiser finds the cause in the log"
            ) from None
        finally:
            self._turns.release()


def attach(app: Flask, settings: Settings, store: Store) -> None:
    app.extensions["institution"] = Provider(app, settings, store) if settings.oidc_issuer else None


def provider() -> Provider | None:
    attached: Provider | None = current_app.extensions["institution"]
    return attached
