"""`arena challenge`."""

import sys
import time
from dataclasses import fields
from typing import Annotated

import typer

from arena.cli import options as o
from arena.competition.terms import DEFAULT_DEALS
from arena.errors import ArenaError
from arena.referee.clock import DEFAULT_CLOCK

_POLL_SECONDS = 0.5


def challenge(
    bot: Annotated[str, typer.Argument(metavar="NAME", help="One of your bots on the arena.")],
    opponent: Annotated[str, typer.Argument(metavar="OPPONENT", help="A house bot, or OWNER/NAME.")],
    players: o.Players = 2,
    rules: o.RuleSet = None,
    option: o.Options = None,
    deals: o.Deals = DEFAULT_DEALS,
    server: o.Server = None,
    token: o.Token = None,
    insecure: o.Insecure = False,
    tls_ca: o.TlsCa = None,
    as_json: o.Json = False,
    details: o.Details = False,
) -> None:
    """Play an unrated match against any bot on an arena."""
    from arena.cli.client import client_for, full_name, logged_in
    from arena.cli.output.progress import progress_bar
    from arena.cli.output.standings import print_standings
    from arena.rating.standing import Meetings, Results, Standing
    from arena.text import printable

    game = o.pool_from(rules, players, option, DEFAULT_CLOCK).rules
    client = logged_in(client_for(server, token, insecure, tls_ca))
    own = full_name(client, bot)
    wish = {"rules": game.name, "players": players, "options": game.options, "deals": deals}
    made = client.call("POST", "/challenges", json={"bot": own, "opponent": opponent, **wish})
    path, title = f"/tournaments/{made['id']:d}", printable(made["name"])
    print(f"Its page is {client.server}{path}", file=sys.stderr)
    with progress_bar(title, made["games_scheduled"]) as on_progress:
        while not (report := client.call("GET", path, public=True))["finished"]:
            on_progress(report["games_played"])
            time.sleep(_POLL_SECONDS)
    results = Results(
        [Standing(**{field.name: row[field.name] for field in fields(Standing)}) for row in report["standings"]],
        {(met["bot"], met["opponent"]): Meetings(met["games"], met["wins"]) for met in report["head_to_head"]},
    )
    print_standings(f"{title} ({game})", report["games"], results, as_json, details, tournament=made["id"])
    if report["games"] < made["games_scheduled"]:
        raise ArenaError(
            f"only {report['games']:,} of {made['games_scheduled']:,} games were played: its page says why"
        )
