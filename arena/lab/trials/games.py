"""The games of a trial. They stop at the bot's first fault, or when the time is up."""

import time
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from math import inf

from arena.bots.greedy import Greedy
from arena.competition.pool import Pool
from arena.game.records import Record
from arena.hosting.hosted_bot import HostedBot
from arena.hosting.in_process import InProcessBot
from arena.hosting.sandbox.setup import require_that_bots_can_start
from arena.lab.starters import Language
from arena.lab.trials.faults import TrialFault, running_fault
from arena.lab.trials.steps import NativeOpponent
from arena.reasons import Code, Reason, typed_text
from arena.referee.deals import Dealer
from arena.referee.heat import HeatReferee
from arena.referee.link import Identity, RunnableBot
from arena.referee.live_game import LiveGame
from arena.referee.live_match import LiveMatch

STARTUP_SECONDS = 10
_GAMES_AT_ONCE = 64
# After a first death the games are asked one at a time, so the second shows which is to blame.
_MAX_DEATHS = 2
# On a busy worker, the games may take this many times their seconds.
_SLOWEST_WORKER = 3

Opponent = HostedBot | NativeOpponent


@dataclass(frozen=True)
class TrialGame:
    record: Record
    """It ends at the bot's fault, if there was one."""
    seat: int
    output: dict[int, str]
    """What was printed, by move."""

    @property
    def won(self) -> bool:
        """Whether the bot came first by itself."""
        places = self.record.places or ()
        return bool(places) and places[self.seat] == 1 and places.count(1) == 1


def _for_the_referee(bot: Opponent) -> RunnableBot:
    """A native opponent moves as the stand-in does, so the bot that keeps its seat is never asked."""
    return replace(bot, keeps_process=True) if isinstance(bot, HostedBot) else InProcessBot(bot.name, Greedy)


class _StoppedError(Exception):
    pass


class _WatchedMatch(LiveMatch):
    """A match whose games can be looked into while they are played."""

    on_open: Callable[[LiveGame], None]

    def open_game(self, identities: Sequence[Identity]) -> LiveGame:
        live = super().open_game(identities)
        self.on_open(live)
        return live


class TrialTable:
    """The bot against copies of one opponent. Each keeps one process, and plays all rotations at once.

    `on_tick` is called often, and may raise to abandon the games.
    """

    def __init__(
        self,
        language: Language,
        bot: HostedBot,
        opponents: Sequence[Opponent],
        dealer: Dealer,
        on_tick: Callable[[], None],
    ) -> None:
        self.fault: TrialFault | None = None
        self.game_with_the_fault: TrialGame | None = None
        self._language, self._bot, self._dealer, self._on_tick = language, bot, dealer, on_tick
        bots = [replace(bot, overheard=True), *opponents]
        self._native = next((each for each in opponents if isinstance(each, NativeOpponent)), None)
        self._referee = HeatReferee(
            list(map(_for_the_referee, bots)),
            Pool(dealer.rules).control,
            on_tick=self._tick,
            startup_seconds=STARTUP_SECONDS,
            max_deaths=_MAX_DEATHS,
        )
        self._names = [each.name for each in bots]
        self._under_way: list[LiveGame] = []
        self._seconds, self._began, self._cpu_before = inf, time.monotonic(), time.thread_time()

    def play(self, deals: int, seconds: float, *, for_watching: bool) -> Generator[list[TrialGame], None, None]:
        """Yield the games of each deal in order. Games that are `for_watching` have each move's output."""
        # Only the SDK can tell which of several open games has printed something.
        one_by_one = for_watching and self._bot.protocol != "plain"
        self._seconds, left, size = seconds, range(deals), 1
        with self._referee, suppress(_StoppedError):
            # The first deal shows how many more there is time for. Games that are cut off would count for nothing.
            while wave := left[:size]:
                before, left = self._seconds_used(), left[size:]
                yield from self._play_together(wave, one_by_one)
                used = self._seconds_used()
                fitting = int(len(wave) * (seconds - used) / (used - before) / 2)
                size = 1 if one_by_one else min(max(fitting, 1), _GAMES_AT_ONCE // len(self._names))

    def _play_together(self, deals: range, one_by_one: bool) -> list[list[TrialGame]]:
        self._under_way = []
        matches = [_WatchedMatch(self._dealer, deals, self._names, rotations=[n]) for n in range(len(self._names))]
        for match in matches:
            match.on_open = self._prepare
        for together in [[match] for match in matches] if one_by_one else [matches]:
            self._referee.play_matches(together)
            self._stop_at_a_fault()
        played = sorted(self._under_way, key=lambda live: live.rotation)
        return [[self._as_played(live) for live in played if live.deal == deal] for deal in deals]

    def _prepare(self, live: LiveGame) -> None:
        live.output = {}
        self._under_way.append(live)
        if self._native:
            live.stand_in = self._native.moves_in_one_game(live.seeds)
            live.stand_ins.update(seat for seat, position in enumerate(live.seating) if position)

    def _seconds_used(self) -> float:
        """Waiting for a core hardly counts, or a busy arena would cut the games short."""
        charged = sum(player.pace.seconds for player in self._referee.players.values())
        return max(charged + time.thread_time() - self._cpu_before, (time.monotonic() - self._began) / _SLOWEST_WORKER)

    def _tick(self, _: int) -> None:
        self._on_tick()
        self._stop_at_a_fault()
        if self._seconds_used() > self._seconds:
            raise _StoppedError

    def _stop_at_a_fault(self) -> None:
        if startup := self._referee.players[self._bot.name].startup_failure:
            how, output = startup
            self.fault = running_fault(self._language, Reason(Code.BOT_ENDED, how=how), output)
            if self.fault.line is None:
                require_that_bots_can_start(self._bot.location.sandbox)
            raise _StoppedError
        # A game that it forfeited for dying in others would not show the cause.
        for live in sorted(self._under_way, key=lambda live: bool(live.expelled)):
            if fault := live.faults.get(live.seating.index(0)):
                why = fault.why if isinstance(fault.why, Reason) else typed_text(fault.why)
                self.fault = running_fault(self._language, why, fault.output, fault.move)
                game = self._as_played(live)
                record = replace(game.record, moves=game.record.moves[: fault.move], scores=None, places=None)
                faults = tuple(other for other in record.faults if other.move < fault.move)
                self.game_with_the_fault = replace(game, record=replace(record, faults=faults))
                raise _StoppedError

    def _as_played(self, live: LiveGame) -> TrialGame:
        seat, record = live.seating.index(0), replace(live.record(self._names), hashes=None, params=None)
        return TrialGame(record, seat, live.output or {})
