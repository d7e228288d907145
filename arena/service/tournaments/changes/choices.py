"""A tournament's request as flat keys, which are those of `POST /api/v1/tournaments`, so that some can be changed."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from arena.bots import QUICK
from arena.competition.audience import parse_audience
from arena.competition.pool import Pool
from arena.competition.terms import ListedBot, Terms
from arena.competition.timetable import Timetable, time_zone
from arena.errors import InputError
from arena.game.rules import Rules
from arena.referee.clock import DEFAULT_CLOCK, parse_clock
from arena.service.tournaments.announce import TournamentRequest
from arena.store.models import TournamentRow
from arena.text import quote

Choices = Mapping[str, Any]
"""A key that is missing or None has its default."""

FORMATS = ("round-robin", "gauntlet", "milestone", "knockout")
_PLAIN_TERMS = (
    *("deals", "bots_per_account", "remote", "wait_minutes", "forfeit_limit", "settle", "max_games", "deadline"),
    *("pass_mark", "final_of", "finalists"),
)


def request_from(choices: Choices, contest: str) -> TournamentRequest:
    given = {key: value for key, value in choices.items() if value is not None}
    chosen_format = given.get("format", "milestone" if "pass_mark" in given else "round-robin")
    if chosen_format not in FORMATS:
        raise InputError(
            "unknown format {chosen_format}: choose from {choices}",
            chosen_format=quote(chosen_format),
            choices=", ".join(FORMATS),
        )
    if chosen_format == "gauntlet" and not given.get("challengers"):
        raise InputError("a gauntlet needs at least one challenger")
    if chosen_format == "milestone" and not given.get("bots"):
        raise InputError("a milestone needs its opponents: list house bots or staff bots")
    final = "final_of" in given
    terms = Terms(
        name=given.get("name", "").strip(),
        format=chosen_format,
        open=chosen_format == "milestone" or given.get("open", "bots" not in given and not final),
        excluded=tuple(given.get("excluded", ())),
        timetable=Timetable(given.get("at"), given.get("cron"), given.get("timezone", "UTC"), given.get("repeat")),
        **{key: given[key] for key in _PLAIN_TERMS if key in given},
    )
    rules = Rules.of(given.get("rules"), given.get("players", 2), given.get("options", ()))
    return TournamentRequest(
        pool=Pool(rules, parse_clock(given.get("clock", DEFAULT_CLOCK))),
        terms=terms,
        bots=given.get("bots", () if final else QUICK),
        challengers=given.get("challengers", ()),
        audience=parse_audience(given["audience"]) if "audience" in given else None,
        contest=contest,
    )


def choices_of(row: TournamentRow) -> dict[str, Any]:
    """Return what would announce the tournament again. Of one that has started, the times are left out."""
    terms, timetable, scheduled = row.terms, row.terms.timetable, row.state == "scheduled"

    def typed(seconds: float) -> str:
        return f"{datetime.fromtimestamp(seconds, time_zone(timetable.timezone)):%Y-%m-%d %H:%M:%S}".removesuffix(":00")

    return {
        **row.pool.pool.as_json(),
        **{key: getattr(terms, key) for key in ("name", "open", *_PLAIN_TERMS)},
        "format": "round-robin" if terms.format == "gauntlet" else terms.format,
        "bots": [typed_name(listed) for listed in terms.listed if not listed.challenger],
        "challengers": [typed_name(listed) for listed in terms.listed if listed.challenger],
        "excluded": list(terms.excluded),
        "audience": "own" if terms.format == "milestone" and row.audience != "staff" else row.audience,
        "at": typed(row.starts_at) if timetable.repeat or (timetable.at and scheduled) else None,
        "deadline": typed(row.deadline) if terms.deadline and scheduled else None,
        "cron": None if timetable.repeat else timetable.cron,
        "repeat": timetable.repeat,
        "timezone": timetable.timezone,
    }


def with_changes(choices: Choices, changes: Choices) -> dict[str, Any]:
    """Apply the changes, and drop old choices that they replace, as a cron line does a start time.

    An empty text removes a choice.
    """
    dropped: list[str] = []
    if changes.get("cron"):
        dropped += ["at", "repeat"]
    if changes.get("at") or changes.get("repeat"):
        dropped += ["cron"]
    if "players" in changes and changes["players"] != choices["players"] and choices["rules"] == "duel":
        dropped += ["rules"]
    return {**choices, **dict.fromkeys(dropped), **{key: None if new == "" else new for key, new in changes.items()}}


def typed_name(listed: ListedBot) -> str:
    return listed.bot if listed.secret else listed.name
