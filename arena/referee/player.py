"""One entrant through one match: its answers, its faults, and its processes as they come and go."""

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
# Even with whole histories, as after a restart, so many stay under the 4 MiB that gRPC clients accept.
_BATCH = 400


class Player:
    """Games go in through `ask`, and come back through `resume` once the seat has moved or forfeited."""

    def __init__(self, launch: Callable[[], BotProcess], resume: Callable[[LiveGame], None], max_deaths: int) -> None:
        self.process: BotProcess | None = None
        self.capacity = 0
        """How many games the bot takes at once; 0 until it has said."""
        self.startup_failure: tuple[str, str] | None = None
        """How the latest process ended and what it printed, as long as none has said hello."""
        self._launch, self._resume = launch, resume
        self._waiting: deque[LiveGame] = deque()
        self._deaths, self._max_deaths = 0, max_deaths
        self._disconnections = 0
        self._time_left: float | None = None
        """Carried over a lost connection, or hanging up would refill the bank."""
        self._expulsion: tuple[FaultKind, str, str] | None = None
        self._suspects: set[LiveGame] = set()
        """Games that were open when a process died. While there are any, decisions go one at a time."""
        self._culprit_found = False
        self._timing = 0, 0.0

    @property
    def waiting(self) -> int:
        """How many decisions have not been sent to the bot yet."""
        return len(self._waiting)

    @property
    def unanswered(self) -> int:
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
        self._timing = self.timing()
        process, self.process = self.process, None
        if process:
            try:
                if hang_up and process.ready:
                    process.link.hang_up()
            finally:
                process.link.close()

    def timing(self) -> tuple[int, float]:
        """The answers of all its processes so far, and the seconds that they took."""
        answers, seconds = self.process.timing() if self.process else (0, 0)
        return self._timing[0] + answers, self._timing[1] + seconds

    def ask(self, live: LiveGame) -> None:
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
        process = self.process
        # Decisions wait until the bot is free for them, which makes fewer and fuller messages.
        if process and process.ready and not process.open:
            if self._waiting:
                process.ask(
                    [self._waiting.popleft() for _ in range(1 if self._suspects else min(self.waiting, _BATCH))]
                )
            process.flush()

    def receive(self, process: BotProcess, message: FromBot | Closed) -> None:
        if isinstance(message, Closed):
            if message.cause == "ours":
                raise ArenaFailedError(message.reason)
            if message.cause == "crash":
                self._died(process, "crash", str(message.reason))
            else:
                self._left(process, message)
        elif message.crashed:
            self._died(process, "crash", message.crashed[: FAULT_TEXT_LIMIT // 2])
        elif not process.ready and message.HasField("hello") and not message.answers:
            self.capacity = max(message.hello.max_games, 1)
            self.startup_failure = None
            process.greeted(self._time_left)
            self._time_left = None
        elif not process.ready or not message.answers:
            self._died(process, "crash", "broke the protocol: a hello comes first, then only answers")
        else:
            for answer in message.answers:
                live = process.answered(answer.id)
                if live is None:
                    self._died(process, "crash", f"broke the protocol: no decision {answer.id} is open")
                    return
                self._judge(process, live, answer)

    def read_clock(self, waited: float) -> None:
        if self.process and (overstep := self.process.out_of_time(waited)):
            self._died(self.process, "timeout", overstep)

    def _judge(self, process: BotProcess, live: LiveGame, answer: Answer) -> None:
        if answer.note:
            live.note(answer.note)
        if answer.error:
            live.forfeit("error", answer.error, process.link.output())
        else:
            try:
                live.game.apply(answer.move)
            except (NotationError, IllegalMoveError) as error:
                live.forfeit("illegal", str(error), process.link.output())
        # Until then a suspect stays one to its end, since a new instance may take some moves to die again.
        if self._culprit_found:
            self._suspects.discard(live)
        self._resume(live)

    def _left(self, process: BotProcess, news: Closed) -> None:
        """A lost connection is no game's doing, so its decisions are simply asked again."""
        self.stop()
        self._disconnections += 1
        self._waiting.extendleft(reversed(process.open.values()))
        self._time_left = process.time_left
        if news.cause == "absent":
            self._expel("absent", f"the bot {news.reason}", "")
        elif self._disconnections >= MAX_DISCONNECTIONS:
            self._expel("absent", f"the bot {news.reason} {self._disconnections} times in this match", "")
        self.start()

    def _died(self, process: BotProcess, kind: FaultKind, how: str) -> None:
        self.stop()
        self._deaths += 1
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
        self._expulsion, self.capacity = (kind, reason, output), sys.maxsize
        while self._waiting:
            self.ask(self._waiting.popleft())
