"""A tournament's terms as they are asked for: the one model behind the form, the API and the commands."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from arena.bots import QUICK
from arena.competition.audience import Audience
from arena.competition.round_robin import MAX_GAMES
from arena.competition.settling import MAX_PLACES
from arena.competition.terms import DEFAULT_DEALS, MAX_FINALISTS, MAX_POINTS, MAX_TABLE_DEALS, MAX_WAIT_MINUTES, Terms
from arena.competition.timetable import Timetable
from arena.errors import InputError
from arena.service.requests import TYPED, Id, PoolChoice, Share, TypedText
from arena.service.tournaments.announce import TournamentRequest

Choices = Mapping[str, Any]
"""Some fields of `TournamentChoices`, by name. One that is missing or None has its default."""

PLAIN_TERMS = (
    *("deals", "bots_per_account", "remote", "wait_minutes", "forfeit_limit", "settle", "max_games", "deadline"),
    *("pass_mark", "points", "practice", "final_of", "finalists"),
)

_Format = Literal["round-robin", "gauntlet", "milestone", "knockout"]
_Deals = Annotated[int, Field(ge=1, le=MAX_TABLE_DEALS), TYPED]
_BotCount = Annotated[int, Field(ge=1, le=1000), TYPED]
_Points = Annotated[float, Field(ge=0.01, le=MAX_POINTS), TYPED]
_Minutes = Annotated[int, Field(ge=0, le=MAX_WAIT_MINUTES), TYPED]
_Places = Annotated[int, Field(ge=0, le=MAX_PLACES), TYPED]
_Games = Annotated[int, Field(ge=1, le=MAX_GAMES), TYPED]
_Finalists = Annotated[int, Field(ge=2, le=MAX_FINALISTS), TYPED]
# A tournament that is no final reports 0 finalists, and its terms can be sent back as they are.
_ZERO_IS_NONE = BeforeValidator(lambda finalists: None if finalists == 0 else finalists)


class TournamentChoices(PoolChoice):
    """A tournament's terms. In an edit or a copy, those that are left out stay as they are."""

    name: str = ""
    format: _Format | None = Field(default=None, description="Default: by the other keys.")
    deals: _Deals = DEFAULT_DEALS
    bots: list[str] | None = Field(
        default=None, description="House bots and OWNER/NAME. Default: all house bots but search."
    )
    challengers: list[str] = Field(default=[], description="With any, it is their gauntlet against the rest.")
    open: bool | None = Field(
        default=None, description="Adds every submitted bot that is ready. Default: without bots."
    )
    excluded: list[str] = Field(default=[], description="The bots that an open tournament does not take.")
    bots_per_account: _BotCount = Terms.bots_per_account
    remote: bool = Field(default=True, description="Whether remote bots may play.")
    wait_minutes: _Minutes = Field(default=Terms.wait_minutes, description="For offline bots.")
    forfeit_limit: Share = Field(default=Terms.forfeit_limit, description="The share of games that a bot may miss.")
    at: TypedText | None = Field(default=None, description="The start, as YYYY-MM-DD HH:MM. Default: now.")
    repeat: Literal["daily", "weekly"] | None = Field(default=None, description="With at, in place of cron.")
    cron: TypedText | None = Field(default=None, description="Five fields. It makes the tournament recur.")
    timezone: TypedText = "UTC"
    deadline: TypedText | None = Field(
        default=None, description="For uploads, as YYYY-MM-DD HH:MM. Default: the start."
    )
    audience: Audience | None = Field(default=None, description="Default: everyone, or own in a milestone.")
    settle: _Places | None = Field(default=None, description="Plays on until this many first places are sure.")
    max_games: _Games | None = Field(default=None, description="With settle, the most games in all.")
    pass_mark: Share | None = Field(default=None, description="A share of wins. It makes a milestone against the bots.")
    points: _Points = Field(default=Terms.points, description="What passing a milestone is worth.")
    practice: bool = Field(default=False, description="Whether teams may try a milestone on practice deals.")
    final_of: Id | None = Field(default=None, description="The tournament whose best bots it takes.")
    finalists: Annotated[_Finalists | None, _ZERO_IS_NONE] = None

    def request(self, contest: str) -> TournamentRequest:
        """Fill in the defaults that depend on other terms. Raises InputError if the terms do not go together."""
        chosen_format = self.format or ("round-robin" if self.pass_mark is None else "milestone")
        if chosen_format == "gauntlet" and not self.challengers:
            raise InputError("a gauntlet needs at least one challenger")
        if chosen_format == "milestone" and not self.bots:
            raise InputError("a milestone needs its opponents: list house bots or staff bots")
        names_no_bots = self.bots is None and self.final_of is None
        terms = Terms(
            name=self.name.strip(),
            format=chosen_format,
            open=chosen_format == "milestone" or (names_no_bots if self.open is None else self.open),
            excluded=tuple(self.excluded),
            timetable=Timetable(self.at, self.cron, self.timezone, self.repeat),
            **self.model_dump(include=set(PLAIN_TERMS), exclude_none=True),
        )
        return TournamentRequest(
            pool=self.chosen_pool(),
            terms=terms,
            bots=QUICK if names_no_bots else self.bots or (),
            challengers=self.challengers,
            audience=self.audience,
            contest=contest,
        )


def request_from(choices: Choices, contest: str) -> TournamentRequest:
    return TournamentChoices.read({key: value for key, value in choices.items() if value is not None}).request(contest)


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
