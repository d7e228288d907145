"""Asking one process of a bot for moves outside a match: nothing is forfeited, and the caller moves the games."""

import time
from collections.abc import Callable, Iterator, Sequence
from queue import Empty

from arena.game.records import FaultKind, Record
from arena.reasons import Code, Reason
from arena.referee.clock import TimeControl
from arena.referee.deals import Dealer
from arena.referee.heat import TICK_SECONDS
from arena.referee.link import STARTUP_SECONDS, ArenaFailedError, Closed, RunnableBot, how_it_crashed
from arena.referee.live_game import Conduct, LiveGame
from arena.referee.process import BotProcess, Inbox
from arena.v1.bot_pb2 import Answer, FromBot


class BotEndedError(Exception):
    """The process has died, or has run out of time. `how` completes the sentence "The bot ..."."""

    def __init__(self, kind: FaultKind, how: Reason) -> None:
        self.kind, self.how = kind, how


class Interview:
    """Starts the bot's process, which `close` stops. `on_tick` is called often while it waits, and may raise."""

    def __init__(
        self,
        bot: RunnableBot,
        control: TimeControl | None,
        on_tick: Callable[[], None] = lambda: None,
        startup_seconds: float = STARTUP_SECONDS,
    ) -> None:
        self._bot, self._on_tick, self._inbox = bot, on_tick, Inbox()
        self.process = BotProcess(bot, control, startup_seconds, self._inbox)
        self._next_tick = time.monotonic() + TICK_SECONDS

    def close(self) -> None:
        self.process.link.close()

    def await_hello(self) -> int:
        """Return how many games the bot takes at once."""
        games = self._next_message().hello.max_games
        self.process.mark_ready(None)
        return max(games, 1)

    def open_game(self, record: Record, number: int = 0) -> LiveGame:
        """Deal the record's game, with its moves as the script. If it has no seeds, they are made up from `number`."""
        seats, dealer = record.rules.players, Dealer(record.rules, "interview", number)
        return LiveGame(dealer, 0, 0, [Conduct()] * seats, [self._bot.identity] * seats, record)

    def ask(self, games: Sequence[LiveGame]) -> Iterator[tuple[LiveGame, Answer]]:
        """Yield the answer to each game's present decision as it comes. Raises BotEndedError."""
        self.process.ask(games)
        self.process.flush()
        while self.process.open:
            answers = self._next_message().answers
            if not answers:
                raise BotEndedError("crash", Reason(Code.MESSAGE_OUT_OF_ORDER))
            for answer in answers:
                if (live := self.process.answered(answer.id)) is None:
                    raise BotEndedError("crash", Reason(Code.NO_SUCH_DECISION, number=answer.id))
                yield live, answer

    def _next_message(self) -> FromBot:
        while True:
            self._on_tick()
            if time.monotonic() >= self._next_tick:
                self._next_tick = time.monotonic() + TICK_SECONDS
                if how := self.process.out_of_time(waited=TICK_SECONDS):
                    raise BotEndedError("timeout", how)
            try:
                _, message = self._inbox.get(timeout=TICK_SECONDS)
            except Empty:
                continue
            if isinstance(message, Closed) and message.cause == "ours":
                raise ArenaFailedError(message.reason)
            if isinstance(message, Closed) or message.crashed:
                raise BotEndedError("crash", message.reason if isinstance(message, Closed) else how_it_crashed(message))
            return message
