"""One table's deals played on several cores, and handed back in order."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from itertools import islice
from multiprocessing.synchronize import Event

from arena.game.records import Record
from arena.hosting.hosted_bot import HostedBot
from arena.referee.clock import TimeControl
from arena.referee.deals import Dealer
from arena.referee.link import ArenaFailedError
from arena.referee.match import Referee

# Small at first, so that a clear case ends soon; then large, so that starting the bots costs little.
_FIRST_DEALS = 50
_MOST_DEALS = 400

_stopping: Event


class _StoppedError(Exception):
    pass


def play_in_parallel(
    dealer: Dealer, bots: Sequence[HostedBot], control: TimeControl | None, deals: int, cores: int
) -> Generator[list[Record], None, None]:
    """Each deal's games. Closing the generator abandons the matches under way and stops their bots."""
    context = multiprocessing.get_context("spawn")
    stopping, matches = context.Event(), _matches(deals)
    with ProcessPoolExecutor(cores, context, _prepare, (stopping,)) as pool:
        under_way: deque[Future[list[list[Record]]]] = deque()
        try:
            while True:
                for match in islice(matches, cores + 1 - len(under_way)):
                    under_way.append(pool.submit(_play, dealer, bots, control, match))
                if not under_way:
                    return
                yield from under_way.popleft().result()
        except BrokenProcessPool:
            raise ArenaFailedError("a referee's process was killed") from None
        finally:
            stopping.set()


def _matches(deals: int) -> Iterator[range]:
    first = 0
    while first < deals:
        size = min(max(first // 2, _FIRST_DEALS), _MOST_DEALS, deals - first)
        yield range(first, first + size)
        first += size


def _prepare(stopping: Event) -> None:
    global _stopping
    _stopping = stopping
    # Ctrl-C is for the parent, which then stops us. If it dies without doing so, we must not stay.
    signal.signal(signal.SIGINT, lambda *_: None)
    threading.Thread(target=_follow_parent, daemon=True).start()


def _follow_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)


def _play(dealer: Dealer, bots: Sequence[HostedBot], control: TimeControl | None, deals: range) -> list[list[Record]]:
    def check(_: int) -> None:
        if _stopping.is_set():
            raise _StoppedError

    check(0)
    with Referee(dealer, bots, control, on_tick=check) as referee:
        return list(referee.play(deals))
