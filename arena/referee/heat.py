"""Playing a heat: the matches of many tables among a group of bots.

A heat is played in rounds. In a round each match plays one rotation, and each bot has one process for all its tables.
A bot that has seen a deal from one seat knows the cards, so the next round has new processes.
"""

import gc
import time
from collections import defaultdict, deque
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from math import inf
from queue import Empty
from types import TracebackType
from typing import Self

from arena.referee.clock import TimeControl
from arena.referee.link import STARTUP_SECONDS, RunnableBot
from arena.referee.live_game import Conduct, LiveGame
from arena.referee.live_match import LiveMatch
from arena.referee.pace import Pace
from arena.referee.player import MAX_DEATHS, Player
from arena.referee.process import BotProcess, Inbox
from arena.referee.time_limit import TimeLimit

TICK_SECONDS = 0.05
_STALL_SECONDS = 1
# Starting all bots at once would be no quicker, and the referee would spend its time on watching them.
_STARTS_AT_ONCE = 5
_LATE_START_SECONDS = 10
# At each tick, this many bots are sent their decisions even if those are few.
_SMALL_BATCHES_A_TICK = 5
# Games make no reference cycles, yet at Python's usual threshold the garbage collector takes a tenth of the time.
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


class HeatReferee:
    """Plays matches among the `bots`, whose names must differ. Use it in a `with` block, which stops them.

    `greedy` is the stand-in that moves for a seat that has forfeited. `on_tick` is given the number of games finished,
    about 20 times a second, and may raise to abandon the heat. `on_game` is given each game as it ends, with its match.
    A bot whose process dies `max_deaths` times in a match forfeits the rest of that match.

    With a time `limit`, what is not played in time stays in each match's progress. `paces` has the bots' known paces.
    """

    def __init__(
        self,
        bots: Sequence[RunnableBot],
        control: TimeControl | None,
        *,
        on_tick: Callable[[int], None] = lambda games: None,
        on_game: Callable[[LiveMatch, LiveGame], None] = lambda match, live: None,
        limit: TimeLimit | None = None,
        paces: Mapping[str, Pace] | None = None,
        startup_seconds: float = STARTUP_SECONDS,
        max_deaths: int = MAX_DEATHS,
    ) -> None:
        self._on_tick, self._on_game = on_tick, on_game
        self._limit, self._inbox = limit or TimeLimit(inf), Inbox()
        self._to_advance: deque[LiveGame] = deque()
        """The games in which a seat has just moved or forfeited."""
        self.players = {
            bot.name: Player(
                bot,
                launch=partial(BotProcess, bot, control, startup_seconds, self._inbox),
                resume=self._to_advance.append,
                max_deaths=max_deaths,
                known_pace=(paces or {}).get(bot.name),
            )
            for bot in bots
        }
        assert len(self.players) == len(bots)
        self._in_round: deque[Player] = deque()
        self._opening: list[LiveMatch] = []
        self._open: dict[LiveGame, tuple[LiveMatch, list[Player]]] = {}
        """Each open game's match, and its players by seat."""
        self._room_has_changed = False
        self._rounds = self._games_finished = 0
        self._next_tick = time.monotonic()
        self._idle_seconds = 0.0
        """How long the referee has waited for the bots since the last tick."""
        self.lag = 0.0
        """The longest that the bots have had to wait for this process, in seconds."""

    def __enter__(self) -> Self:
        self._usual_threshold = gc.get_threshold()
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        gc.set_threshold(*self._usual_threshold)
        with ExitStack() as stack:
            for player in self.players.values():
                stack.callback(player.stop)

    def play_matches(self, matches: Sequence[LiveMatch]) -> None:
        """Play rounds until the matches are over, or until another round would not end in time."""
        limit = self._limit
        while unfinished := [match for match in matches if match.games_left]:
            began = limit.elapsed
            self._play_round(unfinished)
            if not limit.has_room_for_a_round(limit.elapsed - began):
                return

    def _play_round(self, matches: Sequence[LiveMatch]) -> None:
        self._opening, ticked = self._start_bots(matches), False
        self._rounds += 1
        self._room_has_changed = True
        while True:
            self._advance_games()
            if self._limit.is_up and (self._games_finished or any(player.has_acted for player in self._in_round)):
                self._await_next_answers()
                break
            self._send_batches(ticked)
            # If games are left now, they wait for the next job.
            if not (self._open or self._opening) or not any(player.busy for player in self._in_round):
                break
            ticked = self._listen()
        self._end_round()

    def _start_bots(self, matches: Sequence[LiveMatch]) -> list[LiveMatch]:
        """Start the bots, and return the matches that play. Later matches are left out if the starts take too long."""
        conducts: dict[str, list[Conduct]] = defaultdict(list)
        for match in matches:
            for name, conduct in match.playing():
                conducts[name].append(conduct)
        self._next_tick, self._in_round = time.monotonic(), deque()
        for name, own in conducts.items():
            self._await_starts(most_starting=_STARTS_AT_ONCE - 1)
            may_start = self._limit.may_open_games if self._rounds else self._limit.may_start_bots
            if len(self._in_round) >= len(matches[0].names) and not may_start:
                break
            self._in_round.append(self.players[name])
            self.players[name].begin_round(own, shared=len(matches) > 1)
        self._await_starts(most_starting=0)
        if not self._rounds:
            self._limit.leave_time_to_play()
        started = {player.bot.name for player in self._in_round}
        playing = [match for match in matches if all(name in started for name, _ in match.playing())]
        for match in playing:
            match.begin_round()
        return playing

    def _await_starts(self, most_starting: int) -> None:
        """Wait until no more than this many bots are starting. A bot that is very late keeps nobody waiting."""
        deadline = self._limit.elapsed + _LATE_START_SECONDS
        while sum(player.starting for player in self._in_round) > most_starting and self._limit.elapsed < deadline:
            self._listen()

    def _advance_games(self) -> None:
        to_advance, open_games = self._to_advance, self._open
        while to_advance or self._room_has_changed:
            while to_advance:
                live = to_advance.popleft()
                # This runs for every move, so the usual case is dealt with here.
                if live.script or live.stand_ins or live.game.over:
                    self._advance(live)
                else:
                    open_games[live][1][live.game.to_move].ask(live)
            if self._room_has_changed:
                self._room_has_changed = False
                self._open_games()

    def _open_games(self) -> None:
        """Open as many games as the bots have room for, beginning with the first match."""
        # Even if its bots start very late, a job must play something.
        if not self._limit.may_open_games and (self._open or self._games_finished):
            self._opening = []
        if not self._opening:
            return
        rules, share = self._opening[0].dealer.rules, self._limit.open_game_seconds / max(len(self._in_round), 1)
        room = {player: player.room(rules, share) for player in self._in_round}
        # Most of a large heat's matches must wait, and this is the quick way to tell.
        full = {player.bot.name for player in self._in_round if player.games and room[player] <= 0}
        for match in [match for match in self._opening if full.isdisjoint(match.names)]:
            seated = [self.players[name] for name in match.names]
            identities = [player.bot.identity for player in seated]
            players = [self.players[name] for name, _ in match.playing()]
            for _ in range(min([len(match.unopened), *(room[player] for player in players)])):
                live = match.open_game(identities)
                self._open[live] = match, [seated[position] for position in live.seating]
                self._to_advance.append(live)
                for player in players:
                    player.games.add(live)
                    room[player] -= 1
        self._opening = [match for match in self._opening if match.unopened]

    def _advance(self, live: LiveGame) -> None:
        """Hand the game to the bot that is to move, or finish it if it is over."""
        game, (match, players) = live.game, self._open[live]
        while live.script and (game.to_move in live.stand_ins or not live.conducts[game.to_move].repeats_itself):
            live.skip_a_move()
        while not game.over and game.to_move in live.stand_ins:
            game.apply(live.stand_in(game))
        if not game.over:
            players[game.to_move].ask(live)
            return
        del self._open[live]
        for player in players:
            player.tell_result(live)
        match.finish(live)
        self._games_finished += 1
        self._room_has_changed = True
        self._on_game(match, live)
        # The stand-in can play many games without a call of `_listen`, which is where progress is usually reported.
        if live.stand_ins:
            self._report_progress()

    def _send_batches(self, ticked: bool) -> None:
        """Send the bots their waiting decisions.

        A message costs as much as dozens of decisions. So a bot's batch waits while it is smaller than the number of
        decisions that are still to be answered, or until its turn comes at a tick.
        """
        for _ in range(min(_SMALL_BATCHES_A_TICK, len(self._in_round)) if ticked else 0):
            self._in_round[0].flush()
            self._in_round.rotate(-1)
        unanswered = sum(player.unanswered for player in self._in_round)
        for player in sorted(self._in_round, key=lambda player: -player.waiting):
            if player.waiting < unanswered:
                break
            unanswered += player.flush()

    def _await_next_answers(self) -> None:
        """Let each bot finish the move that it is thinking about, or a new process would refill its clock for ever."""
        owed = {player: (player.process, player.unanswered) for player in self._in_round if player.unanswered}
        while any((player.process, player.unanswered) == before for player, before in owed.items()):
            self._listen()
        self._opening = []
        self._advance_games()

    def _end_round(self) -> None:
        for live, (match, _) in self._open.items():
            match.park(live, time_is_up=self._limit.is_up)
        self._open.clear()
        if self._limit.is_set:
            for player in self._in_round:
                player.measure_memory()
        # Each bot has a moment to exit, and they take it together.
        with ThreadPoolExecutor(max(len(self._in_round), 1)) as pool:
            list(pool.map(Player.end_round, self._in_round))
        self._limit.advance()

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
            for player in self.players.values():
                if player.process is process:
                    was_ready = process.ready
                    player.receive(process, message)
                    self._room_has_changed |= not was_ready or player.process is not process
            delivery = None if self._inbox.empty() else self._inbox.get()
        if (late := time.monotonic() - self._next_tick) >= 0:
            self.lag, self._room_has_changed = max(self.lag, late), True
            for player in self._in_round:
                player.read_clock(self._idle_seconds)
            self._next_tick, self._idle_seconds = time.monotonic() + TICK_SECONDS, 0.0
            self._report_progress()
        return late >= 0

    def _report_progress(self) -> None:
        began = time.monotonic()
        self._on_tick(self._games_finished)
        self._limit.advance()
        # If the callback stalls, as on a database that does not answer, the bots are not charged for that time.
        if time.monotonic() - began > _STALL_SECONDS:
            for process in filter(None, (player.process for player in self._in_round)):
                process.waive_cpu_time()
