"""The referee's side of the conversation with one bot process: open decisions and the clock."""

from collections import Counter
from collections.abc import Sequence
from queue import SimpleQueue

from arena.game.records import FaultKind
from arena.reasons import Code, Reason
from arena.referee.clock import Clock, TimeControl
from arena.referee.clock_extremes import ClockExtremes
from arena.referee.link import Closed, RunnableBot
from arena.referee.live_game import Conduct, LiveGame
from arena.referee.outbox import Outbox
from arena.referee.pace import PaceMeter
from arena.v1.bot_pb2 import FromBot

# A bot could avoid being charged for either CPU time or sleep by yielding its core for ever. So it also runs out of
# time if it gives no answer for this many times its bank, and for at least this many seconds.
_BANKS_OF_SILENCE = 20
_MIN_SILENCE_SECONDS = 60
# A heat has many bots that wait for their turn, and the clock of such a bot is read only at every so-manyth tick.
_IDLE_TICKS = 5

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
        self._outbox = Outbox(control)
        self._extremes = ClockExtremes()
        self._cpu_seconds = self._silence = self._free_lag = 0.0
        self._answers_since_reading = self._readings_skipped = 0
        self._unbooked_answers: list[Conduct] = []
        """For each answer since the last booking, the conduct of the match that it was in."""
        self._booked_cpu_seconds = self._unbooked_seconds_on_turn = 0.0
        self._seconds_since_answer = 0.0
        """What it has been charged since the last reading that found an answer, or else since its start."""
        self._owed_an_answer = False
        self._left_at_last_answer: float | None = None
        self._inbox, self._asked, self._received = inbox, 0, 0
        self.link = bot.start(self._deliver)

    @property
    def time_left(self) -> float | None:
        return self._clock.left if self.ready and self._clock else None

    @property
    def time_left_at_last_answer(self) -> float | None:
        """What its successor begins with. What it has thought since that answer is lost, and so is not charged."""
        left = self.time_left if self._answers_since_reading else self._left_at_last_answer
        return max(left, self._control.increment) if left is not None and self._control else None

    @property
    def was_asked(self) -> bool:
        return self._asked > 0

    def seats_in(self, live: LiveGame) -> list[int]:
        """Return the seat that it has played in this game, or nothing if it has not been asked there."""
        return [self._outbox.games[live.game][1]] if live.game in self._outbox.games else []

    def mark_ready(self, time_left: float | None) -> float:
        """Start the playing clock with `time_left`, or with a full bank if that is None. Return the start's seconds."""
        self.ready = True
        self._clock = Clock(self._control, time_left) if self._control else None
        self._cpu_seconds, self._silence, self._owed_an_answer = self.link.cpu_seconds(), 0.0, False
        self._booked_cpu_seconds, self._left_at_last_answer = self._cpu_seconds, self.time_left
        start_seconds, self._seconds_since_answer = max(self._seconds_since_answer, self._cpu_seconds), 0.0
        return start_seconds

    def book_time(self, pace: PaceMeter | None) -> None:
        """Share its time since the last booking out among its matches: CPU time, or for a remote bot, wall time."""
        if pace:
            self._charge(0, pace)
        cpu_seconds = max(self.link.cpu_seconds(), self._cpu_seconds)
        seconds = cpu_seconds - self._booked_cpu_seconds + self._unbooked_seconds_on_turn
        self._booked_cpu_seconds, self._unbooked_seconds_on_turn = cpu_seconds, 0.0
        answers, self._unbooked_answers = Counter(self._unbooked_answers), []
        total, extremes = answers.total(), self._extremes.take()
        for conduct, own in answers.items():
            conduct.answers += own
            conduct.seconds += seconds * own / total
            conduct.longest_move, conduct.lowest_clock = conduct.clock_use.joined(extremes)

    def ask(self, games: Sequence[LiveGame]) -> None:
        """Add each game's decision to the next message, and the game's start if this process has not seen it yet."""
        outbox = self._outbox
        for live in [live for live in games if live.game not in outbox.games]:
            seat = live.game.to_move
            outbox.start(live.game, live.seeds[seat], live.identities[seat].params)
        outbox.ask([live.game for live in games], self._asked + 1, max(self.time_left or 0, 0))
        self.open.update(enumerate(games, self._asked + 1))
        self._asked += len(games)

    def answered(self, decision_id: int) -> LiveGame | None:
        """Count an answer and return its game, or None if no decision with this id is open."""
        self._answers_since_reading += 1
        live = self.open.pop(decision_id, None)
        if live:
            self._unbooked_answers.append(live.conducts[live.game.to_move])
        return live

    def tell_result(self, live: LiveGame) -> None:
        """Add the game's result to the next message, if this process has played in that game."""
        if live.game in self._outbox.games:
            self._outbox.end(live.game, live.outcome())

    def flush(self) -> None:
        if message := self._outbox.take():
            self._free_lag = self.link.lag_allowance or 0
            self._extremes.asked()
            self.link.send(message)

    def waive_cpu_time(self) -> None:
        """Charge nothing for the CPU time that the bot has used since the last reading."""
        self._cpu_seconds = max(self.link.cpu_seconds(), self._cpu_seconds)

    def out_of_time(self, waited: float, pace: PaceMeter | None = None) -> Reason | None:
        """Read the clock. If the time has run out, return the end of the sentence "The bot ...", or else None.

        `waited` is how long the referee has had nothing to do since the last reading. Only that much can be
        charged as sleep, so no bot pays for waiting on the referee.
        """
        if self.link.lag_allowance is not None and not self.ready:  # The gateway times a remote bot's absence.
            return None
        idle = self.ready and not (self.open or self._owed_an_answer or self._answers_since_reading)
        self._readings_skipped = (self._readings_skipped + 1) % _IDLE_TICKS if idle else 0
        if self._readings_skipped:
            return None
        self._charge(waited, pace)
        if self._clock is None:
            return None
        bank = self._clock.control.bank
        if not self._clock.flagged and self._silence <= max(_MIN_SILENCE_SECONDS, _BANKS_OF_SILENCE * bank):
            return None
        if self.ready:
            return Reason(Code.OUT_OF_TIME, clock=str(self._control))
        return Reason(Code.DID_NOT_CONNECT, bank=bank)

    def with_advice(self, kind: FaultKind, reason: Reason) -> Reason:
        """Return the reason for a fault, followed by any advice to the bot's author in brackets."""
        if not (advice := self.link.advice(kind, reason)):
            return reason
        return Reason(Code.ADVISED_BELOW if kind == "error" else Code.ADVISED, what=reason, advice=advice)

    def _charge(self, waited: float, pace: PaceMeter | None) -> None:
        answers, remote = self._answers_since_reading, self.link.lag_allowance is not None
        silent = self._owed_an_answer and not answers
        used = self._remote_time_used(waited) if remote else self._local_time_used(waited, silent)
        if self._clock:
            self._clock.settle(used, answers)
        if self.ready:
            self._extremes.clock_was_read(used, self.time_left)
        if answers:
            self._left_at_last_answer = self.time_left
        self._silence = self._silence + waited if silent else 0
        self._answers_since_reading, self._owed_an_answer = 0, bool(self.open) or not self.ready
        # Time that never leads to an answer is a hang, which says nothing about the bot's pace.
        self._seconds_since_answer += used
        if answers and pace:
            pace.add(self._seconds_since_answer, answers)
            self._seconds_since_answer = 0.0

    def _deliver(self, message: FromBot | Closed) -> None:
        # A bot may send a hello and one answer for each decision. The first message beyond that shows that it broke the
        # protocol, and later ones are dropped, since they would only fill memory while the referee is busy.
        if isinstance(message, FromBot) and message.answers:
            self._extremes.answered()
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
        self._unbooked_seconds_on_turn += on_turn
        free = min(on_turn, self._free_lag)
        self._free_lag -= free
        return on_turn - free
