"""`python -m arena.sdk BOT`: run a .py file, or a module, as a bot of the arena at ARENA_ADDRESS."""

import gc
import os
import sys

from arena.sdk.client import play
from arena.sdk.loader import BotLoadError, load_bot

if __name__ == "__main__":
    if len(sys.argv) != 2 or "ARENA_ADDRESS" not in os.environ:
        sys.exit("usage: ARENA_ADDRESS=TARGET python -m arena.sdk BOT.py")
    # The SDK's modules are never freed, and the bot would be charged for the time that the garbage collector spent on
    # scanning them.
    gc.freeze()
    try:
        bot_class = load_bot(sys.argv.pop())
    except BotLoadError as error:
        sys.exit(str(error))
    play(bot_class, os.environ["ARENA_ADDRESS"])
