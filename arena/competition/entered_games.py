"""Which games a bot enters."""

from collections.abc import Iterable
from dataclasses import dataclass

from arena.errors import InputError
from arena.game.rules import RULE_SETS, TABLE_SIZES, Rules


@dataclass(frozen=True)
class EnteredGames:
    rules: tuple[str, ...] = RULE_SETS
    players: tuple[int, ...] = tuple(TABLE_SIZES)

    def changed(self, rules: Iterable[str] | None, players: Iterable[int] | None) -> "EnteredGames":
        """None leaves that part as it is. Raises InputError for an unknown value, or if no game is left."""
        entry = EnteredGames(
            self.rules if rules is None else tuple(sorted({Rules(name, 2).name for name in rules})),
            self.players if players is None else tuple(sorted({Rules("classic", size).players for size in players})),
        )
        if not entry.games():
            raise InputError("the bot would enter no game: choose a rule set and a table size (duel needs 2 seats)")
        return entry

    def admits(self, rules: Rules) -> bool:
        return rules.name in self.rules and rules.players in self.players

    def games(self) -> list[Rules]:
        return list(filter(self.admits, [Rules("duel", 2), *(Rules("classic", size) for size in TABLE_SIZES)]))

    def __str__(self) -> str:
        games = self.games()
        sizes = ", ".join(str(rules.players) for rules in games if not rules.duel)
        return ", and ".join(filter(None, ["duel" if games[0].duel else "", sizes and f"classic at {sizes} seats"]))
