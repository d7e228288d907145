"""Encoding a game as the protocol's messages for one seat.

Decisions are written directly in protobuf's wire format, which is several times as fast as the library's setters. That
is simple here, since every card, count and length of a list is below 128 and so takes one byte.
"""

import struct
from functools import cache

from arena.game.engine import Game
from arena.game.moves import ALL_MOVES
from arena.game.outcome import Outcome
from arena.referee.clock import TimeControl
from arena.v1.bot_pb2 import Decision, ToBot

# These are protobuf's wire types.
_VARINT, _FIXED64, _LENGTH_DELIMITED = 0, 1, 2
# A varint holds seven bits in each byte, and sets the high bit of every byte but the last.
_LAST_DIGIT = [bytes([digit]) for digit in range(128)]
_DIGIT = [bytes([128 + digit]) for digit in range(128)]


def _varint(number: int) -> bytes:
    return _LAST_DIGIT[number] if number < 128 else _DIGIT[number & 127] + _varint(number >> 7)


def _tag(field: str, wire_type: int) -> bytes:
    """Return the bytes that introduce this field of a Decision."""
    return _varint(Decision.DESCRIPTOR.fields_by_name[field].number << 3 | wire_type)


@cache
def _string_field(field: str, text: str) -> bytes:
    return _tag(field, _LENGTH_DELIMITED) + _varint(len(text)) + text.encode()


@cache
def _event_field(text: str) -> bytes:
    return _string_field("events", text)


_ID, _GAME, _TIME_LEFT = _tag("id", _VARINT), _tag("game", _VARINT), _tag("time_left", _FIXED64)
_LEGAL_FIELDS = [_string_field("legal", move.text) for move in ALL_MOVES]
_LISTS = "hand", "hand_sizes", "stack_heights", "set_sizes", "set_cards", "display", "display_pairs", "npc", "discards"
# This is a format for the % operator. A number takes one %c, and a list takes %c for its length and %b for its bytes.
_FACTS_TEMPLATE = b"".join(
    [_tag(field, _VARINT).replace(b"%", b"%%") + b"%c" for field in ("turn", "deck_size", "victim", "draws_left")]
    + [_tag(field, _LENGTH_DELIMITED).replace(b"%", b"%%") + b"%c%b" for field in (*_LISTS, "snatched")]
)


@cache
def _decision_header(length: int) -> bytes:
    """Return the bytes that introduce a Decision of this length inside a ToBot."""
    return _varint(ToBot.DECISIONS_FIELD_NUMBER << 3 | _LENGTH_DELIMITED) + _varint(length)


def clock_field(time_left: float) -> bytes:
    """Encode a Decision's field `time_left`, which all the decisions of one message share."""
    return _TIME_LEFT + struct.pack("<d", time_left)


class GameEncoder:
    """Encodes one game for one bot process, and remembers which events it has sent. `number` is the game's id there."""

    def __init__(self, game: Game, number: int, seat: int) -> None:
        self._game, self._number, self._seat = game, number, seat
        self._game_field = _GAME + _varint(number)
        self._events_sent = 0

    def start(self, message: ToBot, seed: int, control: TimeControl | None) -> None:
        """Add the game's GameStart to `message`."""
        rules = self._game.rules
        start = message.starts.add(
            game=self._number,
            rules=rules.name,
            options=rules.options,
            players=rules.players,
            seat=self._seat,
            seed=seed,
        )
        if control:
            start.bank, start.increment = control.bank, control.increment

    def decision(self, decision_id: int, clock: bytes) -> bytes:
        """Return a serialised ToBot that holds the seat's present decision. `clock` comes from `clock_field`."""
        facts = self._game.facts(self._seat)
        # fmt: off
        view = _FACTS_TEMPLATE % (
            facts.turn, facts.deck_size, facts.victim, facts.draws_left,
            len(facts.hand), facts.hand,
            len(facts.hand_sizes), facts.hand_sizes,
            len(facts.stack_heights), facts.stack_heights,
            len(facts.set_sizes), facts.set_sizes,
            len(facts.set_cards), facts.set_cards,
            len(facts.display), facts.display,
            len(facts.display_pairs), facts.display_pairs,
            len(facts.npc), facts.npc,
            len(facts.discards), facts.discards,
            len(facts.snatched), facts.snatched,
        )
        # fmt: on
        fields = [_ID, _varint(decision_id), self._game_field, clock, _string_field("phase", facts.phase), view]
        fields += map(_event_field, self._new_events())
        for move in self._game.legal_moves():
            fields.append(_LEGAL_FIELDS[move._index])
        body = b"".join(fields)
        return _decision_header(len(body)) + body

    def end(self, message: ToBot, outcome: Outcome) -> None:
        """Add the game's GameEnd to `message`."""
        message.ends.add(game=self._number, scores=outcome.scores, places=outcome.places, events=self._new_events())

    def _new_events(self) -> list[str]:
        events = self._game.events_seen(self._seat, self._events_sent)
        self._events_sent += len(events)
        return events
