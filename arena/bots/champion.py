"""`champion`: a neural network that was trained by self-play. docs/learning.md says how it works."""

from arena import Bot, Move, View
from arena.native.champion import advise


class Champion(Bot):
    def choose(self, view: View) -> Move:
        return advise(view).best
