"""A real SMTP server and an OpenID provider that others have written, both on loopback."""

import os
import re
import socket
import subprocess
import sys
from contextlib import closing, contextmanager, suppress
from email import message_from_bytes, policy
from pathlib import Path

import pytest
from aiosmtpd.controller import Controller

from benchmarks.support.servers import free_port
from benchmarks.support.waiting import wait_for
from tests.support import web
from tests.support.site import Site

PUBLIC_URL = "http://arena.example"
NOWHERE_TO_MAIL = {"smtp_url": "smtp://127.0.0.1:1", "mail_from": "arena@example.edu", "public_url": "http://localhost"}
"""Settings with which mail is queued, for tests that send none."""


class Mailbox:
    """It keeps all mail, but for the addresses in `refusals`, which get that answer."""

    def __init__(self):
        self.port, self.received, self.refusals, self._server = free_port(), [], {}, None
        self.settings = {"smtp_url": f"smtp://127.0.0.1:{self.port}", "mail_from": "Arena <arena@example.edu>"}

    def start(self, **options):
        self._server = Controller(self, hostname="127.0.0.1", port=self.port, ready_timeout=90, **options)
        self._server.start()

    def stop(self):
        if self._server:
            self._server.stop()
        self._server = None

    async def handle_RCPT(self, server, session, envelope, address, options):  # noqa: N802
        if address not in self.refusals:
            envelope.rcpt_tos.append(address)
        return self.refusals.get(address, "250 OK")

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        self.received.append((envelope.rcpt_tos, message_from_bytes(envelope.content, policy=policy.default)))
        return "250 OK"

    def take(self):
        """Return what has come since the last call, by its only recipient."""
        taken, self.received = self.received, []
        by_recipient = {address: message for (address,), message in taken}
        assert len(by_recipient) == len(taken)
        return by_recipient


def link_in(message):
    return re.search(r"^http\S+", message.get_content(), re.MULTILINE)[0]


class Provider:
    """It runs as a process of its own, with the older Authlib that it needs."""

    def __init__(self):
        port, env = free_port(), os.environ | {"PYTHONPATH": str(Path(__file__).parents[2] / ".venv" / "provider")}
        command = [sys.executable, "-m", "oidc_provider_mock", "--port", str(port), "--require-nonce", "true"]
        self._process = subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        self.address = f"http://localhost:{port}"
        self.settings = {"oidc_issuer": self.address, "oidc_client_id": "arena", "oidc_client_secret": "secret"}
        wait_for(self._answers, "the OpenID provider")

    def _answers(self):
        assert self._process.poll() is None, "the provider needs its Authlib: run make test"
        with suppress(web.TransportError):
            return web.get(f"{self.address}/jwks").is_success

    def close(self):
        self._process.kill()
        self._process.wait()

    def knows(self, subject, **claims):
        web.put(f"{self.address}/users/{subject}", json=claims).raise_for_status()

    def way_back(self, person, subject, start="/institution/login"):
        """Return the path to which the provider sends this person back."""
        answer = web.post(person.get(start).location, data={"sub": subject})
        return re.sub("^http://[^/]+", "", answer.headers["location"])

    def log_in(self, person, subject, **options):
        return person.get(self.way_back(person, subject, **options))


def site_with(store, **settings):
    store.settings = store.settings.model_copy(update=settings)
    return Site(store.settings, store)


@contextmanager
def server_that_hangs():
    """Yield the port of one that takes connections, and never says a word."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield listener.getsockname()[1]


@pytest.fixture
def mailbox():
    (mailbox := Mailbox()).start()
    yield mailbox
    mailbox.stop()


@pytest.fixture(scope="module")
def provider():
    with closing(Provider()) as provider:
        yield provider
