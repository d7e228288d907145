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
from arena.sdk.bot import Bot, new_instance, params_of, take_note, takes_batches
from arena.sdk.loader import authors_traceback
from arena.sdk.overhearing import Listener
from arena.sdk.param_messages import declarations, plain_value
from arena.v1.bot_pb2 import Answer, Decision, FromBot, GameEnd, GameStart, Hello, ToBot

# Answers are collected into one reply, but each earns its clock increment only once it is sent. So a reply is held back
# for at most this long, and for at most a twentieth of the clock's bank.
_MAX_HOLD_SECONDS = 0.02
_HOLDS_PER_BANK = 20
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
        values = start.params
        self.params = tuple((name, plain_value(values[name])) for name in sorted(values))

    def bot(self) -> Bot:
        # The instance is made at the first decision, so that the increment for that decision pays for a slow
        # constructor.
        if self._bot is None:
            self._bot = new_instance(self._bot_class, self._seed, dict(self.params))
        return self._bot

    def view(self, decision: Decision) -> View:
        """Add the decision's events to this game's history, and return the view for the bot. Call it once for each."""
        self._history.lines += decision.events[:]
        legal = moves_named(decision.legal[:])
        time_left = decision.time_left if self._timed else None
        return View(self._rules, self._seat, legal, decision, self._history, time_left)

    def answer(self, view: View, answer: Answer) -> bool:
        """Ask the bot, and write its move or its traceback into `answer`. Return whether it gave a move."""
        try:
            bot = self._bot or self.bot()
            _write_move(answer, bot, bot.choose(view))
        except Exception as error:
            answer.error = _valid_utf8(authors_traceback(error)[-_ERROR_LIMIT:])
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

    def __init__(self, bot_class: type[Bot], listener: Listener | None = None) -> None:
        self._bot_class, self._listener = bot_class, listener
        self._seats: dict[int, _Seat] = {}
        self._hold_seconds = _MAX_HOLD_SECONDS
        self._batch_size = bot_class.max_games

    def hello(self) -> FromBot:
        params = declarations(params_of(self._bot_class))
        return FromBot(hello=Hello(max_games=self._bot_class.max_games, params=params))

    def replies(self, message: ToBot) -> Iterator[FromBot]:
        """Handle one message of the arena's, and yield the replies, each as soon as it should be sent."""
        for end in message.ends:
            self._seats.pop(end.game).finish(end)
        for start in message.starts:
            self._seats[start.game] = _Seat(self._bot_class, start)
            if start.bank:
                self._hold_seconds = min(_MAX_HOLD_SECONDS, start.bank / _HOLDS_PER_BANK)
            # A batch is answered all at once. It is kept small enough that half of the bank is left even if each of its
            # decisions takes a whole increment.
            affordable = int(start.bank / 2 / start.increment) if start.increment else self._bot_class.max_games
            self._batch_size = 1 if self._listener else max(affordable, 1)
        decisions = message.decisions[:]
        if not takes_batches(self._bot_class):
            yield from self._answer_one_by_one(decisions, repeat(None))
            return
        by_params: dict[object, list[Decision]] = {}
        for decision in decisions:
            by_params.setdefault(self._seats[decision.game].params, []).append(decision)
        for alike in by_params.values():
            for first in range(0, len(alike), self._batch_size):
                yield from self._answer_as_batch(alike[first : first + self._batch_size])

    def _answer_as_batch(self, decisions: Sequence[Decision]) -> Iterator[FromBot]:
        seats = [self._seats[decision.game] for decision in decisions]
        views = [seat.view(decision) for seat, decision in zip(seats, decisions, strict=True)]
        reply = FromBot()
        if self._listener:
            self._listener.begin_a_move()
        try:
            bots = [seat.bot() for seat in seats]
            moves = self._bot_class.choose_batch(bots[:], views[:])
            for decision, bot, move in zip(decisions, bots, moves, strict=True):
                _write_move(reply.answers.add(id=decision.id), bot, move)
        except Exception as error:
            # Asking one by one finds the game that causes the error, so that only that game is forfeited.
            print(f"A batch failed, so its games are asked one by one:\n{authors_traceback(error)}", file=sys.stderr)
            yield from self._answer_one_by_one(decisions, views)
        else:
            if self._listener:
                reply.answers[0].output = _valid_utf8(self._listener.take_output())
            yield reply

    def _answer_one_by_one(self, decisions: Sequence[Decision], views: Iterable[View | None]) -> Iterator[FromBot]:
        """Ask for each decision by itself. `views` holds the views that a failed batch has already made, or None."""
        reply, send_by = FromBot(), time.monotonic() + self._hold_seconds
        add_answer, listener = reply.answers.add, self._listener
        for decision, view in zip(decisions, views, strict=False):
            seat, answer = self._seats[decision.game], add_answer()
            answer.id = decision.id
            if listener:
                listener.begin_a_move()
            moved = seat.answer(view or seat.view(decision), answer)
            if listener:
                answer.output = _valid_utf8(listener.take_output())
            # A traceback is sent at once, since many together could exceed the size limit of a message.
            if not moved or time.monotonic() >= send_by:
                yield reply
                reply, send_by = FromBot(), time.monotonic() + self._hold_seconds
                add_answer = reply.answers.add
        if reply.answers:
            yield reply


def _write_move(answer: Answer, bot: Bot, move: Move | str) -> None:
    answer.move = move.text if isinstance(move, Move) else _valid_utf8(str(move)[:_TEXT_LIMIT])
    if bot._arena_note:
        _write_note(answer, bot)


def _write_note(answer: Answer, bot: Bot) -> None:
    if note := take_note(bot):
        answer.note = _valid_utf8(note[:_TEXT_LIMIT])


def _valid_utf8(text: str) -> str:
    # A Python string may hold lone surrogates, which protobuf refuses.
    return text.encode(errors="replace").decode()
