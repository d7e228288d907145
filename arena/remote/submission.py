"""Uploading a bot through the API, and following its validation."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from arena.hosting.advice import advice_on_neighbours
from arena.hosting.archive import pack
from arena.hosting.bot_source import BotSource
from arena.hosting.bundle import Files, check_packed_size
from arena.remote.api_client import ApiClient, UnreachableError, bot_path

_POLL_SECONDS = 0.5
_OUTAGE_SECONDS = 60
RATING_SECONDS = 90

VersionReport = dict[str, Any]
"""The API's JSON description of one version of a bot, with the state of its validation."""


def upload(
    client: ApiClient,
    files: Files,
    name: str,
    rules: Sequence[str] | None,
    players: Sequence[int] | None,
    kind: str | None = None,
    message: str | None = None,
    if_changed: bool = False,
) -> VersionReport:
    """Upload the files as a new version of the bot `name`."""
    packed = pack(files)
    check_packed_size(len(packed))
    choices = {"rules": rules, "players": players, "kind": kind, "message": message, "if_changed": if_changed}
    fields = {"name": name} | {key: value for key, value in choices.items() if value}
    return client.call("POST", "/bots", data=fields, files={"file": ("bot.zip", packed)})


def await_verdict(client: ApiClient, report: VersionReport, say: Callable[[str], None]) -> VersionReport:
    """Poll until the version's validation is over, passing each new summary to `say`, and return the last report.

    A short outage, such as a restart of the arena, is waited out. It returns early if the validation is stuck, since
    only the organiser can help then.
    """
    path = f"{bot_path(report['bot'])}/versions/{report['number']}"
    last_summary, last_answer_at = None, time.monotonic()
    while report["state"] in ("waiting", "validating") and not report["stuck"]:
        if report["summary"] != last_summary:
            last_summary = report["summary"]
            say(last_summary)
        time.sleep(_POLL_SECONDS)
        try:
            report, last_answer_at = client.call("GET", path), time.monotonic()
        except UnreachableError:
            if time.monotonic() - last_answer_at > _OUTAGE_SECONDS:
                raise
    return report


def await_rating(client: ApiClient, report: VersionReport) -> VersionReport:
    """Poll for a while if a ladder is about to give the version its first rating, and return the updated report."""
    path, deadline = f"{bot_path(report['bot'])}/versions/{report['number']}", time.monotonic() + RATING_SECONDS
    with suppress(UnreachableError):  # The verdict stands, whatever becomes of the rating.
        while rating_is_coming(report) and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)
            report = client.call("GET", path) | {"summary": report["summary"]}
    return report


def rating_is_coming(report: VersionReport) -> bool:
    return report["outlook"]["rating_soon"] and not any(place["rank"] for place in report["rankings"])


def with_local_advice(report: VersionReport, source: BotSource) -> VersionReport:
    """Add to the verdict what the arena cannot know, since it sees neither the original zip nor the folder."""
    lines = [report["summary"], *map(str, source.notes)]
    trouble = f"{report['summary']}\n{report['output']}"
    if source.path and source.is_python_file and (advice := advice_on_neighbours(trouble, source.path)):
        lines.append(f"({advice})")
    return report | {"summary": "\n".join(lines)}
