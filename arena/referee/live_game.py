"""A game under way at the referee's table."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from arena.game.clock_use import ClockUse
from arena.game.outcome import Outcome
from arena.game.records import Fault, FaultKind, Record
from arena.native.game import NativeGame
from arena.reasons import Reason
from arena.referee.deals import Dealer
from arena.referee.link import Identity
from arena.text import printable

NOTE_LIMIT = 200
FAULT_TEXT_LIMIT = 2000
_EXCUSE = "The arena had restarted the bot in this game, so it forfeits nothing, and the stand-in plays on: {reason}"


class Offence(NamedTuple):
    """A fault that has no seat and no move yet. It holds only plain JSON, so that a parked match can store it."""

    kind: FaultKind
    reason: str
    output: str
    code: str = ""
    parameters: dict[str, Any] = {}  # noqa: RUF012 (nothing changes it)

    @classmethod
    def of(cls, kind: FaultKind, why: Reason, output: str = "") -> "Offence":
        return cls(kind, str(why), output, **fit_to_store(why).as_json())


def fit_to_store(why: Reason) -> Reason:
    """Return the reason with the text in it cut short and made printable, since a bot may have written that."""
    return why.changed(lambda part: _tidied(part) if isinstance(part, str) else part)


def _greedys_move(game: NativeGame) -> str:
    return game.house_move("greedy")


def _tidied(text: str) -> str:
    return printable(text[-FAULT_TEXT_LIMIT:])


@dataclass(eq=False)
class Conduct:
    """What one bot has done in one match. Nothing of it carries over to the bot's other matches."""

    deaths: int = 0
    disconnections: int = 0
    expulsion: Offence | None = None
    """The fault that each of its games gets, once the bot is out of the match."""
    repeats_itself: bool = True
    """Whether it may be asked its earlier moves of a parked game again, because it has always made the same ones."""
    answers: int = 0
    seconds: float = 0
    longest_move: float | None = None
    lowest_clock: float | None = None

    def __post_init__(self) -> None:
        if self.expulsion:  # A parked match stores it as a list.
            self.expulsion = Offence(*self.expulsion)

    @property
    def clock_use(self) -> ClockUse:
        return ClockUse(self.longest_move, self.lowest_clock)


class LiveGame:
    """A game that is being played, with all that goes into its record: the seating, the faults and the notes.

    A game that was `parked` begins again, with the moves that were made as its `script`. The bots are asked for those
    moves too, which brings each back to the state that it had. Whatever they answer, the script's move is made.
    """

    def __init__(
        self,
        dealer: Dealer,
        deal: int,
        rotation: int,
        conducts: Sequence[Conduct],
        identities: Sequence[Identity],
        parked: Record | None,
    ) -> None:
        self.deal, self.rotation = deal, rotation
        self.seating = dealer.seating(deal, rotation)
        self.conducts = [conducts[position] for position in self.seating]
        """The conduct of each seat's bot in this game's match."""
        self.identities = [identities[position] for position in self.seating]
        self.seeds = parked.seeds if parked and parked.seeds else dealer.seeds(deal, rotation)
        self._deal_id = parked.deal if parked else dealer.deal_id(deal, rotation)
        self.game = NativeGame(dealer.rules, parked.deck if parked else dealer.deck(deal, rotation))
        self.script = deque(parked.moves if parked else ())
        self.faults = {fault.seat: fault for fault in parked.faults} if parked else {}
        """The faults so far, by seat."""
        self.stand_ins = set(self.faults)
        """The seats for which the stand-in moves."""
        self.stand_in: Callable[[NativeGame], str] = _greedys_move
        self.restarted: set[int] = set()
        """The seats whose bots have lost their memory of this game by the arena's own doing."""
        self.expelled: set[int] = set()
        """The seats that forfeited for what their bots did in other games."""
        self.output: dict[int, str] | None = None
        """What the bots printed, by move. It is kept only if somebody has put a dict here."""
        self._notes = dict(parked.notes) if parked else {}

    def follow_script(self) -> None:
        """Make the next of the moves that were made before the game was parked."""
        self.game.apply(self.script.popleft())

    def skip_a_move(self) -> None:
        """Follow the script without asking the bot, which then misses a part of this game."""
        self.restarted.add(self.game.to_move)
        self.follow_script()

    def note(self, text: str) -> None:
        """Keep a remark with the move about to be made."""
        self._notes[len(self.game.moves)] = printable(text[:NOTE_LIMIT])

    def forfeit(self, offence: Offence) -> None:
        """Hand the seat to move to the stand-in. It forfeits, unless the arena's restart may be to blame."""
        seat = self.game.to_move
        kind, reason, output, code, parameters = offence
        self.stand_ins.add(seat)
        if seat in self.restarted and seat not in self.expelled:
            self.note(_EXCUSE.format(reason=reason.strip().rpartition("\n")[2]))
            return
        self.faults[seat] = Fault(seat, len(self.game.moves), kind, _tidied(reason), _tidied(output), code, parameters)

    def outcome(self) -> Outcome:
        return self.game.outcome(self.faults)

    def record(self, names: Sequence[str]) -> Record:
        """Return the game's record, which has a result if the game is over. `names` are by position, not by seat."""
        scores, places = self.outcome() if self.game.over else (None, None)
        hashes, params = zip(*((bot.code_hash, bot.params) for bot in self.identities), strict=True)
        return Record(
            rules=self.game.rules,
            deck=self.game.deck,
            moves=(*self.game.moves, *self.script),
            bots=tuple(names[position] for position in self.seating),
            deal=self._deal_id,
            faults=tuple(self.faults.values()),
            scores=scores,
            places=places,
            seeds=self.seeds,
            notes=self._notes,
            hashes=hashes if any(hashes) else None,
            params=params if any(params) else None,
        )
