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

# Matches are small at first, so that a clear comparison ends soon. Later they grow, so that starting the bots costs
# little.
_FIRST_DEALS = 50
_MAX_DEALS = 400

_stopping: Event


class _StoppedError(Exception):
    pass


def play_in_parallel(
    dealer: Dealer, bots: Sequence[HostedBot], control: TimeControl | None, deals: int, cores: int
) -> Generator[list[Record], None, None]:
    """Yield the records of each deal in order. Closing the generator abandons the matches and stops their bots."""
    context = multiprocessing.get_context("spawn")
    stopping, matches = context.Event(), _split_into_matches(deals)
    with ProcessPoolExecutor(cores, mp_context=context, initializer=_init_worker, initargs=(stopping,)) as pool:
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


def _split_into_matches(deals: int) -> Iterator[range]:
    first = 0
    while first < deals:
        size = min(max(first // 2, _FIRST_DEALS), _MAX_DEALS, deals - first)
        yield range(first, first + size)
        first += size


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
