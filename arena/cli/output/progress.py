"""Showing progress."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Protocol

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn
from rich.text import Text

_LOG_SECONDS = 5


class OnProgress(Protocol):
    def __call__(self, played: int, scheduled: int = ..., /) -> None:
        """Show how many games are played, and how many are scheduled if that has changed."""


@contextmanager
def progress_bar(title: str, games: int) -> Iterator[OnProgress]:
    """Yield a function to call as games are played. Without a terminal, it writes a line now and then."""
    console = Console(stderr=True)
    if not console.is_terminal:
        log = _now_and_then()
        yield lambda played, scheduled=games: log(f"{title}: {played:,} of {scheduled:,} games")
        return
    label = TextColumn("{task.description}", markup=False)
    columns = label, BarColumn(), MofNCompleteColumn(), TextColumn("games"), TimeRemainingColumn()
    with Progress(*columns, console=console, transient=True, refresh_per_second=5) as progress:
        task = progress.add_task(title, total=games)
        yield lambda played, scheduled=games: progress.update(task, completed=played, total=scheduled)


@contextmanager
def live_line(first: str) -> Iterator[Callable[[str], None]]:
    """Show one line for work of unknown length, and yield a function that replaces it."""
    console = Console(stderr=True)
    if not console.is_terminal:
        yield _now_and_then()
        return
    with console.status(Text(first), refresh_per_second=5) as status:
        yield lambda line: status.update(Text(line))


def _now_and_then() -> Callable[[str], None]:
    due = 0.0

    def log(line: str) -> None:
        nonlocal due
        if time.monotonic() >= due:
            print(line, file=sys.stderr, flush=True)
            due = time.monotonic() + _LOG_SECONDS

    return log
