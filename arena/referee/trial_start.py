"""Starting a bot once, to see whether it can start at all."""

import time
from queue import Empty

from arena.referee.heat import TICK_SECONDS
from arena.referee.link import STARTUP_SECONDS, ArenaFailedError, Closed, RunnableBot
from arena.referee.process import BotProcess, Inbox
from arena.v1.bot_pb2 import Hello


def startup_failure(bot: RunnableBot, startup_seconds: float = STARTUP_SECONDS) -> str | None:
    """Start the bot and stop it. Return why it did not say hello, or None if it did."""
    hello = hello_of(bot, startup_seconds)
    return hello if isinstance(hello, str) else None


def hello_of(bot: RunnableBot, startup_seconds: float = STARTUP_SECONDS) -> Hello | str:
    """Start the bot and stop it. Return its hello, or why it did not say one.

    It has the same clock for its start-up as in a match, so it is not charged for waiting for a core.
    """
    inbox = Inbox()
    process = BotProcess(bot, None, startup_seconds, inbox)
    try:
        while True:
            began = time.monotonic()
            try:
                _, message = inbox.get(timeout=TICK_SECONDS)
            except Empty:
                if how := process.out_of_time(waited=min(time.monotonic() - began, TICK_SECONDS)):
                    return f"it {process.with_advice('timeout', how)}\n{process.link.output()}".rstrip()
                continue
            if not isinstance(message, Closed):
                return message.hello if message.HasField("hello") else "its first message was not a hello"
            if message.cause == "ours":
                raise ArenaFailedError(message.reason)
            return f"it {process.with_advice('crash', message.reason)}\n{process.link.output()}".rstrip()
    finally:
        process.link.close()
