"""One bot through one match: its answers, its faults, and its processes as they come and go."""

import sys
from collections import deque
from collections.abc import Callable

from arena.game.cards import NotationError
from arena.game.engine import IllegalMoveError
from arena.game.records import FaultKind
from arena.referee.link import ArenaFailedError, Closed
from arena.referee.live_game import FAULT_TEXT_LIMIT, LiveGame
from arena.referee.process import BotProcess
from arena.v1.bot_pb2 import Answer, FromBot

MAX_DEATHS = 5
MAX_DISCONNECTIONS = 20
# This many decisions stay under the 4 MiB that gRPC clients accept, even if each carries its game's whole history, as
# it does after a restart.
_MAX_BATCH = 400


class Player:
    """Gets one bot's moves, and restarts its process when that dies.

    A game is handed in through `ask`, and is passed to `resume` once the bot has moved or forfeited in it.

    If a process dies with several decisions open, any of those games may have killed it. They become suspects, and are
    asked one at a time, so that the next death shows the culprit and only that game is forfeited.
    """

    def __init__(self, launch: Callable[[], BotProcess], resume: Callable[[LiveGame], None], max_deaths: int) -> None:
        self.process: BotProcess | None = None
        self.capacity = 0
        """How many games the bot takes at once. It is 0 until the bot has said hello."""
        self.startup_failure: tuple[str, str] | None = None
        """How the latest process ended and what it printed, as long as none has said hello."""
        self.failed_to_start = False
        """Whether any of its processes has died before its hello."""
        self._launch, self._resume = launch, resume
        self._waiting: deque[LiveGame] = deque()
        self._deaths, self._max_deaths = 0, max_deaths
        self._disconnections = 0
        self._time_left: float | None = None
        """The clock of a remote bot that lost its connection. It is carried over, or hanging up would refill the bank.
        """
        self._expulsion: tuple[FaultKind, str, str] | None = None
        """The kind, reason and output of the fault that each of its games gets, once the bot is out of the match."""
        self._suspects: set[LiveGame] = set()
        """Games that were open when a process died. While there are any, decisions go one at a time."""
        self._culprit_found = False
        self._past_timing = 0, 0.0

    @property
    def waiting(self) -> int:
        """How many decisions have not been sent to the bot yet."""
        return len(self._waiting)

    @property
    def unanswered(self) -> int:
        """How many decisions the bot has been sent and has not answered yet."""
        return len(self.process.open) if self.process else 0

    @property
    def starting(self) -> bool:
        return self.process is not None and not self.process.ready

    def start(self) -> None:
        if self.process is None and self._expulsion is None:
            self.process = self._launch()

    def dismiss(self) -> None:
        """Stop a process whose games are all over."""
        self.stop(hang_up=True)

    def stop(self, hang_up: bool = False) -> None:
        """Stop the process, if there is one. With `hang_up`, it first gets a moment to read its results and exit."""
        self._past_timing = self.timing()
        process, self.process = self.process, None
        if process:
            try:
                if hang_up and process.ready:
                    process.link.hang_up()
            finally:
                process.link.close()

    def timing(self) -> tuple[int, float]:
        """Return how many answers all its processes have given, and how many seconds those took."""
        answers, seconds = self.process.timing() if self.process else (0, 0)
        return self._past_timing[0] + answers, self._past_timing[1] + seconds

    def ask(self, live: LiveGame) -> None:
        """Queue the game's decision for the bot, or forfeit the game at once if the bot has been expelled."""
        if self._expulsion:
            live.expelled.add(live.game.to_move)
            live.forfeit(*self._expulsion)
            self._resume(live)
        else:
            self._waiting.append(live)

    def tell_result(self, live: LiveGame) -> None:
        self._suspects.discard(live)
        if self.process:
            self.process.tell_result(live)

    def flush(self) -> None:
        """Send the waiting decisions and results, unless the bot is still starting or has decisions open."""
        process = self.process
        # Decisions wait until the bot is free for them, which makes fewer and fuller messages.
        if process and process.ready and not process.open:
            if self._waiting:
                batch_size = 1 if self._suspects else min(self.waiting, _MAX_BATCH)
                process.ask([self._waiting.popleft() for _ in range(batch_size)])
            process.flush()

    def receive(self, process: BotProcess, message: FromBot | Closed) -> None:
        """Handle a message from the bot's process, or the news that it has gone."""
        if isinstance(message, Closed):
            if message.cause == "ours":
                raise ArenaFailedError(message.reason)
            if message.cause == "crash":
                self._died(process, "crash", str(message.reason))
            else:
                self._disconnected(process, message)
        elif message.crashed:
            self._died(process, "crash", message.crashed[: FAULT_TEXT_LIMIT // 2])
        elif not process.ready and message.HasField("hello") and not message.answers:
            self.capacity = max(message.hello.max_games, 1)
            self.startup_failure = None
            process.mark_ready(self._time_left)
            self._time_left = None
        elif not process.ready or not message.answers:
            self._died(process, "crash", "broke the protocol: a hello comes first, then only answers")
        else:
            for answer in message.answers:
                live = process.answered(answer.id)
                if live is None:
                    self._died(process, "crash", f"broke the protocol: no decision {answer.id} is open")
                    return
                self._apply_answer(process, live, answer)

    def read_clock(self, waited: float) -> None:
        """Charge the bot for its time since the last reading, and stop its process if the time has run out."""
        if self.process and (reason := self.process.out_of_time(waited)):
            self._died(self.process, "timeout", reason)

    def _apply_answer(self, process: BotProcess, live: LiveGame, answer: Answer) -> None:
        if answer.note:
            live.note(answer.note)
        if answer.error:
            live.forfeit("error", process.with_advice("error", answer.error[-FAULT_TEXT_LIMIT:]), process.link.output())
        else:
            try:
                live.game.apply(answer.move)
            except (NotationError, IllegalMoveError) as error:
                live.forfeit("illegal", str(error), process.link.output())
        # Until the culprit is found, a game stays a suspect to its end, since a new process may take some moves to die
        # again.
        if self._culprit_found:
            self._suspects.discard(live)
        self._resume(live)

    def _disconnected(self, process: BotProcess, closed: Closed) -> None:
        """Handle a remote bot's lost connection. No game is to blame for that, so the decisions are asked again."""
        self.stop()
        self._disconnections += 1
        self._waiting.extendleft(reversed(process.open.values()))
        self._time_left = process.time_left
        if closed.cause == "absent":
            self._expel("absent", f"the bot {closed.reason}", "")
        elif self._disconnections >= MAX_DISCONNECTIONS:
            self._expel("absent", f"the bot {closed.reason} {self._disconnections} times in this match", "")
        self.start()

    def _died(self, process: BotProcess, kind: FaultKind, how: str) -> None:
        """Handle the death of a process, and start another. `how` completes the sentence "The bot ..."."""
        self.stop()
        self._deaths += 1
        self.failed_to_start |= not process.ready
        how = process.with_advice(kind, how)
        output, unanswered = process.link.output(), list(process.open.values())
        if not self.capacity:
            self.startup_failure = how, output
        if len(unanswered) == 1:
            (culprit,) = unanswered
            culprit.forfeit(kind, f"the bot {how}", output)
            self._suspects.discard(culprit)
            self._culprit_found = True
            self._resume(culprit)
        elif unanswered:
            self._suspects.update(unanswered)
            self._culprit_found = False
            self._waiting.extendleft(reversed(unanswered))
        if self._deaths >= self._max_deaths:
            self._expel(kind, f"the bot died {self._deaths} times in this match; the last time it {how}", output)
        self.start()

    def _expel(self, kind: FaultKind, reason: str, output: str) -> None:
        """Put the bot out of the match, so that it forfeits every game in which it is asked to move."""
        self._expulsion, self.capacity = (kind, reason, output), sys.maxsize
        while self._waiting:
            self.ask(self._waiting.popleft())
