"""The referee's side of the conversation with one bot process: open decisions and the clock."""

from collections.abc import Iterable
from itertools import count
from queue import SimpleQueue

from arena.game.records import FaultKind
from arena.referee.clock import Clock, TimeControl
from arena.referee.link import Closed, RunnableBot
from arena.referee.live_game import LiveGame
from arena.referee.wire import GameEncoder, clock_field
from arena.v1.bot_pb2 import FromBot, ToBot

# A bot could avoid being charged for either CPU time or sleep by yielding its core for ever. So it also runs out of
# time if it gives no answer for this many times its bank, and for at least this many seconds.
_BANKS_OF_SILENCE = 20
_MIN_SILENCE_SECONDS = 60

Inbox = SimpleQueue[tuple["BotProcess", FromBot | Closed]]


class BotProcess:
    """One run of a bot, from its start until it is stopped or dies. All that it says is put into `inbox`."""

    def __init__(self, bot: RunnableBot, control: TimeControl | None, startup_seconds: float, inbox: Inbox) -> None:
        self.ready = False
        """Whether the bot has said hello."""
        self.open: dict[int, LiveGame] = {}
        """The games that wait for an answer, by the id of the decision."""
        self._control = control
        self._clock: Clock | None = Clock(TimeControl(startup_seconds, 0))
        """Until the bot says hello, this is a clock for its start-up."""
        self._encoders: dict[LiveGame, GameEncoder] = {}
        self._game_numbers = count(1)
        self._outbox = ToBot()
        self._cpu_seconds = self._silence = self._free_lag = 0.0
        self._answers_since_reading = self._all_answers = 0
        self._cpu_at_hello = self._seconds_on_turn = 0.0
        self._owed_an_answer = False
        self._inbox, self._asked, self._received = inbox, 0, 0
        self.link = bot.start(self._deliver)

    @property
    def time_left(self) -> float | None:
        return self._clock.left if self.ready and self._clock else None

    def mark_ready(self, time_left: float | None) -> None:
        """End the start-up, and start the playing clock with `time_left`, or with a full bank if that is None."""
        self.ready = True
        self._clock = Clock(self._control, time_left) if self._control else None
        self._cpu_seconds, self._silence, self._owed_an_answer = self.link.cpu_seconds(), 0.0, False
        self._cpu_at_hello = self._cpu_seconds

    def timing(self) -> tuple[int, float]:
        """Return its number of answers and their seconds: CPU time since its hello, or for a remote bot, wall time."""
        if not self.ready:
            return 0, 0
        if self.link.lag_allowance is not None:
            return self._all_answers, self._seconds_on_turn
        return self._all_answers, max(self.link.cpu_seconds(), self._cpu_seconds) - self._cpu_at_hello

    def ask(self, games: Iterable[LiveGame]) -> None:
        """Add each game's decision to the next message, and the game's start if this process has not seen it yet."""
        clock, decisions = clock_field(max(self.time_left or 0, 0)), []
        for live in games:
            encoder = self._encoders.get(live)
            if encoder is None:
                seat = live.game.to_move
                encoder = self._encoders[live] = GameEncoder(live.game, next(self._game_numbers), seat)
                encoder.start(self._outbox, live.seeds[seat], self._control)
            self._asked += 1
            self.open[self._asked] = live
            decisions.append(encoder.decision(self._asked, clock))
        self._outbox.MergeFromString(b"".join(decisions))

    def answered(self, decision_id: int) -> LiveGame | None:
        """Count an answer and return its game, or None if no decision with this id is open."""
        self._answers_since_reading += 1
        self._all_answers += 1
        return self.open.pop(decision_id, None)

    def tell_result(self, live: LiveGame) -> None:
        """Add the game's result to the next message, if this process has played in that game."""
        if encoder := self._encoders.pop(live, None):
            encoder.end(self._outbox, live.outcome())

    def flush(self) -> None:
        if self._outbox.decisions or self._outbox.ends:
            self._free_lag = self.link.lag_allowance or 0
            self.link.send(self._outbox)
            self._outbox = ToBot()

    def waive_cpu_time(self) -> None:
        """Charge nothing for the CPU time that the bot has used since the last reading."""
        self._cpu_seconds = max(self.link.cpu_seconds(), self._cpu_seconds)

    def out_of_time(self, waited: float) -> str | None:
        """Read the clock. If the time has run out, return the end of the sentence "The bot ...", or else None.

        `waited` is how long the referee has had nothing to do since the last reading. Only that much can be
        charged as sleep, so no bot pays for waiting on the referee.
        """
        remote = self.link.lag_allowance is not None
        if self._clock is None or (remote and not self.ready):  # The gateway times a remote bot's absence.
            return None
        silent = self._owed_an_answer and not self._answers_since_reading
        used = self._remote_time_used(waited) if remote else self._local_time_used(waited, silent)
        self._clock.settle(used, self._answers_since_reading)
        self._silence = self._silence + waited if silent else 0
        self._answers_since_reading, self._owed_an_answer = 0, bool(self.open) or not self.ready
        bank = self._clock.control.bank
        if not self._clock.flagged and self._silence <= max(_MIN_SILENCE_SECONDS, _BANKS_OF_SILENCE * bank):
            return None
        if self.ready:
            return f"ran out of time on the clock {self._control}"
        return f"did not connect within {bank:g} seconds"

    def with_advice(self, kind: FaultKind, reason: str) -> str:
        """Return the reason for a fault, followed by any advice to the bot's author in brackets."""
        advice, space = self.link.advice(kind, reason), "\n" if kind == "error" else " "
        return f"{reason}{space}({advice})" if advice else reason

    def _deliver(self, message: FromBot | Closed) -> None:
        # A bot may send a hello and one answer for each decision. The first message beyond that shows that it broke the
        # protocol, and later ones are dropped, since they would only fill memory while the referee is busy.
        if isinstance(message, Closed) or self._received <= 1 + self._asked:
            self._inbox.put((self, message))
        if isinstance(message, FromBot):
            self._received += max(len(message.answers), 1)

    def _local_time_used(self, waited: float, silent: bool) -> float:
        """Return the CPU time since the last reading, or `waited` if that is more and the bot sleeps on its turn."""
        asleep = silent and self.link.asleep()
        used = max(self.link.cpu_seconds() - self._cpu_seconds, 0)
        self._cpu_seconds += used
        return max(used, waited) if asleep else used

    def _remote_time_used(self, waited: float) -> float:
        """Return the time for which the bot has kept the referee waiting, less stalls and its allowance for lag."""
        on_turn = waited - self.link.stalled_seconds(waited) if self._owed_an_answer else 0
        self._seconds_on_turn += on_turn
        free = min(on_turn, self._free_lag)
        self._free_lag -= free
        return on_turn - free
