"""What one seat knows. The class is defined beside `Game`, since each of the two makes the other."""

from arena.game.engine import View

__all__ = ["View"]
