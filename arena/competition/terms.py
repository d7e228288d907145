"""A tournament's terms: the format, the bots, the number of deals and the other choices that it is announced with."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal, NamedTuple

from arena.competition.gauntlet import gauntlet, gauntlet_size
from arena.competition.round_robin import MAX_GAMES, round_robin, round_robin_size
from arena.competition.settling import MAX_PLACES, USUAL_BUDGET_IN_WORDS, usual_budget
from arena.competition.timetable import Timetable
from arena.errors import InputError
from arena.rating.standing import MAX_SETTLING_ROUNDS, SURE

Format = Literal["round-robin", "gauntlet", "challenge"]

DEFAULT_DEALS = 100
MAX_TABLE_DEALS = 1_000_000
MAX_TOURNAMENT_NAME = 80
MAX_WAIT_MINUTES = 7 * 24 * 60


class ListedBot(NamedTuple):
    """A bot that is entered by name."""

    name: str
    """Its name in the tournament, where it is unique."""
    bot: str
    """Its name in the arena."""
    challenger: bool = False
    version: int | None = None
    """The version that plays. None stands for the one that is active when the tournament starts."""


@dataclass(frozen=True)
class Terms:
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

    def __post_init__(self) -> None:
        if not 1 <= self.deals <= MAX_TABLE_DEALS:
            raise InputError(f"a table plays 1 to {MAX_TABLE_DEALS:,} deals, not {self.deals:,}")
        if not self.name.isprintable() or len(self.name) > MAX_TOURNAMENT_NAME:
            raise InputError(f"a tournament's name has up to {MAX_TOURNAMENT_NAME} printable characters")
        if not 1 <= self.bots_per_account <= 1000:
            raise InputError("an account may enter 1 to 1,000 bots")
        if not 0 <= self.wait_minutes <= MAX_WAIT_MINUTES:
            raise InputError(f"the wait for offline bots is 0 to {MAX_WAIT_MINUTES:,} minutes")
        if not 0 <= self.forfeit_limit <= 1:
            raise InputError("the forfeit limit is a share from 0 to 1, such as 0.1 for 10%")
        if not 0 <= self.settle <= MAX_PLACES:
            raise InputError(f"a tournament settles up to {MAX_PLACES} places, not {self.settle:,}")
        if self.settle and self.format != "round-robin":
            raise InputError("only a round-robin can settle its podium")
        if self.max_games is not None and not self.settle:
            raise InputError("the most games is a budget for settling the podium: also say how many places to settle")
        if self.max_games is not None and not 1 <= self.max_games <= MAX_GAMES:
            raise InputError(f"the most games is 1 to {MAX_GAMES:,}, not {self.max_games:,}")

    def most_games(self, bots: int, seats: int) -> int:
        """Return how many games a round-robin of this many bots may have in all, with those that settle its podium."""
        return self.max_games or usual_budget(self.table_count(bots, 0, seats) * self.deals * seats)

    def table_count(self, bots: int, challengers: int, seats: int) -> int:
        """Return the number of tables. Raises InputError if a tournament of this size is impossible."""
        if self.format == "gauntlet":
            return gauntlet_size(challengers, bots - challengers, seats, self.deals)
        return round_robin_size(bots, seats, self.deals)

    def tables(self, bots: int, challengers: int, seats: int) -> list[tuple[int, ...]]:
        """Return the tables, each as the numbers of its bots. The challengers have the first numbers."""
        if self.format == "gauntlet":
            return gauntlet(challengers, bots - challengers, seats, self.deals)
        return round_robin(bots, seats, self.deals)

    @property
    def win_rule(self) -> str:
        """The text that tells people how the winner is decided."""
        if self.format == "gauntlet" and sum(listed.challenger for listed in self.listed) == 1:
            return "Nobody wins: the games measure the one challenger against the field."
        who = "The challenger" if self.format == "gauntlet" else "The bot"
        return (
            f"{who} with the highest Elo from these games wins. "
            "A tie, to a tenth of a point, goes to the lower fault rate, then to the higher mean score."
            f"{self._settling_rule()}"
        )

    def _settling_rule(self) -> str:
        if not self.settle:
            return ""
        places = "first place" if self.settle == 1 else f"the first {self.settle} places"
        budget = f"{self.max_games:,} games" if self.max_games else USUAL_BUDGET_IN_WORDS
        return (
            f" After the round-robin, the bots that leave {places} in doubt play on among themselves until that is "
            f"{SURE:.0%} sure, or the tournament has {budget}, in at most {MAX_SETTLING_ROUNDS} rounds."
        )

    def as_json(self) -> dict[str, Any]:
        return asdict(self) | {"listed": [listed._asdict() for listed in self.listed]}

    @classmethod
    def from_json(cls, keys: dict[str, Any]) -> "Terms":
        listed = tuple(ListedBot(**entry) for entry in keys["listed"])
        return replace(cls(**keys), listed=listed, timetable=Timetable(**keys["timetable"]))
