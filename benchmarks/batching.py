"""How much faster a four-seat match of SDK bots is with many games in flight than with one."""

import sys
import time

from arena.competition.pool import Pool
from arena.game.rules import Rules
from arena.hosting.hosted_bot import HostedBot
from arena.referee.deals import Dealer
from arena.referee.match import Referee
from arena.referee.player import GAMES_IN_FLIGHT

DEALS = 512
TARGET = 5


def decisions_per_second(in_flight: int) -> float:
    """The whole match is timed, with the bots' start-up."""
    pool = Pool(Rules("classic", 4))
    bots = [HostedBot.house(f"greedy#{number}", "greedy") for number in range(4)]
    began = time.perf_counter()
    with Referee(Dealer(pool.rules, "bench", 0), bots, pool.control, in_flight=in_flight) as referee:
        decisions = sum(len(record.moves) for deal in referee.play(range(DEALS)) for record in deal)
    rate = decisions / (time.perf_counter() - began)
    print(f"{in_flight:>4} in flight: {decisions:,} decisions, {rate:,.0f} a second", flush=True)
    return rate


if __name__ == "__main__":
    ratio = decisions_per_second(GAMES_IN_FLIGHT) / decisions_per_second(1)
    print(f"ratio: {ratio:.1f} (target: {TARGET} or more)")
    sys.exit(ratio < TARGET)
