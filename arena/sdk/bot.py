"""The class that bot authors extend."""

import random
from collections.abc import Sequence
from typing import ClassVar, Self

from arena.game.engine import View
from arena.game.moves import Move
from arena.game.outcome import Outcome


class Bot:
    """A player. The arena makes one instance for each game, so `self` can remember that game.

    class Biggest(Bot):
        def choose(self, view: View) -> Move:
            return max(view.legal, key=lambda move: len(move.cards))

    A subclass may define `__init__(self)`, and need not call this class's.
    """

    max_games: ClassVar[int] = 512
    """How many games one process plays at once. Lower it if each instance needs much memory."""

    rng: random.Random
    """Seeded for this game, and ready before `__init__` runs. Use it, and games can be reproduced."""

    _arena_note = ""

    def __init__(self) -> None:
        if not hasattr(self, "rng"):  # Made by hand, as in a unit test.
            self.rng = random.Random(0)

    def choose(self, view: View) -> Move | str:
        """Return one of `view.legal`, or its notation. An exception or an illegal move forfeits the game."""
        if self.choose_batch.__func__ is Bot.choose_batch.__func__:  # type: ignore[attr-defined]
            raise NotImplementedError(f"{type(self).__name__} must define choose(self, view)")
        moves = list(self.choose_batch([self], [view]))
        if len(moves) != 1:
            raise ValueError(f"choose_batch must return a move for each view, but gave {len(moves)} for one")
        return moves[0]

    @classmethod
    def choose_batch(cls, bots: Sequence[Self], views: Sequence[View]) -> Sequence[Move | str]:
        """Override it in place of `choose` to decide many games at once, as in one pass of a network.

        `bots[n]` is the instance of the game of `views[n]`. If it raises, those games are asked again one by one.
        """
        return [bot.choose(view) for bot, view in zip(bots, views, strict=True)]

    def note(self, text: str) -> None:
        """Keep a remark of up to 200 characters with the move being chosen, in the game's record."""
        self._arena_note = str(text)

    def game_over(self, outcome: Outcome) -> None:
        """Called with the result. An exception here is printed and costs nothing."""


def new_instance(bot_class: type[Bot], seed: int) -> Bot:
    bot = bot_class.__new__(bot_class)
    bot.rng = random.Random(seed)
    bot_class.__init__(bot)
    return bot


def takes_batches(bot_class: type[Bot]) -> bool:
    """Not if a subclass of such a bot overrides `choose` alone, which would then never be called."""
    lowest = next(kind for kind in bot_class.__mro__ if {"choose", "choose_batch"} & vars(kind).keys())
    return lowest is not Bot and "choose_batch" in vars(lowest)


def take_note(bot: Bot) -> str:
    note = bot._arena_note
    if note:
        bot._arena_note = ""
    return note
