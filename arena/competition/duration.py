"""How long a tournament will take."""

from collections.abc import Mapping
from math import comb
from typing import NamedTuple

from arena.competition.heats import TARGET_SECONDS, Costs, Heat, HeatLimits
from arena.messages import Message
from arena.referee.clock import TimeControl
from arena.referee.link import STARTUP_SECONDS
from arena.referee.pace import REFEREE_MOVE_SECONDS, moves_of_a_seat


class Work(NamedTuple):
    """What is to be played: `games` has, by bot, the number of games in which it has a seat."""

    games: Mapping[str, float]
    tables: float


def estimate_seconds(work: Work, costs: Costs, limits: HeatLimits) -> float:
    """Estimate how many seconds one worker needs: the bots' moves, and their starts in heats of the usual size."""
    bots, seats = [bot for bot, games in work.games.items() if games > 0], costs.rules.players
    play = sum(work.games[bot] * costs.pace(bot).game_seconds(costs.rules) for bot in bots)
    if len(bots) < seats or work.tables <= 0:
        return play

    def tables_among(size: int) -> float:
        """A random choice of bots has its share of all tables, and a careful one at least a table for every two."""
        return max(work.tables * comb(size, seats) / comb(len(bots), seats), (size - seats) / 2 + 1)

    heat = Heat(costs, limits)
    for bot in bots:
        is_full = len(heat.bots) >= seats and tables_among(len(heat.bots)) * play / work.tables >= heat.seconds_left
        if is_full or (len(heat.bots) >= seats and not heat.has_room_for([bot])):
            break
        heat.add_bot(bot)
    size = len(heat.bots)
    # Unless one heat has all the bots, some in each later heat have met already. At more seats, the choice makes up.
    heats = max(
        play / heat.seconds_left, work.tables / tables_among(size) * (1.5 if seats == 2 and size < len(bots) else 1), 1
    )
    return play + heats * seats * size * sum(map(costs.start_seconds, bots)) / len(bots)


def seconds_at_worst(work: Work, costs: Costs, control: TimeControl | None) -> float | None:
    """Return about how long one worker needs if every bot uses all that its clock allows, or None without a clock.

    That is the increment for each move, and the bank and the start-up time of each process.
    """
    if control is None:
        return None
    seats, moves = costs.rules.players, sum(work.games.values()) * moves_of_a_seat(costs.rules)
    play = moves * (control.increment + REFEREE_MOVE_SECONDS)
    return play + max(play / TARGET_SECONDS, work.tables * seats) * seats * (control.bank + STARTUP_SECONDS)


def format_duration(seconds: float) -> str:
    """Format a duration roughly, such as "about 3 hours"."""
    if seconds >= 1.5 * 86400:
        return Message("about {days:,} days", days=round(seconds / 86400))
    if seconds >= 1.5 * 3600:
        return Message("about {hours} hours", hours=round(seconds / 3600))
    if seconds >= 1.5 * 60:
        return Message("about {minutes} minutes", minutes=round(seconds / 60))
    return Message("about a minute") if seconds >= 45 else Message("under a minute")
