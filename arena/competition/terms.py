"""A tournament's terms: the format, the bots, the number of deals and the other choices that it is announced with."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal, NamedTuple

from arena.competition.timetable import Timetable
from arena.errors import InputError
from arena.messages import Message

Format = Literal["round-robin", "gauntlet", "challenge", "milestone", "knockout"]

DEFAULT_DEALS = 100
MAX_TABLE_DEALS = 1_000_000
MAX_TOURNAMENT_NAME = 80
MAX_WAIT_MINUTES = 7 * 24 * 60
MAX_FINALISTS = 64
MAX_POINTS = 100
"""Moodle refuses a higher grade."""

SECRET_NAME = "secret"
"""What a secret bot is called in tournaments and records. A second one is secret#2."""

NEEDS_A_QUALIFIER = Message("a final or a knockout takes the best of an earlier tournament: give that one's number")


class ListedBot(NamedTuple):
    """A bot that the terms list. It is stored by its keys, and reports have names in their place."""

    name: str
    """What it is called in the tournament, where that is unique."""
    bot: str
    """What it is called in the arena."""
    challenger: bool = False
    version: int | None = None
    """The version that plays. None stands for the one that is active when the tournament starts."""
    secret: bool = False


@dataclass(frozen=True)
class Terms:
    """The terms of every format. Each class in arena/service/tournaments/formats says which are its own."""

    deals: int = DEFAULT_DEALS
    """How many deals each table plays."""
    name: str = ""
    format: Format = "round-robin"
    listed: tuple[ListedBot, ...] = ()
    open: bool = False
    """Whether every submitted bot that is ready plays too."""
    bots_per_account: int = 1
    remote: bool = True
    """Whether remote bots may play."""
    wait_minutes: int = 10
    """How long offline bots are waited for, once nothing else is left to play."""
    forfeit_limit: float = 0.1
    """The share of its games that a bot may miss."""
    timetable: Timetable = field(default_factory=Timetable)
    settle: int = 0
    """How many first places it plays on for, until they are sure."""
    max_games: int | None = None
    """The most games that it may then have in all. None stands for the usual budget."""
    deadline: str | None = None
    """The deadline for uploads as it was typed, in the timetable's zone. None stands for the start."""
    excluded: tuple[str, ...] = ()
    """The bots that an open tournament does not take."""
    pass_mark: float | None = None
    """In a milestone, the share of its games that a team must win."""
    points: float = 1
    """What passing a milestone is worth."""
    practice: bool = False
    """Whether teams may try a milestone on practice deals."""
    final_of: int | None = None
    finalists: int = 0
    """In a final, how many of the best bots of the tournament `final_of` it takes."""

    def __post_init__(self) -> None:
        """Refuse terms that do not go together. The range of each is in the request's model."""
        if not self.name.isprintable() or len(self.name) > MAX_TOURNAMENT_NAME:
            raise InputError("a tournament's name has up to {limit} printable characters", limit=MAX_TOURNAMENT_NAME)
        if self.max_games is not None and not self.settle:
            raise InputError("the most games is a budget for settling the podium: also say how many places to settle")
        if self.excluded and not self.open:
            raise InputError("only an open tournament excludes bots: in any other, take the bot off its list")
        if self.timetable.cron and (self.deadline or self.final_of or self.pass_mark is not None):
            raise InputError("a milestone, a final or a tournament with a deadline of its own cannot recur")
        if self.final_of is None and self.finalists:
            raise InputError(NEEDS_A_QUALIFIER)
        if self.final_of is not None and not self.finalists:
            raise InputError("say how many finalists it takes, from 2 to {limit}", limit=MAX_FINALISTS)

    def keys_of_bots(self) -> list[str]:
        return [*(key for listed in self.listed for key in (listed.name, listed.bot)), *self.excluded]

    def with_names(self, names: Mapping[str, str]) -> "Terms":
        """Return the terms as they are shown, with these names in place of the keys of their bots."""
        listed = tuple(bot._replace(name=names[bot.name], bot=names[bot.bot]) for bot in self.listed)
        return replace(self, listed=listed, excluded=tuple(names[key] for key in self.excluded))

    def as_json(self) -> dict[str, Any]:
        return asdict(self) | {"listed": [listed._asdict() for listed in self.listed]}

    @classmethod
    def from_json(cls, keys: dict[str, Any]) -> "Terms":
        listed = tuple(ListedBot(**entry) for entry in keys["listed"])
        excluded, timetable = tuple(keys["excluded"]), Timetable(**keys["timetable"])
        nested: dict[str, Any] = {"listed": listed, "excluded": excluded, "timetable": timetable}
        return cls(**keys | nested)
