"""`arena status`."""

import json
from itertools import count
from typing import Annotated, Any

import typer

from arena.cli import options as o
from arena.competition.entered_games import EnteredGames

_ONE_FAULT = {"result": "forfeited", "limit": 1}


def status(
    bot: Annotated[str | None, typer.Argument(metavar="NAME", help="Show this bot's latest verdict in full.")] = None,
    server: o.Server = None,
    token: o.Token = None,
    insecure: o.Insecure = False,
    tls_ca: o.TlsCa = None,
    as_json: o.Json = False,
) -> None:
    """List your bots on an arena."""
    from arena.cli.client import client_for, logged_in
    from arena.cli.verdict import print_verdict
    from arena.remote.api_client import bot_path
    from arena.text import printable

    client = logged_in(client_for(server, token, insecure, tls_ca))
    owner = client.call("GET", "/account")["name"]
    bots: list[dict[str, Any]] = []
    if bot:
        bots.append(client.call("GET", bot_path(bot if "/" in bot else f"{owner}/{bot}")))
        if versions := bots[0]["versions"]:
            bots[0]["latest"] = client.call("GET", f"{bot_path(bots[0]['name'])}/versions/{versions[0]['number']}")
    else:
        for page in count(1):
            answer = client.call("GET", "/bots", params={"owner": owner, "page": page})
            bots += answer["bots"]
            if not answer["more"]:
                break
    for found in bots:
        if found["benched"]:
            found["benchings"] = client.call("GET", f"{bot_path(found['name'])}/benchings")["benchings"]
    if as_json:
        print(json.dumps({"server": client.server, "account": owner, "bots": bots}))
        return
    print(f"{owner} at {client.server}" + ("" if bots else " has no bots yet. Next: arena submit mybot.py"))
    for found in bots:
        print(
            printable(
                f"  {found['name']}: {_condition(found)}. It enters {EnteredGames(found['rules'], found['players'])}."
            )
        )
        for benching in found.get("benchings", ()):
            print(printable(f"    The ladder ({benching['pool']}) has benched it. {benching['reason']}"))
            print("    Submit a new version, or put it back on its page.")
        if latest := found.get("latest"):
            print_verdict(f"\nVersion {latest['number']}:", latest, passed=False)
        if bot and client.call("GET", f"{bot_path(found['name'])}/records", params=_ONE_FAULT)["records"]:
            print(f"\nIt has forfeited games. To see why: arena games {o.word(bot)} --result forfeited")


def _condition(bot: dict[str, Any]) -> str:
    if bot["retired"]:
        return "retired"
    if bot["quarantined"]:
        return "quarantined, since workers kept dying in its matches: ask the organiser, or submit a new version"
    if bot["remote"]:
        return "remote, online" if bot["online"] else "remote, offline"
    latest, active = bot["versions"][0], bot["active_version"]
    news = "" if latest["number"] == active else f"; version {latest['number']}: {latest['state']}"
    return (f"version {active} is active" if active else "no active version") + news
