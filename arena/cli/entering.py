"""The commands that talk to a running arena: login, submit, status, connect, challenge, games and delete."""

import json
import sys
import time
from contextlib import suppress
from dataclasses import fields, replace
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from arena.cli import options as o
from arena.competition.bot_kind import BotKind
from arena.competition.entered_games import EnteredGames
from arena.competition.pool import DEFAULT_CONTEST
from arena.competition.terms import DEFAULT_DEALS
from arena.errors import ArenaError, InputError
from arena.game.records import Record
from arena.game.rules import Rules
from arena.messages import counted
from arena.referee.clock import DEFAULT_CLOCK

if TYPE_CHECKING:
    from arena.remote.api_client import ApiClient

_ONE_FAULT = {"result": "forfeited", "limit": 1}
_POLL_SECONDS = 0.5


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

    The password is asked for, or read from standard input. With an institution's login, a token is asked for instead.
    """
    from arena.cli.client import client_for, log_in, remember

    client = client_for(url or server, token, insecure, tls_ca)
    if not token:
        log_in(client, name, register=register or bool(invite), invite=invite)
    account = client.call("GET", "/account")
    remember(client)
    print(f"Logged in to {client.server} as {account['name']}. Next: arena submit mybot.py")


def submit(
    bot: o.OwnBot,
    name: o.BotName = None,
    rules: o.EnteredRules = None,
    players: o.EnteredPlayers = None,
    kind: Annotated[BotKind | None, typer.Option(help="For staff. In a contest, their new bots are secret.")] = None,
    message: Annotated[str | None, typer.Option("--message", "-m", metavar="TEXT", help="What is new in it.")] = None,
    if_changed: Annotated[
        bool, typer.Option("--if-changed", help="Make no version if the latest is the same.")
    ] = False,
    contest: o.OwnContest = None,
    server: o.Server = None,
    token: o.Token = None,
    insecure: o.Insecure = False,
    tls_ca: o.TlsCa = None,
    as_json: o.Json = False,
) -> None:
    """Upload a new version of a bot, and wait for its verdict and its first rating."""
    from arena.cli.bot_arguments import own_bot
    from arena.cli.client import client_for, contest_flag, logged_in
    from arena.cli.output.faults import print_verdict
    from arena.cli.output.rankings import print_rankings
    from arena.remote.submission import await_rating, await_verdict, rating_is_coming, upload, with_local_advice

    source = own_bot(bot, contest or DEFAULT_CONTEST)
    client = logged_in(client_for(server, token, insecure, tls_ca, contest), submits=True)
    report = upload(client, source.files, name or source.name, rules, players, kind, message, if_changed)
    title = f"{report['bot']} version {report['number']}"
    unchanged, where = report["unchanged"], "" if client.contest == DEFAULT_CONTEST else f" to {client.contest}"
    print(f"Nothing has changed since {title}." if unchanged else f"Uploaded {title}{where}.", file=sys.stderr)
    try:
        report = with_local_advice(await_verdict(client, report, lambda news: print(news, file=sys.stderr)), source)
    except KeyboardInterrupt:
        print(f"The upload is kept. See its verdict with: arena status{contest_flag(client)}", file=sys.stderr)
        raise
    passed, active = report["state"] == "passed", report["active_version"]
    if not as_json:
        outcome = {"passed": "passed.", "failed": "failed."}.get(report["state"], "was not tested.")
        print_verdict(f"{title} {outcome}", report, source, passed=passed)
        if active and active != report["number"]:
            print(f"\nVersion {active} stays active.")
    if rating_is_coming(report):
        sys.stdout.flush()
        print("It is getting its first rating. Press Ctrl-C to go on without it.", file=sys.stderr)
        with suppress(KeyboardInterrupt):
            report = await_rating(client, report)
    if as_json:
        print(json.dumps(report | {"unchanged": unchanged}))
    else:
        print_rankings(report)
    raise typer.Exit(0 if passed else 1)


def status(
    bot: Annotated[str | None, typer.Argument(metavar="NAME", help="Show this bot's latest verdict in full.")] = None,
    contest: o.OwnContest = None,
    server: o.Server = None,
    token: o.Token = None,
    insecure: o.Insecure = False,
    tls_ca: o.TlsCa = None,
    as_json: o.Json = False,
) -> None:
    """List your bots on an arena, with each version's Elo."""
    from arena.cli.client import client_for, contest_flag, logged_in, team_name
    from arena.cli.output.faults import print_verdict
    from arena.cli.output.rankings import print_rankings, print_versions
    from arena.remote.api_client import bot_path
    from arena.text import printable

    client = logged_in(client_for(server, token, insecure, tls_ca, contest))
    account, owner = client.call("GET", "/account")["name"], team_name(client)
    bots: list[dict[str, Any]] = []
    if bot:
        bots.append(_with_all_versions(client, bot if "/" in bot else f"{owner}/{bot}"))
        if versions := bots[0]["versions"]:
            bots[0]["latest"] = client.call("GET", f"{bot_path(bots[0]['name'])}/versions/{versions[0]['number']}")
    else:
        for page in count(1):
            answer = client.call("GET", "/bots", params={"owner": owner, "page": page})
            bots += [_with_all_versions(client, listed["name"]) for listed in answer["bots"]]
            if not answer["more"]:
                break
    for found in bots:
        if not bot and found["rankings"]:
            found["outlook"] = None
        if found["benched"]:
            found["benchings"] = client.call("GET", f"{bot_path(found['name'])}/benchings")["benchings"]
    if as_json:
        print(json.dumps({"server": client.server, "account": account, "team": owner, "bots": bots}))
        return
    print(
        f"{owner} at {client.server}"
        + ("" if bots else f" has no bots yet. Next: arena submit mybot.py{contest_flag(client)}")
    )
    for found in bots:
        print(
            printable(
                f"  {found['name']}: {_condition(found)}. It enters {EnteredGames(found['rules'], found['players'])}."
            )
        )
        print_rankings(found, margin="    ")
        print_versions(found, margin="    ")
        for benching in found.get("benchings", ()):
            print(printable(f"    The ladder ({benching['pool']}) has benched it. {benching['reason']}"))
            print("    Submit a new version, or put it back on its page.")
        if latest := found.get("latest"):
            print_verdict(f"\nVersion {latest['number']}:", latest, passed=False)
        if bot and client.call("GET", f"{bot_path(found['name'])}/records", params=_ONE_FAULT)["records"]:
            command = f"arena games {o.shell_path(bot)} --result forfeited{contest_flag(client)}"
            print(f"\nIt has forfeited games. To see why: {command}")


def _with_all_versions(client: "ApiClient", name: str) -> dict[str, Any]:
    from arena.remote.api_client import bot_path

    found = client.call("GET", bot_path(name))
    for page in count(2):
        if not found["more_versions"]:
            break
        older = client.call("GET", bot_path(name), params={"page": page})
        found |= {"versions": found["versions"] + older["versions"], "more_versions": older["more_versions"]}
    return found


def _condition(bot: dict[str, Any]) -> str:
    if bot["barred"]:
        return f"barred by staff ({bot['barred_for']})"
    if bot["retired"]:
        return "retired"
    if bot["quarantined"]:
        return "quarantined, since workers kept dying in its matches: ask the organiser, or submit a new version"
    if bot["remote"]:
        return "remote, online" if bot["online"] else "remote, offline"
    latest, active = bot["versions"][0], bot["active_version"]
    news = "" if latest["number"] == active else f"; version {latest['number']}: {latest['state']}"
    return (f"version {active} is active" if active else "no active version") + news


def connect(
    bot: o.OwnBot,
    name: o.BotName = None,
    rules: o.EnteredRules = None,
    players: o.EnteredPlayers = None,
    contest: o.OwnContest = None,
    server: o.Server = None,
    token: o.Token = None,
    insecure: o.Insecure = False,
    tls_ca: o.TlsCa = None,
) -> None:
    """Let a bot play in an arena from this machine.

    With a bot token as --token, no login is needed.
    """
    from arena.cli.bot_arguments import own_bot
    from arena.cli.client import client_for, logged_in
    from arena.lab.build_and_check import build_and_check
    from arena.remote.bridge import bridge

    (source,) = build_and_check([own_bot(bot, contest or DEFAULT_CONTEST)])
    client = client_for(server, token, insecure, tls_ca, contest)
    if token and token.startswith("bot_"):
        if rules or players:
            raise InputError("a bot token cannot change what the bot enters: do that on the bot's page")
        name = name or source.name
    else:
        body = {"name": name or source.name, "rules": rules or None, "players": players or None}
        enrolled = logged_in(client, submits=True).call("POST", "/remote-bots", json=body)
        name, token = enrolled["name"], enrolled["token"]
    with suppress(KeyboardInterrupt), source.in_place() as hosted:
        bridge(
            replace(hosted, name=str(name), echo=True),
            client.gateway,
            str(token).strip(),
            lambda news: print(news, flush=True),
        )


def challenge(
    context: typer.Context,
    bot: Annotated[str, typer.Argument(metavar="NAME", help="One of your bots on the arena.")],
    opponent: Annotated[str, typer.Argument(metavar="OPPONENT", help="A house bot, OWNER/NAME, or your own NAME@3.")],
    players: o.Players = 2,
    rules: o.RuleSet = None,
    option: o.Options = None,
    deals: o.Deals = DEFAULT_DEALS,
    contest: o.OwnContest = None,
    server: o.Server = None,
    token: o.Token = None,
    insecure: o.Insecure = False,
    tls_ca: o.TlsCa = None,
    as_json: o.Json = False,
    details: o.Details = False,
) -> None:
    """Play an unrated match against any bot on an arena. In a contest that names a game, that is the default."""
    from arena.cli.client import client_for, full_name, logged_in
    from arena.cli.output.progress import progress_bar
    from arena.cli.output.standings import print_standings
    from arena.rating.standing import Meetings, Results, Standing
    from arena.text import printable

    body: dict[str, object] = {"deals": deals}
    if rules or option or o.was_typed(context, "players"):
        asked = o.pool_from(rules, players, option, DEFAULT_CLOCK).rules
        body |= {"rules": asked.name, "players": asked.players, "options": asked.options}
    client = logged_in(client_for(server, token, insecure, tls_ca, contest))
    own, opponent = full_name(client, bot), full_name(client, opponent) if "@" in opponent else opponent
    made = client.call("POST", "/challenges", json={"bot": own, "opponent": opponent, **body})
    game = Rules.of(made["rules"], made["players"], made["options"])
    path, title = f"/tournaments/{made['id']:d}", printable(made["name"])
    print(f"Its page is {client.server}{path}", file=sys.stderr)
    with progress_bar(title, made["games_scheduled"]) as on_progress:
        while not (report := client.call("GET", path))["finished"]:
            on_progress(report["games_played"])
            time.sleep(_POLL_SECONDS)
    results = Results(
        [Standing(**{field.name: row.get(field.name) for field in fields(Standing)}) for row in report["standings"]],
        {(met["bot"], met["opponent"]): Meetings(met["games"], met["wins"]) for met in report["head_to_head"]},
    )
    print_standings(f"{title} ({game})", report["games"], results, as_json, details, tournament=made["id"])
    if report["games"] < made["games_scheduled"]:
        raise ArenaError(
            f"only {report['games']:,} of {made['games_scheduled']:,} games were played: its page says why"
        )


def games(
    bot: Annotated[str, typer.Argument(metavar="NAME", help="One of your bots on the arena.")],
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Default: games.jsonl, or games-2.jsonl if that exists.")
    ] = None,
    result: Annotated[
        Literal["lost", "below", "forfeited"] | None,
        typer.Option(help="Only games in which it was not first, finished below --opponent, or forfeited."),
    ] = None,
    opponent: Annotated[str | None, typer.Option(metavar="NAME", help="Only games against this bot.")] = None,
    limit: Annotated[int, typer.Option(metavar="N", min=1, help="How many, up to 1,000.")] = 100,
    contest: o.OwnContest = None,
    server: o.Server = None,
    token: o.Token = None,
    insecure: o.Insecure = False,
    tls_ca: o.TlsCa = None,
) -> None:
    """Download your bot's latest games from an arena, with its notes and faults."""
    from arena.cli.client import client_for, full_name, logged_in
    from arena.cli.output.game_log import game_log
    from arena.remote.api_client import bot_path

    client = logged_in(client_for(server, token, insecure, tls_ca, contest))
    name = full_name(client, bot)
    query = {key: value for key, value in {"limit": limit, "result": result, "opponent": opponent}.items() if value}
    records = client.call("GET", f"{bot_path(name)}/records", params=query)["records"]
    if not records:
        print(
            f"{name} has no {'such ' if opponent or result else ''}games yet, so nothing was written.", file=sys.stderr
        )
        return
    out = out or o.unused_file("games", ".jsonl")
    with game_log(out) as log:
        log.add(Record.from_json(json.dumps(keys)) for keys in records)
    log.print_faults(only=name)
    games = counted("{count} game", "{count:,} games", len(records))
    print(f"Wrote {games} to {out}, newest first. See one with: arena replay {o.shell_path(out)} --game 1")
    print("To run a Python bot on one of its decisions: arena debug BOT FILE --game N [--move M]")


def delete(
    bot: Annotated[str, typer.Argument(metavar="NAME", help="One of your bots on the arena.")],
    version: Annotated[int, typer.Argument(metavar="VERSION", min=1)],
    contest: o.OwnContest = None,
    server: o.Server = None,
    token: o.Token = None,
    insecure: o.Insecure = False,
    tls_ca: o.TlsCa = None,
) -> None:
    """Delete the files of a version that nothing needs, for good. Its games stay."""
    from arena.cli.client import client_for, full_name, logged_in
    from arena.remote.api_client import bot_path

    client = logged_in(client_for(server, token, insecure, tls_ca, contest))
    name = full_name(client, bot)
    client.call("DELETE", f"{bot_path(name)}/versions/{version}")
    print(f"The files of version {version} of {name} are deleted.")
