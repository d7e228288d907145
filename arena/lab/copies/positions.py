"""The positions that every bot is asked about. They are derived from a secret, so that no bot can prepare for them."""

import hashlib
from dataclasses import dataclass
from functools import lru_cache
from random import Random

from arena.bots import QUICK
from arena.game.engine import View
from arena.game.records import Record
from arena.game.rules import Rules
from arena.native.game import NativeGame, python_game
from arena.referee.deals import Dealer

POSITIONS = 500


@dataclass(frozen=True)
class Positions:
    games: list[Record]
    """Each is another deal, and stops where a seat has a choice."""
    checksum: str
    """Choices can be compared only if they were made in positions with the same checksum."""

    def view(self, index: int) -> View:
        record = self.games[index]
        game = python_game(record.rules, record.deck, record.moves)
        return game.view(game.to_move)


@lru_cache(maxsize=8)
def secret_positions(rules: Rules, secret: str) -> Positions:
    games = [_game_up_to_a_choice(Dealer(rules, secret, 0), deal) for deal in range(POSITIONS)]
    listing = ascii([(str(rules), game.deck, game.moves, game.seeds) for game in games])
    return Positions(games, hashlib.sha256(listing.encode()).hexdigest()[:16])


def _game_up_to_a_choice(dealer: Dealer, deal: int) -> Record:
    """Let quick house bots play the deal, and cut it at any decision that has more than one legal move."""
    rules, deck = dealer.rules, dealer.deck(deal)
    # The bot is told its seat's seed, so the cut comes from the cards, which it is not told.
    rng = Random(bytes(deck))
    bots, game = [QUICK[int(rng.random() * len(QUICK))] for _ in range(rules.players)], NativeGame(rules, deck)
    while not game.over:
        game.apply(game.house_move(bots[game.to_move], int(rng.random() * 2**32)))
    while True:
        moves = game.moves[: int(rng.random() * len(game.moves))]
        if len(python_game(rules, deck, moves).legal_moves()) > 1:
            return Record(rules=rules, deck=deck, moves=tuple(moves), seeds=dealer.seeds(deal))
