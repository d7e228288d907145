"""Grouping tables into heats, so that a bot's process plays many tables for each time that it is started."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from heapq import heapreplace
from itertools import accumulate
from math import ceil, inf
from typing import NamedTuple

from arena.game.rules import Rules
from arena.referee.pace import Pace

FEWEST_DEALS = 8
"""No match is smaller, unless its table is."""
FEWEST_REMOTE_DEALS = 100
"""A remote bot's time goes on round trips, which a small match needs as many of as a large one."""
MAX_MATCH_DEALS = 1000
MAX_HEAT_BOTS = 40
TARGET_SECONDS = 30
"""How long a heat should take if its bots start quickly."""
SHORT_HEAT_SECONDS = 8
"""The most play in a heat that someone waits for, or that should soon make way for other work."""

# A round of a heat may take this many times as long as its starts, but must fit well into one job.
_ROUND_OVER_STARTS = 8
_LONGEST_ROUND_SECONDS = 32
_LEAST_PLAY_SECONDS = 16
# Slow starters may fill a job with a single round, since in smaller heats each would be started far more often.
_LONGEST_STARTS_SECONDS = 45
# The referee has its part in a start, and the bot takes time to exit.
_OUR_PART_OF_A_START_SECONDS = 0.08
# Tables whose deals differ in cost by more than this factor do not share a heat.
_PACE_FACTOR = 8
# Matches are kept small enough for a heat to have this many, so that the standings soon cover several bots.
_TABLES_TO_SHARE_A_HEAT = 10
# What a table adds to the worth of a bot that it lacks, by how many bots it lacks.
_WORTH = {1: 512, 2: 64, 3: 8, 4: 1}


class OpenTable(NamedTuple):
    """A table, or a match, with deals that are still to be played."""

    id: int
    bots: tuple[str, ...]
    deals: float
    remote: bool = False


@dataclass(frozen=True)
class Costs:
    """What playing costs under these rules. A bot that has no pace is taken to be a quick one."""

    rules: Rules
    paces: Mapping[str, Pace]

    def pace(self, bot: str) -> Pace:
        return self.paces.get(bot) or Pace()

    def start_seconds(self, bot: str) -> float:
        return self.pace(bot).start_seconds + _OUR_PART_OF_A_START_SECONDS

    def deal_seconds(self, bots: Sequence[str]) -> float:
        return self.rules.players * sum(self.pace(bot).game_seconds(self.rules) for bot in bots)

    def is_slow(self, bots: Sequence[str]) -> bool:
        return self.deal_seconds(bots) > _PACE_FACTOR * self.rules.players**2 * Pace().game_seconds(self.rules)

    def play_seconds(self, start_seconds: float) -> float:
        """Return how much play a heat should have, if starting its bots takes this long in each round."""
        seats = self.rules.players
        a_round = min(max(_ROUND_OVER_STARTS * start_seconds, TARGET_SECONDS / seats), _LONGEST_ROUND_SECONDS)
        return seats * (a_round - min(start_seconds, _LONGEST_ROUND_SECONDS - _LEAST_PLAY_SECONDS))


@dataclass(frozen=True)
class HeatLimits:
    memory_mib: float = inf
    bots: int = MAX_HEAT_BOTS
    matches: float = inf
    play_seconds: float = inf
    fair_share_seconds: float = inf
    """The play that would make all workers finish together. A heat gets more if its starts would take longer."""


class Heat:
    """A heat that is being put together."""

    def __init__(self, costs: Costs, limits: HeatLimits) -> None:
        self._costs, self._limits = costs, limits
        self.bots: set[str] = set()
        self.tables: list[OpenTable] = []
        self._start_seconds = self._memory_mib = self._play_seconds = 0.0

    @property
    def seconds_left(self) -> float:
        """How much more play it has room for."""
        return self.seconds_for(()) - self._play_seconds if len(self.tables) < self._limits.matches else 0

    def seconds_for(self, newcomers: Sequence[str]) -> float:
        """Return how much play the heat should have in all, once these bots have joined it."""
        starts = self._start_seconds + sum(map(self._costs.start_seconds, newcomers))
        fair_share = max(self._limits.fair_share_seconds, 2 * self._costs.rules.players * starts)
        return min(self._costs.play_seconds(starts), self._limits.play_seconds, fair_share)

    def has_room_for(self, bots: Sequence[str]) -> bool:
        new = [bot for bot in bots if bot not in self.bots]
        return (
            len(self.bots) + len(new) <= self._limits.bots
            and self._start_seconds + sum(map(self._costs.start_seconds, new)) <= _LONGEST_STARTS_SECONDS
            and self._memory_mib + sum(self._costs.pace(bot).memory_mib for bot in new) <= self._limits.memory_mib
        )

    def add_bot(self, bot: str) -> None:
        if bot not in self.bots:
            self.bots.add(bot)
            self._start_seconds += self._costs.start_seconds(bot)
            self._memory_mib += self._costs.pace(bot).memory_mib

    def add_table(self, table: OpenTable) -> None:
        for bot in table.bots:
            self.add_bot(bot)
        self.tables.append(table)
        self._play_seconds += table.deals * self._costs.deal_seconds(table.bots)


def plan_heat(tables: Sequence[OpenTable], costs: Costs, limits: HeatLimits) -> list[OpenTable]:
    """Return the matches of the next heat, each as its table with the number of deals to play now.

    The heat has the first of the `tables`. Earlier tables are preferred to later ones.
    """
    alike = _like_the_first(tables, costs)
    heat_seconds = Heat(costs, limits).seconds_for(alike[0].bots)
    seconds = heat_seconds / min(len(alike), _TABLES_TO_SHARE_A_HEAT)
    is_a_workers_last = limits.fair_share_seconds <= heat_seconds

    def next_match(table: OpenTable) -> OpenTable:
        # A small match shows the pace of a bot that has not been measured.
        measured = all(bot in costs.paces for bot in table.bots)
        wanted = seconds / costs.deal_seconds(table.bots) if measured else 0
        return table._replace(
            deals=match_deals(int(table.deals), wanted, remote=table.remote, evenly=not is_a_workers_last)
        )

    return _grow_heat(alike, costs, limits, next_match)


def fair_share(unplanned: float, under_way: Sequence[float], slots: int) -> float:
    """Return how much the next free slot must still play for all to finish together.

    `under_way` has what is left of each heat that is planned already, in the order in which they start.
    """
    backlogs = [0.0] * slots
    for seconds in under_way:
        heapreplace(backlogs, backlogs[0] + seconds)
    backlogs.sort()
    # A slot that is busy until after the end takes no share.
    return min((unplanned + before) / sharing for sharing, before in enumerate(accumulate(backlogs), 1)) - backlogs[0]


def regroup(matches: Sequence[OpenTable], costs: Costs, limits: HeatLimits) -> list[list[OpenTable]]:
    """Put whole matches into heats, with the quick ones first."""
    left, heats = sorted(matches, key=lambda match: costs.is_slow(match.bots)), []
    while left:
        heats.append(_grow_heat(_like_the_first(left, costs), costs, limits, lambda match: match))
        taken = {match.id for match in heats[-1]}
        left = [match for match in left if match.id not in taken]
    return heats


def match_deals(remaining: int, wanted: float, *, remote: bool = False, evenly: bool = True) -> int:
    """Return how many of a table's `remaining` deals go into its next match, if about `wanted` should.

    The deals are divided `evenly`, so that no small remainder is left, or else it gets what is wanted.
    """
    fewest = FEWEST_REMOTE_DEALS if remote else FEWEST_DEALS
    exact = min(max(round(wanted), fewest), MAX_MATCH_DEALS)
    leaves_enough_for_a_match = remaining - exact >= max(fewest, exact / 4)
    if not evenly and leaves_enough_for_a_match:
        return exact
    matches = min(round(remaining / max(wanted, fewest)), remaining // fewest)
    return ceil(remaining / max(matches, ceil(remaining / MAX_MATCH_DEALS)))


def _like_the_first(tables: Sequence[OpenTable], costs: Costs) -> list[OpenTable]:
    """Return the tables that may share a heat with the first. A slow or remote bot would hold the others up."""
    first = tables[0]
    seconds = {bot: costs.deal_seconds([bot]) for bot in {bot for table in tables for bot in table.bots}}
    usual = sum(seconds[bot] for bot in first.bots)
    return [
        table
        for table in tables
        if table.remote == first.remote
        and usual / _PACE_FACTOR <= sum([seconds[bot] for bot in table.bots]) <= usual * _PACE_FACTOR
    ]


def _grow_heat(
    tables: Sequence[OpenTable], costs: Costs, limits: HeatLimits, next_match: Callable[[OpenTable], OpenTable]
) -> list[OpenTable]:
    """Begin with the first table, and keep adding the bot that completes most tables for the cost of its start."""
    heat, tables_of = Heat(costs, limits), defaultdict(list)
    for index, table in enumerate(tables):
        for bot in table.bots:
            tables_of[bot].append(index)
    missing, gains = [len(table.bots) for table in tables], Counter[str]()

    def add(bot: str) -> None:
        heat.add_bot(bot)
        gains.pop(bot, None)
        for index in tables_of[bot]:
            missing[index] -= 1
            if missing[index]:
                gains.update(dict.fromkeys(set(tables[index].bots) - heat.bots, _WORTH[missing[index]]))
            elif heat.seconds_left > 0 or not heat.tables:
                heat.add_table(next_match(tables[index]))

    for bot in tables[0].bots:
        add(bot)
    while heat.seconds_left > 0:
        fitting = [bot for bot in gains if heat.has_room_for([bot])]
        if not fitting:
            break
        add(max(sorted(fitting), key=lambda bot: gains[bot] / costs.start_seconds(bot)))
    return sorted(heat.tables)
