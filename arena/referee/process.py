"""The referee's side of the conversation with one bot process: open decisions and the clock."""

from collections.abc import Iterable
from itertools import count
from queue import SimpleQueue

from arena.referee.clock import Clock, TimeControl
from arena.referee.link import Closed, RunnableBot
from arena.referee.live_game import LiveGame
from arena.referee.wire import Briefing, clock_field
from arena.v1.bot_pb2 import FromBot, ToBot

# A bot could avoid both CPU time and sleep by giving its core away for ever. This many banks end that.
_BANKS_OF_SILENCE = 20
_MIN_SILENCE_SECONDS = 60

Inbox = SimpleQueue[tuple["BotProcess", FromBot | Closed]]


class BotProcess:
    def __init__(self, entrant: RunnableBot, control: TimeControl | None, allowance: float, inbox: Inbox) -> None:
        self.ready = False
        self.open: dict[int, LiveGame] = {}
        """The games that wait for an answer, by the id of the decision."""
        self._control = control
        self._clock: Clock | None = Clock(TimeControl(allowance, 0))
        """Start-up has a clock of its own."""
        self._briefings: dict[LiveGame, Briefing] = {}
        self._game_numbers = count(1)
        self._outbox = ToBot()
        self._cpu_seconds = self._silence = self._free_lag = 0.0
        self._answers = self._all_answers = 0
        self._cpu_at_hello = self._seconds_on_turn = 0.0
        self._owed_an_answer = False
        self._inbox, self._asked, self._received = inbox, 0, 0
        self.link = entrant.start(self._deliver)

    @property
    def time_left(self) -> float | None:
        return self._clock.left if self.ready and self._clock else None

    def greeted(self, time_left: float | None) -> None:
        """Start-up is over, and the clock runs from here: from `time_left`, or else a full bank."""
        self.ready = True
        self._clock = Clock(self._control, time_left) if self._control else None
        self._cpu_seconds, self._silence, self._owed_an_answer = self.link.cpu_seconds(), 0.0, False
        self._cpu_at_hello = self._cpu_seconds

    def timing(self) -> tuple[int, float]:
        """Its answers, and the seconds since its hello: of CPU, or for a remote bot, of being waited for."""
        if not self.ready:
            return 0, 0
        if self.link.lag_allowance is not None:
            return self._all_answers, self._seconds_on_turn
        return self._all_answers, max(self.link.cpu_seconds(), self._cpu_seconds) - self._cpu_at_hello

    def ask(self, games: Iterable[LiveGame]) -> None:
        clock, decisions = clock_field(max(self.time_left or 0, 0)), []
        for live in games:
            briefing = self._briefings.get(live)
            if briefing is None:
                seat = live.game.to_move
                briefing = self._briefings[live] = Briefing(live.game, next(self._game_numbers), seat)
                briefing.start(self._outbox, live.seeds[seat], self._control)
            self._asked += 1
            self.open[self._asked] = live
            decisions.append(briefing.decision(self._asked, clock))
        self._outbox.MergeFromString(b"".join(decisions))

    def answered(self, decision_id: int) -> LiveGame | None:
        """The game that this answer belongs to, or None if no such decision is open."""
        self._answers += 1
        self._all_answers += 1
        return self.open.pop(decision_id, None)

    def tell_result(self, live: LiveGame) -> None:
        if briefing := self._briefings.pop(live, None):
            briefing.end(self._outbox, live.outcome())

    def flush(self) -> None:
        if self._outbox.decisions or self._outbox.ends:
            self._free_lag = self.link.lag_allowance or 0
            self.link.send(self._outbox)
            self._outbox = ToBot()

    def overlook_cpu(self) -> None:
        """Charge nothing for what it has used since the last reading."""
        self._cpu_seconds = max(self.link.cpu_seconds(), self._cpu_seconds)

    def out_of_time(self, waited: float) -> str | None:
        """Read the clock, and say how the bot overstepped if it did.

        `waited` is how long the referee has had nothing to do since the last reading. Only that much can be
        charged as sleep, so no bot pays for waiting on the referee.
        """
        remote = self.link.lag_allowance is not None
        if self._clock is None or (remote and not self.ready):  # The gateway times a remote bot's absence.
            return None
        silent = self._owed_an_answer and not self._answers
        self._clock.settle(self._wall_time(waited) if remote else self._own_time(waited, silent), self._answers)
        self._silence = self._silence + waited if silent else 0
        self._answers, self._owed_an_answer = 0, bool(self.open) or not self.ready
        bank = self._clock.control.bank
        if not self._clock.flagged and self._silence <= max(_MIN_SILENCE_SECONDS, _BANKS_OF_SILENCE * bank):
            return None
        return (
            f"ran out of time on the clock {self._control}"
            if self.ready
            else f"did not connect within {bank:g} seconds"
        )

    def _deliver(self, message: FromBot | Closed) -> None:
        # One message too many is proof enough. More would only fill memory while the referee is busy.
        if isinstance(message, Closed) or self._received <= 1 + self._asked:
            self._inbox.put((self, message))
        if isinstance(message, FromBot):
            self._received += max(len(message.answers), 1)

    def _own_time(self, waited: float, silent: bool) -> float:
        asleep = silent and self.link.asleep()
        used = max(self.link.cpu_seconds() - self._cpu_seconds, 0)
        self._cpu_seconds += used
        return max(used, waited) if asleep else used

    def _wall_time(self, waited: float) -> float:
        on_turn = waited if self._owed_an_answer else 0
        self._seconds_on_turn += on_turn
        free = min(on_turn, self._free_lag)
        self._free_lag -= free
        return on_turn - free
