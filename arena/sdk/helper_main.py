"""The module `__main__` of a bot's helper processes, if `multiprocessing` starts them by "spawn" or "forkserver"."""

import os
from functools import partial

from arena.sdk.loader import FILE_VARIABLE, look_in_bot, make_importable

__getattr__ = partial(look_in_bot, make_importable(os.environ[FILE_VARIABLE]))
