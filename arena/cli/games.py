"""`arena games`."""

import json
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from arena.cli import options as o
from arena.game.records import Record


def games(
    bot: Annotated[str, typer.Argument(metavar="NAME", help="One of your bots on the arena.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The file to write.")] = Path("games.jsonl"),
    result: Annotated[Literal["lost", "forfeited"] | None, typer.Option(help="Leave out its other games.")] = None,
    limit: Annotated[int, typer.Option(metavar="N", min=1, help="How many, up to 1,000.")] = 100,
    server: o.Server = None,
    token: o.Token = None,
    insecure: o.Insecure = False,
    tls_ca: o.TlsCa = None,
) -> None:
    """Download your bot's latest games from an arena, with its notes and faults."""
    from arena.cli.client import client_for, full_name, logged_in
    from arena.cli.output.game_log import game_log
    from arena.remote.api_client import bot_path

    client = logged_in(client_for(server, token, insecure, tls_ca))
    name = full_name(client, bot)
    query = {"limit": limit} | ({"result": result} if result else {})
    records = client.call("GET", f"{bot_path(name)}/records", params=query)["records"]
    if not records:
        print(f"{name} has no {f'{result} ' if result else ''}games yet, so nothing was written.", file=sys.stderr)
        return
    with game_log(out) as log:
        log.add(Record.from_json(json.dumps(keys)) for keys in records)
    log.print_faults(only=name)
    print(f"Wrote {len(records):,} games to {out}, newest first. See one with: arena replay {o.word(out)} --game 1")
    print("To run a Python bot on one of its decisions: arena debug BOT FILE --game N [--move M]")
