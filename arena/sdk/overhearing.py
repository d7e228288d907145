"""What the SDK adds in the workshop: it tells what the bot printed at each move, and interrupts an endless loop."""

import signal
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from types import FrameType
from typing import Any, TextIO

from arena.sdk.loader import authors_traceback

MOVE_SECONDS = 2
IMPORT_SECONDS = 8
OUTPUT_LIMIT = 1000
"""The characters that are kept of what a bot prints at one move."""
CUT_MARK = "…"
# A loop may catch the error, so it is raised again this often.
_AGAIN_SECONDS = 0.01


class TooSlowError(Exception):
    pass


def within_the_limit(output: str) -> str:
    return output if len(output) <= OUTPUT_LIMIT else output[: OUTPUT_LIMIT - len(CUT_MARK)] + CUT_MARK


class Listener:
    """Stands in for stdout and stderr. What it keeps also goes to the real stream, which outlasts a crash."""

    def __init__(self, stream: TextIO) -> None:
        self._stream, self._heard = stream, ""

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        if (room := OUTPUT_LIMIT + 1 - len(self._heard)) > 0:
            self._stream.write(text[:room])
            self._heard += text[:room]
        return len(text)

    def begin_a_move(self) -> None:
        signal.setitimer(signal.ITIMER_PROF, MOVE_SECONDS, _AGAIN_SECONDS)

    def take_output(self) -> str:
        """Return what was printed since the last call."""
        heard, self._heard = self._heard, ""
        return within_the_limit(heard)


@contextmanager
def overhearing(bot_file: str) -> Iterator[Listener]:
    """Listen during the block, in which the bot is imported and plays. Only CPU time counts towards the limits."""

    def interrupt(_: int, frame: FrameType | None) -> None:
        # Once the error has left the bot's code, the SDK must get to report it.
        if any(caller.f_code.co_filename == bot_file for caller, _ in traceback.walk_stack(frame)):
            raise TooSlowError

    listener = Listener(sys.stderr)
    signal.signal(signal.SIGPROF, interrupt)
    signal.setitimer(signal.ITIMER_PROF, IMPORT_SECONDS, _AGAIN_SECONDS)
    try:
        with redirect_stdout(listener), redirect_stderr(listener):
            yield listener
    except SystemExit as error:
        raise SystemExit(authors_traceback(error)) from None
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
