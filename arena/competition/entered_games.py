"""Which games a bot enters."""

from collections.abc import Iterable
from dataclasses import dataclass

from arena.errors import InputError
from arena.game.rules import RULE_SETS, TABLE_SIZES, Rules, rules_as_reason
from arena.reasons import Code, Reason


@dataclass(frozen=True)
class EnteredGames:
    """The rule sets and the table sizes that a bot plays. By default it plays all of them."""

    rules: tuple[str, ...] = RULE_SETS
    players: tuple[int, ...] = tuple(TABLE_SIZES)

    def changed(self, rules: Iterable[str] | None, players: Iterable[int] | None) -> "EnteredGames":
        """Return a copy with these rule sets and table sizes, where None keeps the present ones.

        Raises InputError for an unknown value, or if no game is left.
        """
        # Each value goes through Rules, which refuses one that is unknown.
        entered = EnteredGames(
            rules=self.rules if rules is None else tuple(sorted({Rules(name, 2).name for name in rules})),
            players=self.players if players is None else tuple(sorted({Rules("classic", n).players for n in players})),
        )
        if not entered.games():
            raise InputError("the bot would enter no game: choose a rule set and a table size (duel needs 2 seats)")
        return entered

    def admits(self, rules: Rules) -> bool:
        return rules.name in self.rules and rules.players in self.players

    def games(self) -> list[Rules]:
        """Return the Rules, without options, of each kind of game that is entered. The Duel comes first."""
        return list(filter(self.admits, [Rules("duel", 2), *(Rules("classic", size) for size in TABLE_SIZES)]))

    def as_reason(self) -> Reason:
        games = self.games()
        sizes = ", ".join(str(rules.players) for rules in games if not rules.duel)
        if not sizes:
            return rules_as_reason(games[0])
        return Reason(Code.DUEL_AND_CLASSIC_AT_SIZES if games[0].duel else Code.CLASSIC_AT_SIZES, sizes=sizes)

    def __str__(self) -> str:
        return str(self.as_reason())
