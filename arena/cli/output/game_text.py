"""A recorded game as text for a terminal."""

from textwrap import indent

from arena.game.cards import format_cards
from arena.game.engine import Game
from arena.game.narration import narrate
from arena.game.records import Record
from arena.game.replay import IllegalRecordError, replay_positions


class GameText:
    """Writes a record's positions, moves and result as `seat` saw them, or with all cards open if `seat` is None."""

    def __init__(self, record: Record, seat: int | None) -> None:
        self._record, self._seat = record, seat
        self._names = [
            name if record.names.count(name) == 1 else f"{name} ({n})" for n, name in enumerate(record.names)
        ]
        self.positions: list[Game] = []
        """The game before each move, and after the last move that is legal."""
        self.problem: str | None = None
        """The message about the record's first bad move, if it has one."""
        try:
            for game in replay_positions(record):
                self.positions.append(game.copy())
        except IllegalRecordError as error:
            self.problem = str(error)

    @property
    def moves(self) -> int:
        """How many of the record's moves could be replayed."""
        return len(self.positions) - 1

    def table(self, index: int) -> str:
        """Draw the table as it is before the move `index`."""
        game, lines = self.positions[index], []
        for seat, stack in enumerate(game.stacks):
            mark = ">" if seat == game.to_move and not game.over else " "
            lines.append(f"{mark} seat {seat}: {self._record.names[seat]}")
            lines.append(f"    hand     {self._hand(game, seat)}")
            lines.append(f"    stack    {' | '.join(map(format_cards, stack)) or '-'}")
        rows = {
            "display": "  ".join(format_cards(slot, "+") for slot in game.display),
            "deck": f"{len(game.deck)} cards",
        }
        if game.rules.duel:
            rows["npc"] = format_cards(game.npc)
        rows["discards"] = format_cards(game.discards)
        if game.snatched:
            rows["snatched"] = f"{format_cards(game.snatched)} from seat {game.victim}"
        if not game.over and self._sees(game.to_move):
            rows["legal"] = ", ".join(map(str, game.legal_moves()))
        return "\n".join([*lines, *(f"  {label:<11}{text or '-'}" for label, text in rows.items())])

    def move(self, index: int) -> str:
        """Describe the move `index`, with any fault or note that belongs to it."""
        before, after = self.positions[index : index + 2]
        mover, lines = before.to_move, []
        for fault in self._record.faults:
            if fault.move == index:
                reason = f": {fault.reason}" if fault.reason and self._sees(fault.seat) else "."
                lines.append(f"{self._names[fault.seat]} forfeits ({fault.kind}){reason}")
                lines.append("A stand-in plays that seat from here.")
        events = after.events[len(before.events) :]
        lines += narrate([e if self._seat is None else e.seen_by(self._seat) for e in events], self._names)
        if self._sees(mover):
            if note := self._record.notes.get(index):
                lines.append(f"  note: {note}")
            lines.append(f"  hand: {format_cards(after.hands[mover]) or '-'}")
        return f"{index:>4}  " + indent("\n".join(lines), " " * 6).lstrip()

    def result(self) -> str:
        """List the seats by place, with their scores."""
        game, forfeited = self.positions[-1], self._record.forfeited
        if not game.over:
            return "The record ends before the game does."
        scores, places = game.outcome(forfeited)
        lines = []
        for seat in sorted(range(len(places)), key=places.__getitem__):
            remark = ", forfeited" if seat in forfeited else ""
            # Between equal scores, the smaller hand decides.
            if not remark and any(
                scores[other] == scores[seat] and places[other] != places[seat] and other not in forfeited
                for other in range(len(places))
            ):
                remark = f", with {len(game.hands[seat])} in hand"
            lines.append(f"{places[seat]}. {self._names[seat]}: {scores[seat]} points{remark}")
        return "\n".join(lines)

    def _sees(self, seat: int) -> bool:
        """Return whether the reader may see the secrets of `seat`."""
        return self._seat in (None, seat)

    def _hand(self, game: Game, seat: int) -> str:
        if self._seat is None:
            return format_cards(game.hands[seat]) or "-"
        known = game.view(self._seat).known[seat]
        unknown = ["?"] * (len(game.hands[seat]) - len(known))
        return " ".join(format_cards(known).split() + unknown) or "-"
