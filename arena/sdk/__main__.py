"""`python -m arena.sdk BOT`: run a .py file, or a module, as a bot of the arena at ARENA_ADDRESS.

The address is a gRPC target. With `--plain`, which only the arena itself gives, it is a plain socket. The
workshop adds `--overheard`.
"""

import os
import sys
from contextlib import nullcontext
from importlib.util import find_spec

from arena.startup import quick_imports

# This also keeps the bot from being charged for the time that the garbage collector would spend on the SDK's modules.
with quick_imports():
    if sys.argv[1:2] == ["--plain"]:
        del sys.argv[1]
        from arena.sdk.plain_client import play
    else:
        from arena.sdk.grpc_client import play
    from arena.sdk.conversation import Conversation
    from arena.sdk.loader import FILE_VARIABLE, BotLoadError, load_bot
    from arena.sdk.overhearing import overhearing

if __name__ == "__main__":
    if overheard := sys.argv[-1] == "--overheard":
        del sys.argv[-1]
    if len(sys.argv) != 2 or "ARENA_ADDRESS" not in os.environ:
        sys.exit("usage: ARENA_ADDRESS=TARGET python -m arena.sdk BOT.py")
    source = sys.argv.pop()
    if source.lower().endswith(".py"):
        # multiprocessing starts a helper process by running the module that this spec names.
        os.environ[FILE_VARIABLE], __spec__ = os.path.abspath(source), find_spec("arena.sdk.helper_main")
    try:
        with overhearing(source) if overheard else nullcontext() as listener:
            play(Conversation(load_bot(source), listener), os.environ["ARENA_ADDRESS"])
    except BotLoadError as error:
        sys.exit(str(error))
