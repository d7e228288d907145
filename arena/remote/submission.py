"""Uploading a bot through the API, and following its validation."""

import time
from collections.abc import Callable, Sequence
from typing import Any

from arena.hosting.archive import pack
from arena.hosting.bundle import Files, check_packed_size
from arena.remote.api_client import ApiClient, UnreachableError, bot_path

_POLL_SECONDS = 0.5
_OUTAGE_SECONDS = 60

VersionReport = dict[str, Any]


def upload(
    client: ApiClient, files: Files, name: str, rules: Sequence[str] | None, players: Sequence[int] | None
) -> VersionReport:
    packed = pack(files)
    check_packed_size(len(packed))
    fields = {"name": name, "rules": rules or [], "players": players or []}
    return client.call("POST", "/bots", data=fields, files={"file": ("bot.zip", packed)})


def await_verdict(client: ApiClient, report: VersionReport, say: Callable[[str], None]) -> VersionReport:
    """Outlasts a restart of the arena. Returns early if only the organiser can help."""
    path, said, heard = f"{bot_path(report['bot'])}/versions/{report['number']}", None, time.monotonic()
    while report["state"] in ("waiting", "validating") and not report["stuck"]:
        if report["summary"] != said:
            say(said := report["summary"])
        time.sleep(_POLL_SECONDS)
        try:
            report, heard = client.call("GET", path), time.monotonic()
        except UnreachableError:
            if time.monotonic() - heard > _OUTAGE_SECONDS:
                raise
    return report
