"""Keeping the garbage collector from slowing the start of a command, a service or a bot.

Importing SQLAlchemy, Celery or Flask makes several hundred thousand objects that live as long as the process. Searching
them for garbage, while they are made and again at the exit, costs over a third of a short process's time.
"""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager

_OBJECTS_BETWEEN_COLLECTIONS = 20_000


@contextmanager
def quick_imports() -> Iterator[None]:
    """Collect no garbage inside the block, and leave what was made in it out of all later collections."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def collect_garbage_rarely() -> None:
    """Get most of that gain in a command, whose imports are spread over its code and cannot be put in one block."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
