"""A pool: the games that are rated together."""

from dataclasses import dataclass

from arena.game.rules import Rules, rules_as_reason
from arena.reasons import Code, Reason
from arena.referee.clock import DEFAULT_CLOCK, TimeControl, format_clock, parse_clock

DEFAULT_CONTEST = "default"
"""The slug of the contest that is meant wherever none is named. Each contest has its own pools."""


@dataclass(frozen=True)
class Pool:
    """A kind of game and a clock. Only games of the same pool are rated together. A `control` of None is no clock."""

    rules: Rules
    control: TimeControl | None = parse_clock(DEFAULT_CLOCK)  # noqa: RUF009 (it is frozen)

    @property
    def clock(self) -> str:
        return format_clock(self.control)

    def as_json(self) -> dict[str, object]:
        rules = self.rules
        return {"rules": rules.name, "players": rules.players, "options": rules.options, "clock": self.clock}

    def as_reason(self) -> Reason:
        rules = rules_as_reason(self.rules)
        return rules if self.clock == DEFAULT_CLOCK else Reason(Code.WITH_CLOCK, rules=rules, clock=self.clock)

    def __str__(self) -> str:
        return str(self.as_reason())
