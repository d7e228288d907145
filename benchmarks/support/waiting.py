"""Waiting for a condition."""

import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


def wait_for(condition: Callable[[], T | None], what: str, seconds: float = 90) -> T:
    """Return the condition's first true value. The limit only keeps something broken from hanging."""
    deadline = time.monotonic() + seconds
    while True:
        began = time.thread_time()
        if value := condition():
            return value
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        # A costly condition is asked less often, so that it does not take the cores from what it waits for.
        time.sleep(min(0.05 + 10 * (time.thread_time() - began), 0.5))
