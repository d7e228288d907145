"""Collecting what a bot prints."""

import os
import selectors
import sys
import threading

from arena.text import printable

_TAIL_BYTES = 8192
_READ_BYTES = 1 << 16


class OutputTail:
    """A pipe that is always drained, so that its writer never blocks. Only the end of the output is kept.

    Whoever hands `writing_end` to a process closes it afterwards. With `echo`, output is also shown.
    """

    def __init__(self, limit: int = _TAIL_BYTES, echo: bool = False) -> None:
        self._pipe, self.writing_end = os.pipe()
        os.set_blocking(self._pipe, False)
        self._limit, self._echo = limit, echo
        self._open = True
        self._tail = self._untaken = b""
        self._lock = threading.RLock()
        threading.Thread(target=self._drain, name="bot-output", daemon=True).start()

    def add(self, data: bytes) -> None:
        """Append bytes to the output, as if they had come through the pipe."""
        with self._lock:
            self._tail = (self._tail + data)[-self._limit :]
            self._untaken += data[: self._limit - len(self._untaken)]
        if self._echo:
            sys.stderr.buffer.write(data)
            sys.stderr.flush()

    def text(self) -> str:
        """Return the end of the output so far, without control characters."""
        self._read()  # What the bot printed just before its last answer may still be in the pipe.
        return printable(self._tail.decode(errors="replace"))

    def take(self) -> str:
        """Return the beginning of the output since the last call."""
        with self._lock:
            self._read()
            taken, self._untaken = self._untaken, b""
        return taken.decode(errors="replace")

    def _drain(self) -> None:
        with selectors.DefaultSelector() as selector:
            selector.register(self._pipe, selectors.EVENT_READ)
            while self._open:
                selector.select()
                self._read()
        os.close(self._pipe)

    def _read(self) -> None:
        with self._lock:
            if self._open:
                try:
                    data = os.read(self._pipe, _READ_BYTES)
                except BlockingIOError:
                    return
                self.add(data)
                self._open = bool(data)
