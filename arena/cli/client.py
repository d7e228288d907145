"""What the commands that talk to a running arena share."""

import getpass
import re
import shlex
import socket
import sys
from pathlib import Path
from urllib.parse import quote as url_quote

from arena.competition.pool import DEFAULT_CONTEST
from arena.errors import InputError, LoginError
from arena.remote.api_client import ApiClient, server_url
from arena.remote.credentials import Login, save_login, saved_logins


def client_for(
    server: str | None, token: str | None, insecure: bool, ca: Path | None, contest: str | None = DEFAULT_CONTEST
) -> ApiClient:
    """Make a client from the flags, or else from a saved login, whose token only ever goes to its own server."""
    saved = next((login for login in saved_logins() if server is None or login.server == server_url(server)), None)
    if saved:
        ca = ca or (Path(saved.tls_ca) if saved.tls_ca else None)
        client = ApiClient(saved.server, token or saved.token, insecure or saved.insecure, ca)
    elif server is None:
        raise InputError("which arena? Add --server URL, or run: arena login URL")
    else:
        client = ApiClient(server, token, insecure, ca)
    client.contest = contest
    return client


def logged_in(client: ApiClient, *, submits: bool = False) -> ApiClient:
    """Log in if need be, and find the user's contest if none is named. A bot is never submitted on a guess."""
    if client.token is None:
        if not sys.stdin.isatty():
            raise LoginError(f"you are not logged in there: run arena login {client.server}")
        log_in(client)
    if client.contest is None:
        slugs = client.call("GET", "/account")["contests"]
        if submits and len(slugs) > 1:
            raise InputError(f"you take part in several contests: add {' or '.join(f'--contest {s}' for s in slugs)}")
        client.contest = slugs[0]
    return client


def contest_path(client: ApiClient) -> str:
    return f"/contests/{url_quote(client.contest or DEFAULT_CONTEST, safe='')}"


def team_name(client: ApiClient) -> str:
    """Return the name under which the user's bots are in the client's contest."""
    account = client.call("GET", "/account")
    return str(account["team"] or account["name"])


def full_name(client: ApiClient, bot: str) -> str:
    return bot if "/" in bot else f"{team_name(client)}/{bot}"


def contest_flag(client: ApiClient) -> str:
    return f" --contest {shlex.quote(str(client.contest))}" if client.contest not in (None, DEFAULT_CONTEST) else ""


def log_in(client: ApiClient, name: str | None = None, *, register: bool = False, invite: str = "") -> None:
    client.check_safe_for_secrets()
    arena = client.call("GET", "/arena", public=True)  # This reports a wrong address before the user types anything.
    if arena.get("institution_login") and not (name or register):
        print(f"If you log in with your institution, make an API token at {client.server}/account", file=sys.stderr)
        name = _ask("That token, or your name if you have a password: ").strip()
        if re.fullmatch("(api|upload)_[0-9a-f]{48}", name):
            client.token = name
            client.call("GET", "/account")
            remember(client)
            return
    account = {"name": name or _ask(f"Name at {client.server}: "), "password": _ask("Password: ", secret=True)}
    client.token = None
    if register:
        if sys.stdin.isatty() and _ask("Password again: ", secret=True) != account["password"]:
            raise InputError("the two passwords differ")
        client.call("POST", "/accounts", json=account | {"invite": invite})
    label = f"arena login on {socket.gethostname()[:40]}"
    client.token = client.call("POST", "/login", json=account | {"label": label})["token"]
    remember(client)


def remember(client: ApiClient) -> None:
    assert client.token is not None
    save_login(Login(client.server, client.token, client.insecure, str(client.ca.absolute()) if client.ca else None))


def _ask(prompt: str, secret: bool = False) -> str:
    if not sys.stdin.isatty():
        return sys.stdin.readline().rstrip("\r\n")
    try:
        return getpass.getpass(prompt) if secret else input(prompt)
    except EOFError:
        raise InputError("no answer was given") from None
