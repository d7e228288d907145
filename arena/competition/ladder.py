"""The ladder: which bot to measure next, and against whom."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import ceil, inf, log

from arena.competition.match_size import FIRST_DEALS, TARGET_SECONDS

DEFAULT_TARGET = 25
TARGETS = range(5, 201)
PATIENCE = 10
"""A bot that wins or loses nearly everything never gets a narrow interval. It rests after this many times the games
that a bot among equals needs."""

_MARGIN_PER_LOGIT = 1.96 * 400 / log(10)
_MAX_LADDER_MATCH_DEALS = 200
_MOVES_A_GAME = 40
_VAGUE_MARGIN = 700


@dataclass(frozen=True)
class Member:
    """A version on the ladder. The defaults are those of one that has not played."""

    id: int
    author: int | None = None
    """None for the house's and the organisers' bots, which are nobody's friends."""
    elo: float = 1500
    margin: float = inf
    """Half its interval."""
    games: int = 0
    comparable: bool = False
    seconds_per_move: float = 0


def games_needed(margin: float) -> float:
    """For a bot among equals to get this margin, if games were independent."""
    return 4 * (_MARGIN_PER_LOGIT / margin) ** 2


def needs_games(member: Member, target: float) -> bool:
    return not member.comparable or (member.margin > target and member.games < PATIENCE * games_needed(target))


def next_table(
    bot: Member, others: Sequence[Member], met: Mapping[int, int], seats: int, target: float
) -> tuple[list[Member], int] | None:
    """The bots and the deals of the next match of `bot`, which has `met` each other in so many games.

    None if too few may sit with it.
    """
    deals, table = _deals(bot, seats, target), [bot]

    def worth(other: Member) -> tuple[bool, float]:
        # A game tells most between equals. The other's own uncertainty caps what all games against it can tell,
        # so the choice moves on to new opponents.
        chance = 1 / (1 + 10 ** (min(abs(other.elo - bot.elo), 2000) / 400))
        doubt = (min(other.margin, _VAGUE_MARGIN) / _MARGIN_PER_LOGIT) ** 2
        before, after = ((met.get(other.id, 0) + more) * chance * (1 - chance) for more in (0, deals * seats))
        return other.comparable, after / (1 + after * doubt) - before / (1 + before * doubt)

    for other in sorted(others, key=worth, reverse=True):
        friend = other.author is not None and other.author in [seated.author for seated in table]
        if len(table) < seats and other.id != bot.id and not friend:
            table.append(other)
    # Games that cannot connect it with the ranking would go on for ever.
    stranded = bot.games >= games_needed(target) and not any(member.comparable for member in table)
    if len(table) < seats or stranded:
        return None
    seconds_a_deal = seats * _MOVES_A_GAME * sum(member.seconds_per_move for member in table)
    return table, max(1, min(deals, int(TARGET_SECONDS / max(seconds_a_deal, 1e-6))))


def _deals(bot: Member, seats: int, target: float) -> int:
    """Half of what seems to be missing, but at most as many as so far, since the estimate is still moving."""
    missing = bot.games * ((min(bot.margin, _VAGUE_MARGIN) / target) ** 2 - 1) / 2
    return max(FIRST_DEALS, min(ceil(min(missing, bot.games) / seats), _MAX_LADDER_MATCH_DEALS))
