"""`arena connect`."""

from contextlib import suppress
from dataclasses import replace

from arena.cli import options as o
from arena.errors import InputError


def connect(
    bot: o.OwnBot,
    name: o.BotName = None,
    rules: o.EnteredRules = None,
    players: o.EnteredPlayers = None,
    server: o.Server = None,
    token: o.Token = None,
    insecure: o.Insecure = False,
    tls_ca: o.TlsCa = None,
) -> None:
    """Let a bot play in an arena from this machine.

    With a bot token as --token, no login is needed.
    """
    from arena.cli.client import client_for, logged_in, own_bot
    from arena.lab.prepare import prepared
    from arena.remote.bridge import bridge

    (source,) = prepared([own_bot(bot)])
    client = client_for(server, token, insecure, tls_ca)
    if token and token.startswith("bot_"):
        if rules or players:
            raise InputError("a bot token cannot change what the bot enters: do that on the bot's page")
        name = name or source.name
    else:
        wishes = {"name": name or source.name, "rules": rules or None, "players": players or None}
        enrolled = logged_in(client).call("POST", "/remote-bots", json=wishes)
        name, token = enrolled["name"], enrolled["token"]
    with suppress(KeyboardInterrupt), source.in_place() as hosted:
        bridge(
            replace(hosted, name=str(name), echo=True),
            client.gateway,
            str(token).strip(),
            lambda news: print(news, flush=True),
        )
