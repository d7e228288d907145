"""`arena submit`."""

import json
import sys

import typer

from arena.cli import options as o


def submit(
    bot: o.OwnBot,
    name: o.BotName = None,
    rules: o.EnteredRules = None,
    players: o.EnteredPlayers = None,
    server: o.Server = None,
    token: o.Token = None,
    insecure: o.Insecure = False,
    tls_ca: o.TlsCa = None,
    as_json: o.Json = False,
) -> None:
    """Upload a new version of a bot, and wait for its verdict."""
    from arena.cli.client import client_for, logged_in, own_bot
    from arena.cli.verdict import print_verdict
    from arena.remote.submission import await_verdict, upload

    source = own_bot(bot)
    client = logged_in(client_for(server, token, insecure, tls_ca))
    report = upload(client, source.files, name or source.name, rules, players)
    title = f"{report['bot']} version {report['number']}"
    print(f"Uploaded {title}.", file=sys.stderr)
    try:
        report = await_verdict(client, report, lambda news: print(news, file=sys.stderr))
    except KeyboardInterrupt:
        print("The upload is kept. See its verdict with: arena status", file=sys.stderr)
        raise
    passed, active = report["state"] == "passed", report["active_version"]
    if as_json:
        print(json.dumps(report))
    else:
        outcome = {"passed": "passed.", "failed": "failed."}.get(report["state"], "was not tested.")
        print_verdict(f"{title} {outcome}", report, source, passed=passed)
        if active and active != report["number"]:
            print(f"\nVersion {active} stays active.")
    raise typer.Exit(0 if passed else 1)
