"""Playing a match: a run of deals at one table, each played once in every rotation of the seats."""

import gc
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from queue import Empty
from types import TracebackType

from arena.bots.greedy import Greedy
from arena.game.records import Record
from arena.referee.clock import TimeControl
from arena.referee.deals import Dealer
from arena.referee.link import STARTUP_SECONDS, RunnableBot
from arena.referee.live_game import LiveGame
from arena.referee.player import MAX_DEATHS, Player
from arena.referee.process import BotProcess, Inbox

GAMES_IN_FLIGHT = 512
TICK_SECONDS = 0.05
_STALL_SECONDS = 1

# Records are held until every rotation of their deal is played, so a long match goes block by block.
_BLOCK_DEALS = 1024
# Games make no reference cycles, yet at Python's usual threshold the garbage collector takes a tenth of the time.
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


class Referee:
    """Plays one match. Use it in a `with` block, which stops the bots however it ends.

    `greedy` is the stand-in that moves for a seat that has forfeited. `on_tick` is given the number of games finished,
    about 20 times a second, and may raise to abandon the match. `on_game` is given each game as it ends. At most
    `in_flight` games are open at once, and a bot whose process dies `max_deaths` times forfeits the rest of the match.
    """

    def __init__(
        self,
        dealer: Dealer,
        bots: Sequence[RunnableBot],
        control: TimeControl | None,
        *,
        on_tick: Callable[[int], None] = lambda games: None,
        on_game: Callable[[LiveGame], None] = lambda live: None,
        in_flight: int = GAMES_IN_FLIGHT,
        startup_seconds: float = STARTUP_SECONDS,
        max_deaths: int = MAX_DEATHS,
    ) -> None:
        self._dealer, self._bots, self._stand_in = dealer, bots, Greedy().choose
        self._on_tick, self._on_game, self.in_flight = on_tick, on_game, in_flight
        self._inbox: Inbox = Inbox()
        self._to_advance: deque[LiveGame] = deque()
        """The games in which a seat has just moved or forfeited."""
        self._players = [
            Player(
                launch=partial(BotProcess, bot, control, startup_seconds, self._inbox),
                resume=self._to_advance.append,
                max_deaths=max_deaths,
            )
            for bot in bots
        ]
        self._games_finished = 0
        self._next_tick = time.monotonic()
        self._idle_seconds = 0.0
        """How long the referee has waited for the bots since the last tick."""
        self.lag = 0.0
        """The longest that the bots have had to wait for this process, in seconds."""
        self.changeover = 0.0
        """The seconds spent on starting and stopping bots between rotations."""

    def __enter__(self) -> "Referee":
        self._usual_threshold = gc.get_threshold()
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        gc.set_threshold(*self._usual_threshold)
        with ExitStack() as stack:
            for player in self._players:
                stack.callback(player.stop)

    def play(self, deals: range) -> Iterator[list[Record]]:
        """Play the deals, and yield for each in order the records of its games, one for every rotation."""
        for offset in range(0, len(deals), _BLOCK_DEALS):
            block = deals[offset : offset + _BLOCK_DEALS]
            rotations = [self.play_rotation(block, rotation) for rotation in range(len(self._players))]
            for deal in block:
                yield [records.pop(deal) for records in rotations]

    def timings(self) -> list[tuple[int, float]]:
        """Return, for each bot, how many answers it has given and how many seconds they took."""
        return [player.timing() for player in self._players]

    def startup_failure(self, index: int) -> tuple[str, str] | None:
        """Return how the last process of `bots[index]` ended and what it printed, or None if it ever said hello."""
        return self._players[index].startup_failure

    def failed_to_start(self, index: int) -> bool:
        """Return whether any process of `bots[index]` has died before its hello."""
        return self._players[index].failed_to_start

    def play_rotation(self, deals: range, rotation: int) -> dict[int, Record]:
        """Play one rotation of each of the deals, and return the records by deal."""
        names = [bot.name for bot in self._bots]
        records: dict[int, Record] = {}
        opened, ticked = 0, False
        self._start_bots()
        while True:
            max_open = min(self.in_flight, *(player.capacity for player in self._players))
            while self._to_advance or (opened < len(deals) and opened - len(records) < max_open):
                if self._to_advance:
                    live = self._to_advance.popleft()
                else:
                    live, opened = LiveGame(self._dealer, deals[opened], rotation), opened + 1
                if self._advance(live):
                    records[live.deal] = live.record(names)
            self._send_batches(everything=ticked or len(records) == len(deals))
            if len(records) == len(deals):
                break
            ticked = self._listen()
        self._stop_bots_after_rotation()
        return records

    def _start_bots(self) -> None:
        began = time.monotonic()
        for player in self._players:
            player.start()
        self._next_tick = time.monotonic()
        while any(player.starting for player in self._players):
            self._listen()
        self.changeover += time.monotonic() - began

    def _stop_bots_after_rotation(self) -> None:
        # A bot that has seen these deals from one seat knows the cards, so each rotation gets new processes.
        began = time.monotonic()
        for bot, player in zip(self._bots, self._players, strict=True):
            if not bot.keeps_process:
                player.dismiss()
        self.changeover += time.monotonic() - began

    def _advance(self, live: LiveGame) -> bool:
        """Hand the game to the bot that is to move, or finish it if it is over. Return whether it is over."""
        game = live.game
        while not game.over and game.to_move in live.faults:
            game.apply(self._stand_in(game.view(game.to_move)))
        if not game.over:
            self._players[live.seating[game.to_move]].ask(live)
            return False
        for player in self._players:
            player.tell_result(live)
        self._games_finished += 1
        self._on_game(live)
        # The stand-in can play a whole block without a call of `_listen`, which is where progress is usually reported.
        if live.faults:
            self._report_progress()
        return True

    def _send_batches(self, everything: bool) -> None:
        """Send the bots their waiting decisions.

        A message costs as much as dozens of decisions. So unless `everything` is set, a bot's batch waits while it is
        smaller than the number of decisions that are still to be answered.
        """
        for player in sorted(self._players, key=lambda player: -player.waiting):
            if everything or player.waiting >= sum(other.unanswered for other in self._players):
                player.flush()

    def _listen(self) -> bool:
        """Handle all that the bots have said, waiting at most until the next tick. Return whether the tick has come.

        At each tick the clocks are read and progress is reported.
        """
        began = time.monotonic()
        until_tick = max(self._next_tick - began, 0)
        try:
            delivery = self._inbox.get(timeout=until_tick)
        except Empty:
            delivery = None
        # If the wait overran its timeout, this process stood still, and the bots are not charged for that.
        self._idle_seconds += min(time.monotonic() - began, until_tick)
        while delivery:
            process, message = delivery
            for player in self._players:
                if player.process is process:
                    player.receive(process, message)
            delivery = None if self._inbox.empty() else self._inbox.get()
        if (late := time.monotonic() - self._next_tick) >= 0:
            self.lag = max(self.lag, late)
            for player in self._players:
                player.read_clock(self._idle_seconds)
            self._next_tick, self._idle_seconds = time.monotonic() + TICK_SECONDS, 0.0
            self._report_progress()
        return late >= 0

    def _report_progress(self) -> None:
        began = time.monotonic()
        self._on_tick(self._games_finished)
        # If the callback stalls, as on a database that does not answer, the bots are not charged for that time.
        if time.monotonic() - began > _STALL_SECONDS:
            for process in filter(None, (player.process for player in self._players)):
                process.waive_cpu_time()
