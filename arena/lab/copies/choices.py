"""Asking a bot for its move in each of the positions, within a bounded time."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing, suppress

from arena.competition.pool import Pool
from arena.game.cards import NotationError
from arena.game.engine import IllegalMoveError
from arena.game.moves import ACTION_OF_TEXT
from arena.game.records import Record
from arena.lab.copies.positions import Positions
from arena.lab.interview import BotEndedError, Interview
from arena.referee.link import RunnableBot

NO_CHOICE = -1
SECONDS = 60
_MAX_PROCESSES = 10
_GAMES_AT_ONCE = 20


class _OverdueError(Exception):
    pass


def choices_of(bot: RunnableBot, positions: Positions, on_tick: Callable[[], None] = lambda: None) -> list[int]:
    """Return the action that the bot makes in each position, or NO_CHOICE where it faulted or the time had run out.

    It meets each position as it would after a restart, in a new game with the whole history. So it never sees a move
    of its own overruled. All bots get the usual clock and the same seeds, so a copy's random choices are the same too.
    """
    choices, deadline = [NO_CHOICE] * len(positions.games), time.monotonic() + SECONDS
    unasked, control = deque(enumerate(positions.games)), Pool(positions.games[0].rules).control

    def stop_if_overdue() -> None:
        on_tick()
        if time.monotonic() > deadline:
            raise _OverdueError

    with suppress(_OverdueError):
        for _ in range(_MAX_PROCESSES):
            with closing(Interview(bot, control, stop_if_overdue)) as interview, suppress(BotEndedError):
                for index, action in _legal_answers(interview, unasked):
                    choices[index] = action
            if not unasked:
                break
    return choices


def _legal_answers(interview: Interview, unasked: deque[tuple[int, Record]]) -> Iterator[tuple[int, int]]:
    """Take positions off the queue, and yield each one's index with the bot's action."""
    room = min(interview.await_hello(), _GAMES_AT_ONCE)
    while unasked:
        taken = [unasked.popleft() for _ in range(min(room, len(unasked)))]
        indexes = {interview.open_game(record): index for index, record in taken}
        for live in indexes:
            while live.script:
                live.follow_script()
        for live, answer in interview.ask(list(indexes)):
            with suppress(NotationError, IllegalMoveError):
                live.game.apply(answer.move)
                yield indexes[live], ACTION_OF_TEXT[live.game.moves[-1]]
            interview.process.tell_result(live)
