"""A tournament's request as flat keys, which are those of `POST /api/v1/tournaments`, so that some can be changed."""

from collections.abc import Mapping
from typing import Any

from arena.bots import QUICK
from arena.competition.audience import parse_audience
from arena.competition.pool import Pool
from arena.competition.terms import Terms
from arena.competition.timetable import Timetable
from arena.errors import InputError
from arena.game.rules import Rules
from arena.referee.clock import DEFAULT_CLOCK, parse_clock
from arena.service.tournaments.announce import TournamentRequest
from arena.text import quote

Choices = Mapping[str, Any]
"""A key that is missing or None has its default."""

FORMATS = ("round-robin", "gauntlet", "milestone", "knockout")
PLAIN_TERMS = (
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
        **{key: given[key] for key in PLAIN_TERMS if key in given},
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
