"""The JSON API, as the commands use it."""

import ssl
import weakref
from pathlib import Path
from typing import Any
from urllib.parse import quote as url_quote

import httpx

from arena.competition.pool import DEFAULT_CONTEST
from arena.errors import ArenaError, InputError, LoginError
from arena.remote.endpoint import Endpoint, is_loopback, refuse_clear_text
from arena.text import printable


class UnreachableError(ArenaError):
    """The arena did not answer, or said to try later."""


def server_url(text: str) -> str:
    """Return the scheme, host and port of an address as someone typed or pasted it, without any path."""
    try:
        url = httpx.URL(text.strip() if "://" in text else f"http://{text.strip()}")
        if url.scheme in ("http", "https") and url.host and (url.port or 0) < 2**16:
            return f"{url.scheme}://{url.netloc.decode()}"
    except (httpx.InvalidURL, ValueError):
        pass
    raise InputError(f"bad server address {text!r}: write it as in a browser, such as http://127.0.0.1:8000")


def bot_path(name: str) -> str:
    return f"/bots/{url_quote(name)}"


def _trusting(ca: Path) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=ca)
    except OSError as error:
        raise InputError(f"cannot use {ca} as a certificate file: {error.strerror}") from None
    # Python 3.13 turned this on. It refuses an authority that was made with plain `openssl req -x509`.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    return context


class ApiClient:
    """Calls one arena's API. `insecure` lets secrets travel without TLS, and `ca` holds certificates to trust."""

    def __init__(self, server: str, token: str | None = None, insecure: bool = False, ca: Path | None = None) -> None:
        self.server, self.token, self.insecure, self.ca = server_url(server), token, insecure, ca
        self.contest: str | None = DEFAULT_CONTEST
        """The contest that its calls are about."""
        self._url = httpx.URL(self.server)
        # No proxy is used for a loopback address, since it would carry the token to another machine.
        self._http = httpx.Client(
            timeout=httpx.Timeout(120, connect=10),
            verify=_trusting(ca) if ca else True,
            trust_env=not is_loopback(self._url.host),
        )
        weakref.finalize(self, self._http.close)

    def check_safe_for_secrets(self) -> None:
        """Raise InputError if a password or token would cross the network unencrypted without the user's consent."""
        refuse_clear_text(self._url.host, self._url.scheme == "https", self.insecure)

    def gateway(self) -> Endpoint:
        """Ask the arena for its gateway's address, and check that a bot's token may be sent there."""
        self.check_safe_for_secrets()  # Without this, a forged answer could name another gateway.
        offered = self.call("GET", "/arena", public=True)["gateway"]
        if offered is None:
            raise UnreachableError(f"the arena at {self.server} has no gateway running: ask its organiser")
        gateway = Endpoint(offered["address"], offered["tls"], self.ca)
        refuse_clear_text(gateway.host, gateway.tls, self.insecure)
        return gateway

    def call(self, method: str, path: str, *, public: bool = False, **body: Any) -> dict[str, Any]:
        """Make a request and return its JSON answer, or raise an ArenaError with the arena's message.

        `body` is passed on to httpx. A `public` call carries no token and no password, so it needs no encryption.
        """
        response = self._request(method, path, public, body)
        return {} if response.status_code == 204 else self._json_of(response)

    def download(self, path: str) -> bytes:
        """Return a file that the API offers, or raise an ArenaError with the arena's message."""
        response = self._request("GET", path, False, {})
        if not response.is_success:
            self._json_of(response)
        return response.content

    def _request(self, method: str, path: str, public: bool, body: dict[str, Any]) -> httpx.Response:
        headers = {}
        if not public:
            self.check_safe_for_secrets()
            headers = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        if self.contest:
            body["params"] = {**body.get("params", {}), "contest": self.contest}
        try:
            return self._http.request(method, f"{self.server}/api/v1{path}", headers=headers, **body)
        except httpx.HTTPError as error:
            if "CERTIFICATE_VERIFY_FAILED" in str(error):
                hint = "Its certificate must have that host's name, and its authority must be trusted (--tls-ca FILE)."
            elif self._url.scheme == "http":
                hint = "Is that the address of its pages?"
            else:
                hint = "Does it speak https, or only http?"
            raise UnreachableError(f"cannot reach the arena at {self.server} ({error}). {hint}") from None

    def _json_of(self, response: httpx.Response) -> dict[str, Any]:
        try:
            answer = response.json()
        except ValueError:
            answer = None
        status = response.status_code
        if response.is_success and isinstance(answer, dict):
            return answer
        message = f"{self.server} did not answer like an arena (status {status})"
        if isinstance(answer, dict) and "error" in answer:
            message = printable(str(answer["error"]))
        kinds = {400: InputError, 404: InputError, 413: InputError, 401: LoginError}
        raise kinds.get(status, UnreachableError if status > 500 else ArenaError)(message)
