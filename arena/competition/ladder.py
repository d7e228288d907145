"""The ladder: which bot to measure next, and against whom."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from math import ceil, inf, log, sqrt

from arena.competition.heats import FEWEST_DEALS, FEWEST_REMOTE_DEALS, TARGET_SECONDS, Costs
from arena.rating.evidence import FIRM_MARGIN
from arena.rating.standing import Rating

DEFAULT_TARGET = 25
"""The ladder plays a bot until its margin, which is half the width of its interval, is at most this many Elo."""
TARGETS = range(5, 201)
MAX_GAMES_FACTOR = 10
"""A bot stops playing after this many times the games that a bot among equals needs to reach the target.

Without a limit, one that wins or loses nearly every game would play for ever, as its interval never gets narrow.
"""
MAX_SECONDS = 300
MAX_HOUSE_SECONDS = 30
"""The most of the workers' time that one ladder spends on the matches for one version, and for a house bot."""

_MARGIN_PER_LOGIT = 1.96 * 400 / log(10)
_MAX_LADDER_MATCH_DEALS = 200
_FEWEST_SLOW_DEALS = 2
_MAX_MARGIN = 700
# A slow bot gets this many times as long, if it needs that to be ranked at all.
_TIME_FACTOR_FOR_A_PLACE = 3


@dataclass(frozen=True)
class Member:
    """A version on the ladder. The defaults are those of one that has not played."""

    id: int
    name: str
    author: int | None = None
    """The id of its owner. It is None for the house's and the organisers' bots, which may sit with any other."""
    elo: float = 1500
    margin: float = inf
    """How many Elo its rating may be off, as far as its own games can mend that: see `margin_to_mend`."""
    games: int = 0
    comparable: bool = False
    placed: bool = True
    """Whether it has enough evidence for a rank."""
    house: bool = False
    remote: bool = False
    seconds_spent: float = 0
    """How long the matches that the ladder has made for it have taken."""

    @property
    def seconds_left(self) -> float:
        usual = MAX_HOUSE_SECONDS if self.house else MAX_SECONDS
        return usual * (1 if self.placed else _TIME_FACTOR_FOR_A_PLACE) - self.seconds_spent


def margin_to_mend(rating: Rating, *, house: bool) -> float:
    """Return its printed margin, or less if most of that is the scale's own, which is for the house bots to mend."""
    printed = (rating.high - rating.low) / 2
    return printed if house else min(printed, sqrt(2) * rating.own_margin)


def games_needed(margin: float) -> float:
    """Return how many games a bot among equals needs to get this margin, if games are independent."""
    return 4 * (_MARGIN_PER_LOGIT / margin) ** 2


def needs_games(member: Member, target: float) -> bool:
    """Return whether the bot should play more, to be connected with the ranking or to reach the `target` margin."""
    most_games = MAX_GAMES_FACTOR * games_needed(min(target, FIRM_MARGIN))
    too_vague = (member.margin > target or not member.placed) and member.games < most_games
    return member.seconds_left > 0 and (too_vague or not member.comparable)


def next_table(
    bot: Member,
    others: Sequence[Member],
    met: Mapping[int, int],
    costs: Costs,
    target: float,
    started: Collection[str] = (),
) -> tuple[list[Member], int] | None:
    """Return the bots and the number of deals for the next match of `bot`, or None if there is no useful table.

    `met` says how many games `bot` has played with each of the others, by their ids. The bots with the names
    `started` are in the heat already, and so cost no start.
    """
    seats, rules = costs.rules.players, costs.rules
    deals, table = _deals_wanted(bot, seats, target), [bot]
    own_seconds = seats * (costs.start_seconds(bot.name) + deals * costs.pace(bot.name).game_seconds(rules))

    def information_gain(other: Member) -> tuple[bool, float]:
        """Return a sort key: whether `other` is connected with the ranking, then what a match tells per second."""
        # A game tells most between equals. The other's own uncertainty caps what all games against it can tell,
        # so the choice moves on to new opponents.
        chance = 1 / (1 + 10 ** (min(abs(other.elo - bot.elo), 2000) / 400))
        variance = (min(other.margin, _MAX_MARGIN) / _MARGIN_PER_LOGIT) ** 2
        before, after = ((met.get(other.id, 0) + more) * chance * (1 - chance) for more in (0, deals * seats))
        start = 0 if other.name in started else costs.start_seconds(other.name)
        seconds = own_seconds + (seats - 1) * seats * (start + deals * costs.pace(other.name).game_seconds(rules))
        return other.comparable, (after / (1 + after * variance) - before / (1 + before * variance)) / seconds

    for other in sorted(others, key=information_gain, reverse=True):
        same_author = other.author is not None and other.author in [seated.author for seated in table]
        if len(table) < seats and other.id != bot.id and not same_author:
            table.append(other)
    # If no opponent is connected with the ranking, the bot would never stop needing games.
    cannot_connect = bot.games >= games_needed(target) and not any(member.comparable for member in table)
    if len(table) < seats or cannot_connect:
        return None
    if any(member.remote for member in table):
        # It has no smaller matches for being far away, since their round trips would take just as long.
        return table, max(deals, FEWEST_REMOTE_DEALS // 2)
    in_time = min(TARGET_SECONDS, bot.seconds_left) / costs.deal_seconds([member.name for member in table])
    return table, min(deals, max(int(in_time), _FEWEST_SLOW_DEALS))


def _deals_wanted(bot: Member, seats: int, target: float) -> int:
    """Return half of the deals that the bot seems to need still, but no more than it has played so far.

    Its rating is still moving, so the next match may be better spent on other opponents.
    """
    missing = bot.games * ((min(bot.margin, _MAX_MARGIN) / target) ** 2 - 1) / 2
    return max(FEWEST_DEALS, min(ceil(min(missing, bot.games) / seats), _MAX_LADDER_MATCH_DEALS))
