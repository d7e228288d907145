"""Playing a run of duplicate deals at one table."""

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
# Games make no cycles, and at Python's usual threshold a tenth of the time goes on looking for some.
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


class Referee:
    """One match. Use it in a `with` block, which stops the bots however it ends.

    `greedy` moves for a seat that has forfeited. `on_tick` is given the number of games finished, about
    20 times a second, and may raise to abandon the match. `on_game` is given each game as it ends.
    """

    def __init__(
        self,
        dealer: Dealer,
        entrants: Sequence[RunnableBot],
        control: TimeControl | None,
        *,
        on_tick: Callable[[int], None] = lambda games: None,
        on_game: Callable[[LiveGame], None] = lambda live: None,
        in_flight: int = GAMES_IN_FLIGHT,
        startup_seconds: float = STARTUP_SECONDS,
        max_deaths: int = MAX_DEATHS,
    ) -> None:
        self._dealer, self._entrants, self._stand_in = dealer, entrants, Greedy().choose
        self._on_tick, self._on_game, self._in_flight = on_tick, on_game, in_flight
        self._inbox: Inbox = Inbox()
        self._moved: deque[LiveGame] = deque()
        self._players = [
            Player(partial(BotProcess, entrant, control, startup_seconds, self._inbox), self._moved.append, max_deaths)
            for entrant in entrants
        ]
        self._games_finished = 0
        self._next_tick = time.monotonic()
        self._waited = 0.0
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
        """For each deal in order, its games: one from every seat."""
        for offset in range(0, len(deals), _BLOCK_DEALS):
            block = deals[offset : offset + _BLOCK_DEALS]
            rotations = [self.play_rotation(block, rotation) for rotation in range(len(self._players))]
            for deal in block:
                yield [records.pop(deal) for records in rotations]

    def timings(self) -> list[tuple[int, float]]:
        """By entrant, its answers so far and the seconds that they took."""
        return [player.timing() for player in self._players]

    def startup_failure(self, entrant: int) -> tuple[str, str] | None:
        """For an entrant that never said hello: how its last process ended, and what it printed."""
        return self._players[entrant].startup_failure

    def play_rotation(self, deals: range, rotation: int) -> dict[int, Record]:
        """By deal, its game from one seating."""
        names = [entrant.name for entrant in self._entrants]
        records: dict[int, Record] = {}
        opened, ticked = 0, False
        self._start_bots()
        while True:
            room = min(self._in_flight, *(player.capacity for player in self._players))
            while self._moved or (opened < len(deals) and opened - len(records) < room):
                if self._moved:
                    live = self._moved.popleft()
                else:
                    live, opened = LiveGame(self._dealer, deals[opened], rotation), opened + 1
                if self._advance(live):
                    records[live.deal] = live.record(names)
            self._send(everything=ticked or len(records) == len(deals))
            if len(records) == len(deals):
                break
            ticked = self._listen()
        self._dismiss_bots()
        return records

    def _start_bots(self) -> None:
        began = time.monotonic()
        for player in self._players:
            player.start()
        self._next_tick = time.monotonic()
        while any(player.starting for player in self._players):
            self._listen()
        self.changeover += time.monotonic() - began

    def _dismiss_bots(self) -> None:
        # A bot that has seen these deals from one seat knows the cards, so each rotation gets new processes.
        began = time.monotonic()
        for entrant, player in zip(self._entrants, self._players, strict=True):
            if not entrant.keeps_process:
                player.dismiss()
        self.changeover += time.monotonic() - began

    def _advance(self, live: LiveGame) -> bool:
        """Hand the game to whoever is to move. Returns whether it is over instead."""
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
        if live.faults:  # The stand-in can play a whole block without the referee ever listening.
            self._report()
        return True

    def _send(self, everything: bool) -> None:
        """A message costs as much as dozens of decisions, so a small batch waits while larger ones are out."""
        for player in sorted(self._players, key=lambda player: -player.waiting):
            if everything or player.waiting >= sum(other.unanswered for other in self._players):
                player.flush()

    def _listen(self) -> bool:
        """Take all that the bots have said, waiting until the next tick if need be. Returns whether that came."""
        began = time.monotonic()
        patience = max(self._next_tick - began, 0)
        try:
            delivery = self._inbox.get(timeout=patience)
        except Empty:
            delivery = None
        # Any longer, and it was this process that stood still.
        self._waited += min(time.monotonic() - began, patience)
        while delivery:
            process, message = delivery
            for player in self._players:
                if player.process is process:
                    player.receive(process, message)
            delivery = None if self._inbox.empty() else self._inbox.get()
        if (late := time.monotonic() - self._next_tick) >= 0:
            self.lag = max(self.lag, late)
            for player in self._players:
                player.read_clock(self._waited)
            self._next_tick, self._waited = time.monotonic() + TICK_SECONDS, 0.0
            self._report()
        return late >= 0

    def _report(self) -> None:
        began = time.monotonic()
        self._on_tick(self._games_finished)
        if time.monotonic() - began > _STALL_SECONDS:  # Such as a database that does not answer.
            for process in filter(None, (player.process for player in self._players)):
                process.overlook_cpu()
