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

_stopping: Event


class _StoppedError(Exception):
    pass


def play_in_parallel(
    dealer: Dealer, bots: Sequence[HostedBot], control: TimeControl | None, deals: int, cores: int
) -> Generator[list[Record], None, None]:
    """Yield the records of each deal in order. Closing the generator abandons the matches and stops their bots."""
    first = range(min(deals, _FIRST_DEALS))
    with Referee(dealer, bots, control) as referee:
        records = list(referee.play(first))
    starts = len(bots) * sum(player.pace.start_seconds for player in referee.players.values())
    moves = sum(len(record.moves) for deal in records for record in deal)
    play = moves * REFEREE_MOVE_SECONDS + sum(seconds for _, seconds in referee.timings())
    size = min(max(_PLAY_OVER_STARTS * starts / play * len(first), _FIRST_DEALS), _MAX_DEALS)
    yield from records
    matches = _split_into_matches(range(len(first), deals), size)
    if len(matches) > 1 and cores > 1:
        yield from _play_on_cores(dealer, bots, control, iter(matches), cores)
        return
    for match in matches:
        with Referee(dealer, bots, control) as referee:
            yield from referee.play(match)


def _play_on_cores(
    dealer: Dealer, bots: Sequence[HostedBot], control: TimeControl | None, matches: Iterator[range], cores: int
) -> Generator[list[Record], None, None]:
    context = multiprocessing.get_context("spawn")
    stopping = context.Event()
    with ProcessPoolExecutor(cores, mp_context=context, initializer=_init_worker, initargs=(stopping,)) as pool:
        under_way: deque[Future[list[list[Record]]]] = deque()
        try:
            while True:
                for match in islice(matches, cores - len(under_way)):
                    under_way.append(pool.submit(_play, dealer, bots, control, match))
                if not under_way:
                    return
                yield from under_way.popleft().result()
        except BrokenProcessPool:
            raise ArenaFailedError("a referee's process was killed") from None
        finally:
            stopping.set()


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
