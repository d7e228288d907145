"""Sharing the dashboard among its clients, so that no slow or greedy one can stop the rest.

The server has many threads, most of which only wait. This middleware decides how many of them do any work.
"""

import json
import re
import threading
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from functools import partial
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug.wrappers import Response
from werkzeug.wsgi import ClosingIterator

THREADS = 200
OPEN_REQUESTS_BY_ADDRESS = 150
"""A whole class may share one address. Downloads count until their last piece is sent."""
_WORKING = 8
_WORKING_BY_ADDRESS = 4
# These cost next to nothing, so they never wait.
_CHEAP_PATHS = ("/healthz", "/static/", "/chart.js", "/editor/")
# These wait for another server, and limit themselves. With turns, a provider that hangs would stop every page.
_WAITING_PATHS = ("/institution/login", "/institution/callback")
_PARTICULARS = re.compile(r"[0-9]+|(?<=/bots/)[^/]+(?:/[^/]+)?")
_MOST_LANES = 500


@dataclass
class _Client:
    open_requests: int = 0
    turns: threading.Semaphore = field(default_factory=lambda: threading.Semaphore(_WORKING_BY_ADDRESS))
    lanes: dict[str, threading.Lock] = field(default_factory=dict)


class FairShares:
    def __init__(self, app: WSGIApplication) -> None:
        self._app = app
        self._turns = threading.Semaphore(_WORKING)
        self._clients: dict[str, _Client] = {}
        self._lock = threading.Lock()

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if environ.get("PATH_INFO", "").startswith(_CHEAP_PATHS):
            return self._app(environ, start_response)
        address = environ.get("REMOTE_ADDR", "")
        client = self._admit(address)
        if client is None:
            refusal = json.dumps({"error": "too many requests from this address are open: try again shortly"})
            return Response(refusal, 429, {"Retry-After": "5"}, "application/json")(environ, start_response)
        leave = partial(self._leave, address)
        try:
            if environ.get("PATH_INFO") in _WAITING_PATHS:
                return ClosingIterator(self._app(environ, start_response), leave)
            with self._lane(client, environ), client.turns, self._turns:
                return ClosingIterator(self._app(environ, start_response), leave)
        except BaseException:
            leave()
            raise

    def _lane(self, client: _Client, environ: WSGIEnvironment) -> AbstractContextManager[object]:
        """One address reads one kind of page at a time, so many costly reads hold up only each other."""
        if environ.get("REQUEST_METHOD") not in ("GET", "HEAD"):
            return nullcontext()
        kind = _PARTICULARS.sub("", environ.get("PATH_INFO", ""))
        with self._lock:
            return client.lanes.setdefault(
                kind if len(client.lanes) < _MOST_LANES or kind in client.lanes else "", threading.Lock()
            )

    def _admit(self, address: str) -> _Client | None:
        with self._lock:
            client = self._clients.setdefault(address, _Client())
            if client.open_requests >= OPEN_REQUESTS_BY_ADDRESS:
                return None
            client.open_requests += 1
            return client

    def _leave(self, address: str) -> None:
        with self._lock:
            self._clients[address].open_requests -= 1
            if not self._clients[address].open_requests:
                del self._clients[address]
