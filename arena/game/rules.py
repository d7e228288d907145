"""Which game is played: the rule set, the table size and the options."""

from collections.abc import Iterable
from dataclasses import dataclass

from arena.errors import InputError
from arena.game.cards import ALL_CARDS, JOKER, Cards
from arena.reasons import Code, Reason
from arena.text import quote

RULE_SETS = ("classic", "duel")
OPTIONS = ("free-draw", "jokers13")
TABLE_SIZES = range(2, 6)
DUEL_JOKERS = 2


@dataclass(frozen=True, slots=True)
class Rules:
    """A playable combination, such as `Rules.of("classic", 4, ["free-draw"])`."""

    name: str
    players: int
    options: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.name not in RULE_SETS:
            raise InputError("unknown rule set {name}: choose classic or duel", name=quote(self.name))
        if self.players not in TABLE_SIZES:
            raise InputError("a table seats 2 to 5 players, not {players}", players=self.players)
        for option in self.options:
            if option not in OPTIONS:
                raise InputError(
                    "unknown option {option}: choose from {choices}", option=quote(option), choices=", ".join(OPTIONS)
                )
        if self.duel and self.players != 2:
            raise InputError("duel is for exactly 2 players, not {players}", players=self.players)
        if self.duel and self.options:
            raise InputError("the option {option} is for the classic rules only, not for duel", option=self.options[0])

    @classmethod
    def of(cls, name: str | None, players: int, options: Iterable[str] = ()) -> "Rules":
        """Return the rules with these options, in any order. With no name, two players get a Duel and more classic."""
        if name is None:
            name = "duel" if players == 2 else "classic"
        return cls(name, players, (options,) if isinstance(options, str) and options else tuple(sorted(set(options))))

    @property
    def duel(self) -> bool:
        return self.name == "duel"

    @property
    def deck(self) -> Cards:
        """The cards that are shuffled, sorted. In a Duel the players' jokers are not among them."""
        return ALL_CARDS[: -2 * DUEL_JOKERS] if self.duel else ALL_CARDS

    def value(self, cards: Cards) -> int:
        """Return the value of a set: its number, or for jokers alone 14 (13 with the option `jokers13`)."""
        return 13 if cards[0] == JOKER and "jokers13" in self.options else cards[0]

    def beats(self, attack: Cards, target: Cards) -> bool:
        """Return whether laying the set `attack` snatches the set `target`."""
        return len(attack) == len(target) and self.value(attack) > self.value(target)

    def __str__(self) -> str:
        return str(rules_as_reason(self))


def rules_as_reason(rules: Rules) -> Reason:
    """Return the kind of game as a parameter for a reason. It is no method, since those of Rules are public."""
    if rules.options:
        return Reason(Code.CLASSIC_WITH_OPTIONS, seats=rules.players, options=", ".join(rules.options))
    return Reason(Code.DUEL) if rules.duel else Reason(Code.CLASSIC, seats=rules.players)
