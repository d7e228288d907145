"""The class that bot authors extend."""

import random
from typing import ClassVar

from arena.game.moves import Move
from arena.game.outcome import Outcome
from arena.game.view import View


class Bot:
    """A player. The arena makes one instance for each game, so `self` can remember that game.

    class Biggest(Bot):
        def choose(self, view: View) -> Move:
            return max(view.legal, key=lambda move: len(move.cards))

    A subclass may define `__init__(self)`, and need not call this class's.
    """

    max_games: ClassVar[int] = 256
    """How many games one process plays at once. Lower it if each instance needs much memory."""

    rng: random.Random
    """Seeded for this game, and ready before `__init__` runs. Use it, and games can be reproduced."""

    _arena_note = ""

    def __init__(self) -> None:
        if not hasattr(self, "rng"):  # Made by hand, as in a unit test.
            self.rng = random.Random(0)

    def choose(self, view: View) -> Move | str:
        """Return one of `view.legal`, or its notation. An exception or an illegal move forfeits the game."""
        raise NotImplementedError(f"{type(self).__name__} must define choose(self, view)")

    def note(self, text: str) -> None:
        """Keep a remark of up to 200 characters with the move being chosen, in the game's record."""
        self._arena_note = str(text)

    def game_over(self, outcome: Outcome) -> None:
        """Called with the result. An exception here is printed and costs nothing."""
