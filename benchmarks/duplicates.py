"""How many games the same precision takes with duplicate deals, and with a fresh shuffle for every game."""

from collections.abc import Sequence

from arena.game.rules import Rules
from arena.hosting.in_process import InProcessBot
from arena.lab.rate import tally_games
from arena.rating.elo import fit
from arena.referee.deals import Dealer
from arena.referee.match import Referee

GAMES = 6000
MARGIN = 10
TABLES = [
    (Rules("duel", 2), ["greedy", "counter"]),
    (Rules("duel", 2), ["greedy", "rusher"]),
    (Rules("classic", 2), ["greedy", "counter"]),
    (Rules("classic", 2), ["greedy", "rusher"]),
    (Rules("classic", 4), ["greedy", "counter", "baiter", "rusher"]),
]


def games_needed(rules: Rules, names: Sequence[str], duplicate: bool) -> float:
    """For intervals of MARGIN either way, on average over the bots."""
    bots = [InProcessBot.house(name, name) for name in names]
    with Referee(Dealer(rules, "bench", 0, None if duplicate else 1), bots, None) as referee:
        standings = fit(tally_games(record for deal in referee.play(range(GAMES // len(bots))) for record in deal))
    return sum(GAMES * ((s.high - s.low) / 2 / MARGIN) ** 2 for s in standings) / len(standings)


if __name__ == "__main__":
    for rules, names in TABLES:
        duplicate, fresh = (games_needed(rules, names, duplicate) for duplicate in (True, False))
        print(
            f"{rules}; {', '.join(names)}: {duplicate:,.0f} games with duplicates, {fresh:,.0f} without, "
            f"ratio {fresh / duplicate:.2f}",
            flush=True,
        )
