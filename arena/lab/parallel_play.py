"""One table's deals played on several cores, and handed back in order."""

import multiprocessing
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing, contextmanager
from functools import partial
from math import ceil
from multiprocessing.synchronize import Event

from arena.game.records import Record
from arena.hosting.hosted_bot import HostedBot
from arena.referee.clock import TimeControl
from arena.referee.deals import Dealer
from arena.referee.link import ArenaFailedError
from arena.referee.match import Referee
from arena.referee.pace import REFEREE_MOVE_SECONDS

# The first match is small, so that a clear comparison ends soon. Later ones are so large that starting the bots, and a
# process to referee them, costs little.
_FIRST_DEALS = 50
_MAX_DEALS = 1000
_PLAY_OVER_STARTS = 12
# If the first match takes this long, the bots are slow, and the other cores do not wait for it.
_SLOW_SECONDS = 4

_stopping: Event


class _StoppedError(Exception):
    pass


def play_in_parallel(
    dealer: Dealer, bots: Sequence[HostedBot], control: TimeControl | None, deals: int, cores: int
) -> Generator[list[Record], None, None]:
    """Yield the records of each deal in order. Closing the generator abandons the matches and stops their bots."""
    with closing(_OtherCores(dealer, bots, control, cores)) as others:
        first, rest, began = range(deals)[:_FIRST_DEALS], range(deals)[_FIRST_DEALS:], time.monotonic()

        def use_other_cores_if_slow(_: int) -> None:
            nonlocal rest
            while rest and len(others.under_way) < cores - 1 and time.monotonic() > began + _SLOW_SECONDS:
                others.begin(rest[:_FIRST_DEALS])
                rest = rest[_FIRST_DEALS:]

        with Referee(dealer, bots, control, on_tick=use_other_cores_if_slow) as referee:
            records = list(referee.play(first))
        yield from records
        matches = deque(_split_into_matches(rest, _worthwhile_deals(referee, records)))
        if others.under_way or (len(matches) > 1 and cores > 1):
            while matches or others.under_way:
                while matches and len(others.under_way) < cores:
                    others.begin(matches.popleft())
                yield from others.next_result()
        for match in matches:
            with Referee(dealer, bots, control) as referee:
                yield from referee.play(match)


class _OtherCores:
    """Processes that each referee one match at a time. None is started until there is a match for it."""

    def __init__(self, dealer: Dealer, bots: Sequence[HostedBot], control: TimeControl | None, cores: int) -> None:
        self._play, self._cores = partial(_play, dealer, bots, control), cores
        self._pool: ProcessPoolExecutor | None = None
        self.under_way: deque[Future[list[list[Record]]]] = deque()

    def begin(self, deals: range) -> None:
        if self._pool is None:
            context = multiprocessing.get_context("spawn")
            self._stopping = context.Event()
            self._pool = ProcessPoolExecutor(self._cores, context, _init_worker, (self._stopping,))
        with _killed_referee_as_failure():
            self.under_way.append(self._pool.submit(self._play, deals))

    def next_result(self) -> list[list[Record]]:
        with _killed_referee_as_failure():
            return self.under_way.popleft().result()

    def close(self) -> None:
        if self._pool:
            self._stopping.set()
            self._pool.shutdown()


@contextmanager
def _killed_referee_as_failure() -> Iterator[None]:
    try:
        yield
    except BrokenProcessPool:
        raise ArenaFailedError("a referee's process was killed") from None


def _worthwhile_deals(referee: Referee, played: Sequence[Sequence[Record]]) -> float:
    """Return how many deals a match needs for its starts to cost little, going by the deals that were played."""
    starts = len(referee.players) * sum(player.pace.start_seconds for player in referee.players.values())
    moves = sum(len(record.moves) for deal in played for record in deal)
    play = moves * REFEREE_MOVE_SECONDS + sum(seconds for _, seconds in referee.timings())
    return min(max(_PLAY_OVER_STARTS * starts / play * len(played), _FIRST_DEALS), _MAX_DEALS)


def _split_into_matches(deals: range, size: float) -> list[range]:
    """Divide the deals evenly into matches of about this size."""
    each = ceil(len(deals) / max(round(len(deals) / size), 1))
    return [deals[first : first + each] for first in range(0, len(deals), max(each, 1))]


def _init_worker(stopping: Event) -> None:
    global _stopping
    _stopping = stopping
    # The parent handles Ctrl-C, and then stops its workers. If it dies without doing so, they exit by themselves.
    signal.signal(signal.SIGINT, lambda *_: None)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)


def _play(dealer: Dealer, bots: Sequence[HostedBot], control: TimeControl | None, deals: range) -> list[list[Record]]:
    def raise_if_stopping(_: int) -> None:
        if _stopping.is_set():
            raise _StoppedError

    raise_if_stopping(0)
    with Referee(dealer, bots, control, on_tick=raise_if_stopping) as referee:
        return list(referee.play(deals))
