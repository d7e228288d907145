"""The steps: opponents from `random` to `champion`, each a little stronger than the one before."""

from arena import Move, View
from arena.bots import REVISIONS
from arena.bots.counter import Counter
from arena.hosting.hosted_bot import HostedBot
from arena.hosting.in_process import InProcessBot
from arena.native.champion import advise
from arena.referee.link import RunnableBot

_SHARES_OF_THE_CHAMPION = {"apprentice": 0.3, "journeyman": 0.55, "master": 0.8}

STEPS = ("random", "greedy", "rusher", "counter", *_SHARES_OF_THE_CHAMPION, "champion")
"""Stored progress holds these names. benchmarks/steps.py measures the gaps between them."""
BUILT_IN = tuple(dict.fromkeys([*STEPS, *REVISIONS]))
"""The steps, and then the other house bots."""


class _WeakenedChampion(Counter):
    """It makes a share of its moves as the champion, and the rest as `counter`, so its mistakes are plausible ones."""

    share: float

    def choose(self, view: View) -> Move:
        return advise(view).best if self.rng.random() < self.share else super().choose(view)


def built_in_opponent(name: str, name_at_the_table: str) -> RunnableBot:
    if share := _SHARES_OF_THE_CHAMPION.get(name):
        return InProcessBot(name_at_the_table, type(name, (_WeakenedChampion,), {"share": share}))
    # `search` thinks for so long that the referee could not read the clocks meanwhile.
    return (HostedBot if name == "search" else InProcessBot).house(name_at_the_table, name)
