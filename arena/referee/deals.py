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
    """Published at a tournament's start, so that the seed shown at its end cannot be another."""
    return hashlib.sha256(secret.encode(errors="backslashreplace")).hexdigest()


def not_dealt_from(secret: str, record: Record) -> str | None:
    """What shows that this game did not come from the secret, or None if it did."""
    named = _DEAL_ID.fullmatch(str(record.deal))
    if not named:
        return 'its "deal" does not name a table and a deal, so it cannot be checked against the seed'
    table, deal, rotation = int(named[1]), int(named[2]), int(named[3] or 0)
    dealer = Dealer(record.rules, secret, table, int(named[4]) if named[4] else None)
    if record.deal != dealer.deal_id(deal, rotation):
        return "its deal is from another seed"
    if record.deck != dealer.deck(deal, rotation):
        return f"its deck is not what the seed gives for deal {deal} of table {table}"
    if record.seeds not in (None, dealer.seeds(deal, rotation)):
        return f"its bots' seeds are not what the seed gives for deal {deal} of table {table}"
    return None


@dataclass(frozen=True)
class Dealer:
    """The deals of one table. They depend on nothing else, so not on how they are split into matches."""

    rules: Rules
    secret: str
    table: int
    attempt: int | None = None
    """Set at a remote bot's table. It cannot be made to forget, so each game of each attempt is a new shuffle."""

    def deck(self, deal: int, rotation: int = 0) -> Cards:
        # Sorting by hash, unlike random.shuffle, is the same in every Python and any other language.
        cards = self.rules.deck
        keys = hashlib.shake_256(self._digest(f"deck/{self.table}/{self._shuffle(deal, rotation)}")).digest(
            8 * len(cards)
        )
        order = sorted(range(len(cards)), key=lambda index: keys[8 * index : 8 * index + 8])
        return tuple(cards[index] for index in order)

    def seeds(self, deal: int, rotation: int = 0) -> tuple[int, ...]:
        """By seat, the seed of its bot's random numbers."""
        shuffle = self._shuffle(deal, rotation)
        digests = (self._digest(f"bot/{self.table}/{shuffle}/{seat}") for seat in range(self.rules.players))
        return tuple(int.from_bytes(digest[:4], "big") for digest in digests)

    def deal_id(self, deal: int, rotation: int = 0) -> str:
        """Differs between secrets, so files of records can be joined without their deals merging."""
        return f"{self._digest('id').hex()[:12]}-{self.table}-{self._shuffle(deal, rotation)}"

    def seating(self, deal: int, rotation: int) -> tuple[int, ...]:
        """By seat, the entrant that sits there. Successive deals go through every order round the table."""
        orders = list(permutations(range(1, self.rules.players)))
        circle = (0, *orders[deal % len(orders)])
        return circle[rotation:] + circle[:rotation]

    def _shuffle(self, deal: int, rotation: int) -> str:
        return str(deal) if self.attempt is None else f"{deal}.{rotation}.{self.attempt}"

    def _digest(self, purpose: str) -> bytes:
        return hmac.digest(self.secret.encode(errors="backslashreplace"), purpose.encode(), "sha256")
