"""A bot's side of the protocol, apart from any transport."""

import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat

from arena.game.engine import View
from arena.game.history import History
from arena.game.moves import Move, moves_named
from arena.game.outcome import Outcome
from arena.game.rules import Rules
from arena.sdk.bot import Bot, new_instance, take_note, takes_batches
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

    def bot(self) -> Bot:
        # Made at the first decision, so that a slow constructor is paid for by that increment.
        if self._bot is None:
            self._bot = new_instance(self._bot_class, self._seed)
        return self._bot

    def view(self, decision: Decision) -> View:
        self._history.lines += decision.events[:]
        legal = moves_named(decision.legal[:])
        return View(
            self._rules, self._seat, legal, decision, self._history, decision.time_left if self._timed else None
        )

    def answer(self, view: View, answer: Answer) -> bool:
        """Returns whether the bot gave a move."""
        try:
            bot = self._bot or self.bot()
            _write(answer, bot, bot.choose(view))
        except Exception as error:
            answer.error = _sendable(authors_traceback(error)[-_ERROR_LIMIT:])
            if self._bot is not None:
                _write_note(answer, self._bot)
            return False
        return True

    def finish(self, end: GameEnd) -> None:
        try:
            if self._bot is not None:
                self._bot.game_over(Outcome(tuple(end.scores), tuple(end.places)))
        except Exception as error:
            print(authors_traceback(error), file=sys.stderr)


class Conversation:
    """Turns the arena's messages into calls of a Bot class, and its moves into replies."""

    def __init__(self, bot_class: type[Bot]) -> None:
        self._bot_class = bot_class
        self._seats: dict[int, _Seat] = {}
        self._slice = _SLICE_SECONDS
        self._batch_size = bot_class.max_games

    def hello(self) -> FromBot:
        return FromBot(hello=Hello(max_games=self._bot_class.max_games))

    def replies(self, message: ToBot) -> Iterator[FromBot]:
        for end in message.ends:
            self._seats.pop(end.game).finish(end)
        for start in message.starts:
            self._seats[start.game] = _Seat(self._bot_class, start)
            if start.bank:
                self._slice = min(_SLICE_SECONDS, start.bank / _SLICES_PER_BANK)
            # A batch that takes the increment for each decision must leave half of the bank.
            affordable = int(start.bank / 2 / start.increment) if start.increment else self._bot_class.max_games
            self._batch_size = max(affordable, 1)
        decisions = message.decisions[:]
        if not takes_batches(self._bot_class):
            yield from self._one_by_one(decisions, repeat(None))
            return
        for first in range(0, len(decisions), self._batch_size):
            yield from self._together(decisions[first : first + self._batch_size])

    def _together(self, decisions: Sequence[Decision]) -> Iterator[FromBot]:
        seats = [self._seats[decision.game] for decision in decisions]
        views = [seat.view(decision) for seat, decision in zip(seats, decisions, strict=True)]
        reply = FromBot()
        try:
            bots = [seat.bot() for seat in seats]
            moves = self._bot_class.choose_batch(bots[:], views[:])
            for decision, bot, move in zip(decisions, bots, moves, strict=True):
                _write(reply.answers.add(id=decision.id), bot, move)
        except Exception as error:
            # Only the game that causes it is to be forfeited.
            print(f"A batch failed, so its games are asked one by one:\n{authors_traceback(error)}", file=sys.stderr)
            yield from self._one_by_one(decisions, views)
        else:
            yield reply

    def _one_by_one(self, decisions: Sequence[Decision], views: Iterable[View | None]) -> Iterator[FromBot]:
        reply, due = FromBot(), time.monotonic() + self._slice
        for decision, view in zip(decisions, views, strict=False):
            seat, answer = self._seats[decision.game], reply.answers.add()
            answer.id = decision.id
            # Tracebacks go at once, since many together could be over the limit for a message.
            if not seat.answer(view or seat.view(decision), answer) or time.monotonic() >= due:
                yield reply
                reply, due = FromBot(), time.monotonic() + self._slice
        if reply.answers:
            yield reply


def _write(answer: Answer, bot: Bot, move: Move | str) -> None:
    answer.move = move.text if isinstance(move, Move) else _sendable(str(move)[:_TEXT_LIMIT])
    if bot._arena_note:
        _write_note(answer, bot)


def _write_note(answer: Answer, bot: Bot) -> None:
    if note := take_note(bot):
        answer.note = _sendable(note[:_TEXT_LIMIT])


def _sendable(text: str) -> str:
    # Protobuf refuses lone surrogates.
    return text.encode(errors="replace").decode()
