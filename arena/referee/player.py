"""One bot through a heat: its answers, its faults, and its processes as they come and go."""

from collections import deque
from collections.abc import Callable, Sequence

from arena.game.cards import NotationError
from arena.game.engine import IllegalMoveError
from arena.game.moves import Move
from arena.game.records import FaultKind
from arena.game.rules import Rules
from arena.reasons import Code, Reason, reason_of
from arena.referee.link import ArenaFailedError, Closed, RunnableBot, how_it_crashed
from arena.referee.live_game import FAULT_TEXT_LIMIT, Conduct, LiveGame, Offence, fit_to_store
from arena.referee.pace import Pace, PaceMeter
from arena.referee.process import BotProcess
from arena.sdk.overhearing import within_the_limit
from arena.text import printable
from arena.v1.bot_pb2 import Answer, FromBot

GAMES_IN_FLIGHT = 512
MAX_DEATHS = 5
MAX_DISCONNECTIONS = 20
# This many decisions stay under the 4 MiB that gRPC clients accept, even if each carries its game's whole history, as
# it does after a restart.
_MAX_BATCH = 400


class Player:
    """Gets one bot's moves, and restarts its process when that dies.

    A game is handed in through `ask`, and is passed to `resume` once the bot has moved or forfeited in it.

    If a process dies with several decisions open, any of those games may have killed it. They become suspects, and are
    asked one at a time, so that the next death shows the culprit and only that game is lost. The next process goes on
    in the same round and with the same clock, so a death gains no time, and restarts no other bot.

    What happens at one table must cost no game at another. So in a round of several matches, a death counts only
    against the culprit's match, unless the bot cannot even get to its first answer.
    """

    def __init__(
        self,
        bot: RunnableBot,
        launch: Callable[[], BotProcess],
        resume: Callable[[LiveGame], None],
        max_deaths: int,
        known_pace: Pace | None,
    ) -> None:
        self.bot, self.pace = bot, PaceMeter(known_pace)
        self.process: BotProcess | None = None
        self.games: set[LiveGame] = set()
        """The open games in which it has a seat."""
        self.most_games = GAMES_IN_FLIGHT
        self.startup_failure: tuple[Reason, str] | None = None
        """How the latest process ended and what it printed, as long as none has said hello."""
        self.failed_to_start = False
        """Whether any of its processes has died before its hello."""
        self.has_acted = False
        """Whether it has answered anything, or died."""
        self._launch, self._resume, self._max_deaths = launch, resume, max_deaths
        self._conducts: Sequence[Conduct] = ()
        """Its conduct in each match of this round. It has none where it has been expelled."""
        self._shared = False
        self._max_games = 0
        """How many games the bot says that it takes at once. It is 0 until the bot has said hello."""
        self._waiting: deque[LiveGame] = deque()
        self._time_left: float | None = None
        """The clock for its next process in this round. Dying or hanging up must not refill the bank."""
        self._suspects: set[LiveGame] = set()
        """Games that were open when a process died. While there are any, decisions go one at a time."""
        self._culprit_found = False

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

    @property
    def busy(self) -> bool:
        """Whether anything more is to be expected from it in this round, as things stand."""
        return self.process is not None and bool(self._waiting or self.process.open or not self.process.ready)

    def room(self, rules: Rules, seconds: float) -> int:
        """Return how many more games it can take, if its part in its open games is to take at most these seconds."""
        # A remote bot's time goes on round trips, which take no longer with more games.
        remote = self.process is not None and self.process.link.lag_allowance is not None
        in_time = self.most_games if remote else max(seconds / self.pace.recent().game_seconds(rules), 1)
        return int(min(self._max_games, self.most_games, in_time)) - len(self.games)

    def begin_round(self, conducts: Sequence[Conduct], *, shared: bool) -> None:
        """Take part in a round, which is `shared` if it has several matches, whether or not the bot plays in them."""
        self._conducts, self._shared, self._time_left = conducts, shared, None
        self._start()

    def measure_memory(self) -> None:
        if self.process and self.process.ready:
            self.pace.memory_mib = self.process.link.memory_mib()

    def end_round(self) -> None:
        """Send the last results, and stop the process unless it may go on and has no game left open."""
        if self.process and self.process.ready:
            self.process.flush()
            self.process.book_time(self.pace)
        if self.games or not self.bot.keeps_process:
            self.stop(hang_up=not self.games)
        for collection in (self.games, self._waiting, self._suspects):
            collection.clear()
        self._conducts = ()

    def stop(self, hang_up: bool = False) -> None:
        """Stop the process, if there is one. With `hang_up`, it first gets a moment to read its results and exit."""
        process, self.process = self.process, None
        if process:
            try:
                if hang_up and process.ready:
                    process.link.hang_up()
            finally:
                process.link.close()

    def ask(self, live: LiveGame) -> None:
        """Queue the game's decision for the bot, or forfeit the game at once if the bot has been expelled."""
        seat = live.game.to_move
        if (expulsion := live.conducts[seat].expulsion) is None:
            self._waiting.append(live)
            if self.process is None:
                self._start()
            return
        if not live.script:
            live.expelled.add(seat)
            live.forfeit(expulsion)
        self._resume(live)

    def tell_result(self, live: LiveGame) -> None:
        self.games.discard(live)
        self._suspects.discard(live)
        if self.process:
            self.process.tell_result(live)

    def flush(self) -> int:
        """Send the waiting decisions and results, unless the bot is still starting or has decisions open.

        Returns how many decisions were sent.
        """
        process = self.process
        # Decisions wait until the bot is free for them, which makes fewer and fuller messages.
        if not process or not process.ready or process.open:
            return 0
        batch_size = min(self.waiting, 1 if self._suspects else _MAX_BATCH)
        process.ask([self._waiting.popleft() for _ in range(batch_size)])
        process.flush()
        return batch_size

    def receive(self, process: BotProcess, message: FromBot | Closed) -> None:
        """Handle a message from the bot's process, or the news that it has gone."""
        if isinstance(message, Closed) and message.cause == "ours":
            raise ArenaFailedError(message.reason)
        if not self._conducts:  # It was kept from an earlier round, and its next round gets a new process.
            self.stop()
        elif isinstance(message, Closed):
            if message.cause == "crash":
                self._died(process, "crash", message.reason)
            else:
                self._disconnected(process, message)
        elif message.crashed:
            self._died(process, "crash", how_it_crashed(message))
        elif not process.ready and message.HasField("hello") and not message.answers:
            self._max_games, self.startup_failure = max(message.hello.max_games, 1), None
            self.pace.start_seconds = process.mark_ready(self._time_left)
            self._time_left = None
        elif not process.ready or not message.answers:
            self._died(process, "crash", Reason(Code.MESSAGE_OUT_OF_ORDER))
        else:
            self.has_acted = True
            for answer in message.answers[:]:  # A slice is quicker to go through.
                live = process.answered(answer.id)
                if live is None:
                    self._died(process, "crash", Reason(Code.NO_SUCH_DECISION, number=answer.id))
                    return
                if not live.script:
                    self._apply_answer(process, live, answer)
                elif not self._repeats_its_move(process, live, answer):
                    return

    def read_clock(self, waited: float) -> None:
        """Charge the bot for its time since the last reading, and stop its process if the time has run out."""
        if self.process and (reason := self.process.out_of_time(waited, self.pace)):
            self._died(self.process, "timeout", reason)

    def _start(self) -> None:
        if self.process is None and self._conducts:
            self.process = self._launch()

    def _repeats_its_move(self, process: BotProcess, live: LiveGame, answer: Answer) -> bool:
        """Make the script's move, and return whether it is the bot's answer.

        If not, the process believes in a move that was not made, so it is replaced by one that gets the true history.
        """
        try:
            repeated = Move.parse(answer.move).text == live.script[0]
        except NotationError:
            repeated = False
        live.follow_script()
        self._resume(live)
        if not repeated:
            for other in self.games:
                other.restarted.update(process.seats_in(other))
            self._stop_and_ask_again(process)
            self._start()
        return repeated

    def _stop_and_ask_again(self, process: BotProcess) -> None:
        """Stop a process in the middle of its games. Its successor is asked no move that has been made before."""
        if process.ready:
            process.book_time(pace=None)
            self._time_left = process.time_left_at_last_answer
        self.stop()
        for conduct in self._conducts:
            conduct.repeats_itself = False
        self._waiting.extendleft(reversed(process.open.values()))
        for live in [live for live in self._waiting if live.script]:
            self._waiting.remove(live)
            self._resume(live)

    def _apply_answer(self, process: BotProcess, live: LiveGame, answer: Answer) -> None:
        if answer.note:
            live.note(answer.note)
        if answer.output and live.output is not None:
            live.output[len(live.game.moves)] = printable(within_the_limit(answer.output))
        if answer.error:
            raised = Reason(Code.RAISED, traceback=answer.error[-FAULT_TEXT_LIMIT:])
            live.forfeit(Offence.of("error", process.with_advice("error", raised), process.link.output()))
        else:
            try:
                live.game.apply(answer.move)
            except (NotationError, IllegalMoveError) as error:
                live.forfeit(Offence.of("illegal", reason_of(error), process.link.output()))
        # Until the culprit is found, a game stays a suspect to its end, since a new process may take some moves to die
        # again.
        if self._culprit_found:
            self._suspects.discard(live)
        self._resume(live)

    def _disconnected(self, process: BotProcess, closed: Closed) -> None:
        """Handle a remote bot's lost connection. No game is to blame for that, so the decisions are asked again."""
        self._stop_and_ask_again(process)
        self._time_left, self.has_acted = process.time_left, True
        for conduct in self._conducts:
            conduct.disconnections += 1
        if closed.cause == "absent":
            self._expel(self._conducts, Offence.of("absent", Reason(Code.BOT_ENDED, how=closed.reason)))
        elif (times := min(conduct.disconnections for conduct in self._conducts)) >= MAX_DISCONNECTIONS:
            self._expel(
                self._conducts, Offence.of("absent", Reason(Code.LEFT_TOO_OFTEN, how=closed.reason, times=times))
            )
        self._start()

    def _died(self, process: BotProcess, kind: FaultKind, how: Reason) -> None:
        """Handle the death of a process, and start another. `how` completes the sentence "The bot ..."."""
        self._stop_and_ask_again(process)
        self.failed_to_start |= not process.ready
        self.has_acted = True
        how, output = process.with_advice(kind, how), process.link.output()
        if not self._max_games:
            self.startup_failure = fit_to_store(how), output

        if culprit := self._culprit(process):
            seat = culprit.game.to_move
            to_blame: Sequence[Conduct] = [] if seat in culprit.restarted else [culprit.conducts[seat]]
            self._waiting.remove(culprit)
            culprit.forfeit(Offence.of(kind, Reason(Code.BOT_ENDED, how=how), output))
            self._suspects.discard(culprit)
            self._culprit_found = True
            self._resume(culprit)
        else:
            if suspects := [live for live in process.open.values() if not live.script]:
                self._suspects.update(suspects)
                self._culprit_found = False
            cannot_play = not process.ready or bool(self._waiting and not process.was_asked)
            to_blame = self._conducts if cannot_play or not self._shared else []

        for conduct in to_blame:
            conduct.deaths += 1
        if too_often := [conduct for conduct in to_blame if conduct.deaths >= self._max_deaths]:
            why = Reason(Code.DIED_TOO_OFTEN, deaths=self._max_deaths, how=how)
            self._expel(too_often, Offence.of(kind, why, output))
        # Otherwise the next decision starts it. A bot that dies of waiting would be started over and over.
        if self._waiting or to_blame:
            self._start()

    def _culprit(self, process: BotProcess) -> LiveGame | None:
        """Return the game that has killed the process, if that is known."""
        if len(process.open) != 1:
            return None
        (live,) = process.open.values()
        # A move that has been made is never taken back, so a game that follows its script cannot be forfeited. Among
        # several matches, the first death in a game may come from the others, as when memory runs out.
        return None if live.script or (self._shared and live not in self._suspects) else live

    def _expel(self, conducts: Sequence[Conduct], offence: Offence) -> None:
        """Put the bot out of these matches, so that it forfeits every game in which it is asked to move."""
        for conduct in conducts:
            conduct.expulsion = offence
        self._conducts = [conduct for conduct in self._conducts if not conduct.expulsion]
        waiting, self._waiting = self._waiting, deque()
        for live in waiting:
            self.ask(live)
