"""Write a bot for the Abluxxen arena: subclass `Bot` and define `choose`.

The names below are the public SDK, with `arena.rl` for learning. The other subpackages are internal.
"""

from arena.game.cards import JOKER, CardSet, NotationError
from arena.game.engine import Game, IllegalMoveError, View
from arena.game.events import Event
from arena.game.moves import Move
from arena.game.outcome import Outcome
from arena.game.positions import position
from arena.game.rules import Rules
from arena.sdk.bot import Bot

__all__ = [
    "JOKER",
    "Bot",
    "CardSet",
    "Event",
    "Game",
    "IllegalMoveError",
    "Move",
    "NotationError",
    "Outcome",
    "Rules",
    "View",
    "position",
]
