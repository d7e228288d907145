"""`arena login`."""

from typing import Annotated

import typer

from arena.cli import options as o


def login(
    url: Annotated[str | None, typer.Argument(metavar="URL", help="The arena's address, as in a browser.")] = None,
    server: o.Server = None,
    name: Annotated[str | None, typer.Option(metavar="NAME", help="Your account. Asked for if missing.")] = None,
    register: Annotated[bool, typer.Option("--register", help="Make the account first.")] = False,
    invite: Annotated[str, typer.Option(metavar="CODE", help="The invite code, if registering needs one.")] = "",
    token: o.Token = None,
    insecure: o.Insecure = False,
    tls_ca: o.TlsCa = None,
) -> None:
    """Log in to an arena, and remember it for the other commands.

    The password is asked for, or read from standard input.
    """
    from arena.cli.client import client_for, log_in, remember

    client = client_for(url or server, token, insecure, tls_ca)
    if not token:
        log_in(client, name, register=register or bool(invite), invite=invite)
    account = client.call("GET", "/account")
    remember(client)
    print(f"Logged in to {client.server} as {account['name']}. Next: arena submit mybot.py")
