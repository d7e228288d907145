"""A bot's side of the protocol, apart from any transport."""

import random
import sys
import time
from collections.abc import Iterator

from arena.game.history import History
from arena.game.moves import Move
from arena.game.outcome import Outcome
from arena.game.rules import Rules
from arena.game.view import View
from arena.sdk.bot import Bot
from arena.sdk.loader import authors_traceback
from arena.v1.bot_pb2 import Answer, Decision, FromBot, GameEnd, GameStart, Hello, ToBot

# Answers earn their increments only once sent, so none is held back for longer than this.
_SLICE_SECONDS = 0.02
_SLICES_PER_BANK = 20
_ERROR_LIMIT = 2000
_TEXT_LIMIT = 200


class _Seat:
    """One game on the stream, and the instance that plays it."""

    def __init__(self, bot_class: type[Bot], start: GameStart) -> None:
        self._bot_class = bot_class
        self._bot: Bot | None = None
        self._rules = Rules.of(start.rules, start.players, start.options)
        self._history = History(self._rules)
        self._seat, self._seed, self._timed = start.seat, start.seed, start.bank > 0

    def answer(self, decision: Decision, answer: Answer) -> None:
        answer.id = decision.id
        self._history.lines += decision.events[:]
        legal = tuple(map(Move.parse, decision.legal[:]))
        time_left = decision.time_left if self._timed else None
        try:
            # Made at the first decision, so that a slow constructor is paid for by that increment.
            bot = self._bot = self._bot or self._make_bot()
            move = bot.choose(View(self._rules, self._seat, legal, decision, self._history, time_left))
            answer.move = move.text if isinstance(move, Move) else _sendable(str(move)[:_TEXT_LIMIT])
            if bot._arena_note:
                answer.note, bot._arena_note = _sendable(bot._arena_note[:_TEXT_LIMIT]), ""
        except Exception as error:
            answer.error = _sendable(authors_traceback(error)[-_ERROR_LIMIT:])

    def finish(self, end: GameEnd) -> None:
        try:
            if self._bot is not None:
                self._bot.game_over(Outcome(tuple(end.scores), tuple(end.places)))
        except Exception as error:
            print(authors_traceback(error), file=sys.stderr)

    def _make_bot(self) -> Bot:
        bot = self._bot_class.__new__(self._bot_class)
        bot.rng = random.Random(self._seed)
        self._bot_class.__init__(bot)
        return bot


class Conversation:
    """Turns the arena's messages into calls of a Bot class, and its moves into replies."""

    def __init__(self, bot_class: type[Bot]) -> None:
        self._bot_class = bot_class
        self._seats: dict[int, _Seat] = {}
        self._slice = _SLICE_SECONDS

    def hello(self) -> FromBot:
        return FromBot(hello=Hello(max_games=self._bot_class.max_games))

    def replies(self, message: ToBot) -> Iterator[FromBot]:
        for end in message.ends:
            self._seats.pop(end.game).finish(end)
        for start in message.starts:
            self._seats[start.game] = _Seat(self._bot_class, start)
            if start.bank:
                self._slice = min(_SLICE_SECONDS, start.bank / _SLICES_PER_BANK)
        reply, due = FromBot(), time.monotonic() + self._slice
        for decision in message.decisions:
            answer = reply.answers.add()
            self._seats[decision.game].answer(decision, answer)
            # Tracebacks go at once, since many together could be over the limit for a message.
            if answer.error or time.monotonic() >= due:
                yield reply
                reply, due = FromBot(), time.monotonic() + self._slice
        if reply.answers:
            yield reply


def _sendable(text: str) -> str:
    # Protobuf refuses lone surrogates.
    return text.encode(errors="replace").decode()
