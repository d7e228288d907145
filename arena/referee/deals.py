"""Shuffles, seatings and bots' seeds, all derived from one secret. docs/fair-play.md gives the recipe."""

import hashlib
import hmac
import re
import secrets
from dataclasses import dataclass
from itertools import permutations

from arena.game.cards import Cards
from arena.game.records import Record
from arena.game.rules import Rules

_DEAL_ID = re.compile(r"[0-9a-f]{12}-([0-9]{1,9})-([0-9]{1,9})(?:\.([0-4])\.([0-9]{1,9}))?")


def new_secret() -> str:
    return secrets.token_hex(32)


def seed_hash(secret: str) -> str:
    """Return the hash that is published at a tournament's start, so that the seed shown at its end can be checked."""
    return hashlib.sha256(secret.encode(errors="backslashreplace")).hexdigest()


def seed_mismatch(secret: str, record: Record) -> str | None:
    """Return the reason why this game cannot have been dealt from the secret, or None if it was."""
    named = _DEAL_ID.fullmatch(str(record.deal))
    if not named:
        return 'its "deal" does not name a table and a deal, so it cannot be checked against the seed'
    table, deal, rotation = int(named[1]), int(named[2]), int(named[3] or 0)
    dealer = Dealer(record.rules, secret, table, attempt=int(named[4]) if named[4] else None)
    if record.deal != dealer.deal_id(deal, rotation):
        return "its deal is from another seed"
    if record.deck != dealer.deck(deal, rotation):
        return f"its deck is not what the seed gives for deal {deal} of table {table}"
    if record.seeds not in (None, dealer.seeds(deal, rotation)):
        return f"its bots' seeds are not what the seed gives for deal {deal} of table {table}"
    return None


@dataclass(frozen=True)
class Dealer:
    """Derives the deals of one table from its fields alone, so they do not depend on how they are split into matches.

    A deal is played once in each rotation, and each rotation moves the bots on by one seat.
    """

    rules: Rules
    secret: str
    table: int
    attempt: int | None = None
    """The number of this attempt at the match. It is set only at a table with a remote bot.

    A remote bot cannot be made to forget the cards, so each game of each attempt then gets a shuffle of its own.
    """

    def deck(self, deal: int, rotation: int = 0) -> Cards:
        """Return the shuffled deck, top card first."""
        # Sorting by hash, unlike random.shuffle, is the same in every Python and any other language.
        cards = self.rules.deck
        seed = self._digest(f"deck/{self.table}/{self._shuffle_id(deal, rotation)}")
        keys = hashlib.shake_256(seed).digest(8 * len(cards))
        order = sorted(range(len(cards)), key=lambda index: keys[8 * index : 8 * index + 8])
        return tuple(cards[index] for index in order)

    def seeds(self, deal: int, rotation: int = 0) -> tuple[int, ...]:
        """Return, for each seat, the seed of its bot's random numbers."""
        shuffle = self._shuffle_id(deal, rotation)
        digests = (self._digest(f"bot/{self.table}/{shuffle}/{seat}") for seat in range(self.rules.players))
        return tuple(int.from_bytes(digest[:4], "big") for digest in digests)

    def deal_id(self, deal: int, rotation: int = 0) -> str:
        """Return the deal's id for records. It depends on the secret, so deals stay distinct when files are joined."""
        return f"{self._digest('id').hex()[:12]}-{self.table}-{self._shuffle_id(deal, rotation)}"

    def seating(self, deal: int, rotation: int) -> tuple[int, ...]:
        """Return, for each seat, the index of its bot. Successive deals go through every order round the table."""
        orders = list(permutations(range(1, self.rules.players)))
        circle = (0, *orders[deal % len(orders)])
        return circle[rotation:] + circle[:rotation]

    def _shuffle_id(self, deal: int, rotation: int) -> str:
        return str(deal) if self.attempt is None else f"{deal}.{rotation}.{self.attempt}"

    def _digest(self, purpose: str) -> bytes:
        return hmac.digest(self.secret.encode(errors="backslashreplace"), purpose.encode(), "sha256")
