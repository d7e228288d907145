"""A game under way at the referee's table."""

from collections.abc import Sequence

from arena.game.engine import Game
from arena.game.outcome import Outcome
from arena.game.records import Fault, FaultKind, Record
from arena.referee.deals import Dealer
from arena.text import printable

NOTE_LIMIT = 200
FAULT_TEXT_LIMIT = 2000


class LiveGame:
    """A game that is being played, with all that goes into its record: the seating, the faults and the notes."""

    def __init__(self, dealer: Dealer, deal: int, rotation: int) -> None:
        self.deal = deal
        self.seating = dealer.seating(deal, rotation)
        self.seeds = dealer.seeds(deal, rotation)
        self._deal_id = dealer.deal_id(deal, rotation)
        self._deck = dealer.deck(deal, rotation)
        self.game = Game(dealer.rules, self._deck)
        self.faults: dict[int, Fault] = {}
        """The faults so far, by seat."""
        self.expelled: set[int] = set()
        """The seats that forfeited for what their bots did in other games."""
        self._notes: dict[int, str] = {}

    def note(self, text: str) -> None:
        """Keep a remark with the move about to be made."""
        self._notes[len(self.game.moves)] = printable(text[:NOTE_LIMIT])

    def forfeit(self, kind: FaultKind, reason: str, output: str) -> None:
        """Record that the seat to move forfeits."""
        seat = self.game.to_move
        reason, output = (printable(text[-FAULT_TEXT_LIMIT:]) for text in (reason, output))
        self.faults[seat] = Fault(seat=seat, move=len(self.game.moves), kind=kind, reason=reason, output=output)

    def outcome(self) -> Outcome:
        return self.game.outcome(self.faults)

    def record(self, names: Sequence[str]) -> Record:
        """Return the record of the finished game. `names` are in the order of the match's bots, not of the seats."""
        scores, places = self.outcome()
        return Record(
            rules=self.game.rules,
            deck=self._deck,
            moves=tuple([move.text for move in self.game.moves]),
            bots=tuple(names[bot] for bot in self.seating),
            deal=self._deal_id,
            faults=tuple(self.faults.values()),
            scores=scores,
            places=places,
            seeds=self.seeds,
            notes=self._notes,
        )
