"""The steps: opponents from `random` to `champion`, each a little stronger than the one before."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random

from arena.bots import REVISIONS
from arena.hosting.hosted_bot import HostedBot
from arena.native.game import NativeGame

_SHARES_OF_THE_CHAMPION = {"apprentice": 0.3, "journeyman": 0.55, "master": 0.8}

STEPS = ("random", "greedy", "rusher", "counter", *_SHARES_OF_THE_CHAMPION, "champion")
"""Stored progress holds these names. benchmarks/steps.py measures the gaps between them."""
BUILT_IN = tuple(dict.fromkeys([*STEPS, *REVISIONS]))
"""The steps, and then the other house bots."""


@dataclass(frozen=True)
class NativeOpponent:
    """A step or a quick house bot, whose moves the native engine makes."""

    name: str
    plays_as: str

    def moves_in_one_game(self, seeds: Sequence[int]) -> Callable[[NativeGame], str]:
        """Return a function that moves for any seat. `seeds` has each seat's."""
        generators, share = [Random(seed) for seed in seeds], _SHARES_OF_THE_CHAMPION.get(self.plays_as)

        def move(game: NativeGame) -> str:
            rng, bot = generators[game.to_move], self.plays_as
            if share:
                # The other moves are those of `counter` and not random ones, so that its mistakes are plausible.
                bot = "champion" if rng.random() < share else "counter"
            return game.house_move(bot, rng.getrandbits(32))

        return move


def built_in_opponent(name: str, name_at_the_table: str) -> NativeOpponent | HostedBot:
    # `search` thinks for so long that the referee could not read the clocks meanwhile.
    return HostedBot.house(name_at_the_table, name) if name == "search" else NativeOpponent(name_at_the_table, name)
