"""Writing games into the messages for one seat.

Decisions are written straight in protobuf's wire format, which is several times as fast as the library's setters.
That is simple here, since every card, count and length is below 128 and so is one byte.
"""

import struct
from functools import cache

from arena.game.engine import Game
from arena.game.moves import ALL_MOVES
from arena.game.outcome import Outcome
from arena.referee.clock import TimeControl
from arena.v1.bot_pb2 import Decision, ToBot

_NUMBER, _DOUBLE, _SIZED = 0, 1, 2
_LAST_DIGIT, _DIGIT = ([bytes([more + digit]) for digit in range(128)] for more in (0, 128))


def _varint(number: int) -> bytes:
    return _LAST_DIGIT[number] if number < 128 else _DIGIT[number & 127] + _varint(number >> 7)


def _tag(field: str, kind: int) -> bytes:
    return _varint(Decision.DESCRIPTOR.fields_by_name[field].number << 3 | kind)


@cache
def _text(field: str, text: str) -> bytes:
    return _tag(field, _SIZED) + _varint(len(text)) + text.encode()


@cache
def _event(text: str) -> bytes:
    return _text("events", text)


_ID, _GAME, _TIME_LEFT = _tag("id", _NUMBER), _tag("game", _NUMBER), _tag("time_left", _DOUBLE)
_LEGAL = [_text("legal", move.text) for move in ALL_MOVES]
_LISTS = "hand", "hand_sizes", "stack_heights", "set_sizes", "set_cards", "display", "display_pairs", "npc", "discards"
_VIEW = b"".join(
    [_tag(field, _NUMBER).replace(b"%", b"%%") + b"%c" for field in ("turn", "deck_size", "victim", "draws_left")]
    + [_tag(field, _SIZED).replace(b"%", b"%%") + b"%c%b" for field in (*_LISTS, "snatched")]
)


@cache
def _header(length: int) -> bytes:
    return _varint(ToBot.DECISIONS_FIELD_NUMBER << 3 | _SIZED) + _varint(length)


def clock_field(time_left: float) -> bytes:
    return _TIME_LEFT + struct.pack("<d", time_left)


class Briefing:
    """What one process has been told about one game."""

    def __init__(self, game: Game, number: int, seat: int) -> None:
        self._game, self._number, self._seat = game, number, seat
        self._game_field = _GAME + _varint(number)
        self._events_told = 0

    def start(self, message: ToBot, seed: int, control: TimeControl | None) -> None:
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
        """A serialised ToBot that holds it. `clock` is from `clock_field`."""
        f = self._game.facts(self._seat)
        # fmt: off
        view = _VIEW % (
            f.turn, f.deck_size, f.victim, f.draws_left,
            len(f.hand), f.hand,
            len(f.hand_sizes), f.hand_sizes,
            len(f.stack_heights), f.stack_heights,
            len(f.set_sizes), f.set_sizes,
            len(f.set_cards), f.set_cards,
            len(f.display), f.display,
            len(f.display_pairs), f.display_pairs,
            len(f.npc), f.npc,
            len(f.discards), f.discards,
            len(f.snatched), f.snatched,
        )
        # fmt: on
        fields = [_ID, _varint(decision_id), self._game_field, clock, _text("phase", f.phase), view]
        fields += map(_event, self._news())
        for move in self._game.legal_moves():
            fields.append(_LEGAL[move._index])
        body = b"".join(fields)
        return _header(len(body)) + body

    def end(self, message: ToBot, outcome: Outcome) -> None:
        message.ends.add(game=self._number, scores=outcome.scores, places=outcome.places, events=self._news())

    def _news(self) -> list[str]:
        news = self._game.events_seen(self._seat, self._events_told)
        self._events_told += len(news)
        return news
