"""A tournament's terms: the format, the bots, the number of deals and the other choices that it is announced with."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal, NamedTuple

from arena.competition.gauntlet import gauntlet, gauntlet_size
from arena.competition.knockout import TIE_RULE
from arena.competition.round_robin import MAX_GAMES, check_size, round_robin, round_robin_size
from arena.competition.settling import MAX_PLACES, USUAL_BUDGET_IN_WORDS, usual_budget
from arena.competition.timetable import Timetable
from arena.errors import InputError
from arena.messages import Message, counted, sentences
from arena.rating.standing import MAX_SETTLING_ROUNDS, SURE

Format = Literal["round-robin", "gauntlet", "challenge", "milestone", "knockout"]

DEFAULT_DEALS = 100
MAX_TABLE_DEALS = 1_000_000
MAX_TOURNAMENT_NAME = 80
MAX_WAIT_MINUTES = 7 * 24 * 60
MAX_FINALISTS = 64

SECRET_NAME = "secret"
"""What a secret bot is called in tournaments and records. A second one is secret#2."""


class ListedBot(NamedTuple):
    """A bot that is entered by name."""

    name: str
    """Its name in the tournament, where it is unique."""
    bot: str
    """Its name in the arena."""
    challenger: bool = False
    version: int | None = None
    """The version that plays. None stands for the one that is active when the tournament starts."""
    secret: bool = False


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
    deadline: str | None = None
    """The deadline for uploads as it was typed, in the timetable's zone. None stands for the start."""
    excluded: tuple[str, ...] = ()
    """The bots that an open tournament does not take."""
    pass_mark: float | None = None
    """In a milestone, the share of its games that a team must win."""
    final_of: int | None = None
    finalists: int = 0
    """In a final, how many of the best bots of the tournament `final_of` it takes."""

    def __post_init__(self) -> None:
        if not 1 <= self.deals <= MAX_TABLE_DEALS:
            raise InputError(
                "a table plays 1 to {limit:,} deals, not {deals:,}", limit=MAX_TABLE_DEALS, deals=self.deals
            )
        if not self.name.isprintable() or len(self.name) > MAX_TOURNAMENT_NAME:
            raise InputError("a tournament's name has up to {limit} printable characters", limit=MAX_TOURNAMENT_NAME)
        if not 1 <= self.bots_per_account <= 1000:
            raise InputError("an account may enter 1 to 1,000 bots")
        if not 0 <= self.wait_minutes <= MAX_WAIT_MINUTES:
            raise InputError("the wait for offline bots is 0 to {limit:,} minutes", limit=MAX_WAIT_MINUTES)
        if not 0 <= self.forfeit_limit <= 1:
            raise InputError("the forfeit limit is a share from 0 to 1, such as 0.1 for 10%")
        if not 0 <= self.settle <= MAX_PLACES:
            raise InputError(
                "a tournament settles up to {limit} places, not {settle:,}", limit=MAX_PLACES, settle=self.settle
            )
        if self.settle and self.format != "round-robin":
            raise InputError("only a round-robin can settle its podium")
        if self.max_games is not None and not self.settle:
            raise InputError("the most games is a budget for settling the podium: also say how many places to settle")
        if self.max_games is not None and not 1 <= self.max_games <= MAX_GAMES:
            raise InputError(
                "the most games is 1 to {limit:,}, not {max_games:,}", limit=MAX_GAMES, max_games=self.max_games
            )
        if self.excluded and not self.open:
            raise InputError("only an open tournament excludes bots: in any other, take the bot off its list")
        if self.timetable.cron and (self.deadline or self.final_of or self.format == "milestone"):
            raise InputError("a milestone, a final or a tournament with a deadline of its own cannot recur")
        self._check_milestone()
        self._check_final()

    def _check_milestone(self) -> None:
        if (self.format == "milestone") != (self.pass_mark is not None):
            raise InputError("a milestone needs a pass mark, and no other format has one")
        if self.pass_mark is not None and not 0 <= self.pass_mark <= 1:
            raise InputError("the pass mark is a share of wins from 0 to 1, such as 0.6 for 60%")

    def _check_final(self) -> None:
        if self.final_of is None and (self.finalists or self.format == "knockout"):
            raise InputError("a final or a knockout takes the best of an earlier tournament: give that one's number")
        if self.final_of is not None and self.format not in ("round-robin", "knockout"):
            raise InputError("a final is a round-robin or a knockout")
        if self.final_of is not None and not 2 <= self.finalists <= MAX_FINALISTS:
            raise InputError("say how many finalists it takes, from 2 to {limit}", limit=MAX_FINALISTS)

    @property
    def can_be_rated(self) -> bool:
        """Whether such games belong in a ranking. A milestone repeats its deals, and a secret bot has no Elo."""
        return self.format not in ("challenge", "milestone") and not any(listed.secret for listed in self.listed)

    def most_games(self, bots: int, seats: int) -> int:
        """Return how many games a round-robin of this many bots may have in all, with those that settle its podium."""
        return self.max_games or usual_budget(self.table_count(bots, 0, seats) * self.deals * seats)

    def table_count(self, bots: int, challengers: int, seats: int) -> int:
        """Return the number of tables. Raises InputError if a tournament of this size is impossible."""
        if self.format == "milestone":
            each = gauntlet_size(1, bots - challengers, seats, self.deals)
            return check_size(bots, seats, challengers * each, self.deals)
        if self.format == "knockout":
            if seats != 2:
                raise InputError("a knockout is played at two seats: at more, make the final a round-robin")
            round_robin_size(min(bots, 2), seats, self.deals)
            return check_size(bots, seats, bots - 1, self.deals)
        if self.format == "gauntlet":
            return gauntlet_size(challengers, bots - challengers, seats, self.deals)
        return round_robin_size(bots, seats, self.deals)

    def tables(self, bots: int, challengers: int, seats: int) -> list[tuple[int, ...]]:
        """Return a round-robin's or a gauntlet's tables, each as the numbers of its bots. Challengers come first."""
        if self.format == "gauntlet":
            return gauntlet(challengers, bots - challengers, seats, self.deals)
        return round_robin(bots, seats, self.deals)

    @property
    def win_rule(self) -> str:
        """The text that tells people how the winner is decided."""
        if self.pass_mark is not None:
            return Message(
                "A team passes if it wins at least {percent:g}% of its games. A shared first place is split. All teams "
                "get the same deals.",
                percent=100 * self.pass_mark,
            )
        if self.format == "knockout":
            return sentences([Message("The best seed meets the worst, and any byes go to the best seeds."), TIE_RULE])
        if self.format == "gauntlet" and sum(listed.challenger for listed in self.listed) == 1:
            return Message("Nobody wins: the games measure the one challenger against the field.")
        parts = [
            Message("The challenger with the highest Elo from these games wins.")
            if self.format == "gauntlet"
            else Message("The bot with the highest Elo from these games wins."),
            Message("A tie, to a tenth of a point, goes to the lower fault rate, then to the higher mean score."),
        ]
        return sentences([*parts, self._settling_rule()] if self.settle else parts)

    def _settling_rule(self) -> str:
        return Message(
            "After the round-robin, the bots that leave {places} in doubt play on among themselves until that is "
            "{sure:.0%} sure, or the tournament has {budget}, in at most {rounds} rounds.",
            places=counted("first place", "the first {count} places", self.settle),
            sure=SURE,
            budget=Message("{games:,} games", games=self.max_games) if self.max_games else USUAL_BUDGET_IN_WORDS,
            rounds=MAX_SETTLING_ROUNDS,
        )

    def as_json(self) -> dict[str, Any]:
        return asdict(self) | {"listed": [listed._asdict() for listed in self.listed]}

    @classmethod
    def from_json(cls, keys: dict[str, Any]) -> "Terms":
        listed = tuple(ListedBot(**entry) for entry in keys["listed"])
        excluded, timetable = tuple(keys.get("excluded", ())), Timetable(**keys["timetable"])
        nested: dict[str, Any] = {"listed": listed, "excluded": excluded, "timetable": timetable}
        return cls(**keys | nested)
