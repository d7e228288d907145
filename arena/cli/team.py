"""`arena team`: one's own team on a running arena, and its results."""

import json
from textwrap import indent
from typing import Annotated, Any, Literal

import typer

from arena.cli import options as o
from arena.competition.pool import DEFAULT_CONTEST
from arena.competition.timetable import format_time
from arena.errors import InputError
from arena.text import printable

Action = Literal["show", "enter", "form", "join", "code", "leave", "rename", "entry"]
_ARGUMENTS = {
    "form": "a name for the team",
    "rename": "your new name",
    "join": "the team's join code",
    "entry": "the name of one of your bots",
}


def team(
    action: Annotated[Action, typer.Argument(metavar="[ACTION]", show_default=False)] = "show",
    value: Annotated[str | None, typer.Argument(metavar="[NAME|CODE|BOT]", show_default=False)] = None,
    contest: o.OwnContest = None,
    server: o.Server = None,
    token: o.Token = None,
    insecure: o.Insecure = False,
    tls_ca: o.TlsCa = None,
    as_json: o.Json = False,
) -> None:
    """Show your team and its marks, or form, join or leave one.

    The actions are: enter (the contest, alone), form NAME, join CODE, code (a new one), leave, rename NAME (in a
    course, if you are alone), and entry BOT, which names the bot that open tournaments take.
    """
    from arena.cli.client import client_for, contest_flag, contest_path, full_name, logged_in
    from arena.remote.api_client import bot_path

    if (value is None) == (action in _ARGUMENTS):
        raise InputError(f"arena team {action} takes {_ARGUMENTS.get(action, 'no further argument')}")
    contest = contest or (DEFAULT_CONTEST if action == "enter" else None)
    client = logged_in(client_for(server, token, insecure, tls_ca, contest))
    if action == "entry":
        client.call("PATCH", bot_path(full_name(client, str(value))), json={"entry": True})
    method, path, body = {
        "enter": ("POST", "enter", None),
        "form": ("POST", "team", {"name": value}),
        "rename": ("PATCH", "team", {"name": value}),
        "join": ("POST", "team/join", {"code": value}),
        "code": ("POST", "team/code", None),
        "leave": ("POST", "team/leave", None),
    }.get(action, ("GET", "team", None))
    found = client.call(method, f"{contest_path(client)}/{path}", json=body)
    print(json.dumps(found) if as_json else printable("\n".join(_describe(found, contest_flag(client)))))


def _describe(found: dict[str, Any], flag: str) -> list[str]:
    lines = [
        f"You take part alone, as {found['name']}."
        if found["alone"]
        else f"Team {found['name']}: {', '.join(found['members'])}"
    ]
    lines.append(
        f"The entry is {found['entry']}." if found["entry"] else "No entry is named, so the newest upload goes first."
    )
    lines += found["plans"]
    lines += [f"{bot} rests, since nobody is left in its team." for bot in found["retired"]]
    if found["code"]:
        lines.append(f"Others join with: arena team join {found['code']}{flag}")
    for mark in found["marks"]:
        milestone, result = mark["milestone"], mark["result"]
        due = format_time(result["extended_until"] or milestone["deadline"])
        interval = f" (95% interval {result['low']:.0%} to {result['high']:.0%})" if result["games"] else ""
        lines.append(f"{milestone['name']}, due {due}: {result['status']}, as {result['reason']}{interval}.")
        lines += [indent(result["fault"], "    ")] if result["fault"] else []
    return lines
