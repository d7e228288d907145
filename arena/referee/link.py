"""What the referee needs from whoever runs the bots."""

from collections.abc import Callable
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from typing import Literal, Protocol

from google.protobuf.message import DecodeError

from arena.errors import ArenaError
from arena.reasons import Reason
from arena.v1.bot_pb2 import FromBot, ToBot

SERVICE = "arena.v1.Arena"
STARTUP_SECONDS = 30.0
MAX_MESSAGE_BYTES = 1 << 20
TOO_LONG = f"broke the protocol: it sent a message of over {MAX_MESSAGE_BYTES >> 20} MiB"


class ArenaFailedError(ArenaError):
    """The match cannot go on, and no bot is to blame."""


@dataclass(frozen=True)
class Closed:
    """The bot has gone. `reason` completes the sentence "The bot ...", unless the cause is ours."""

    reason: str | Reason
    cause: Literal["crash", "disconnected", "absent", "ours"] = "crash"


Deliver = Callable[[FromBot | Closed], None]
OnStreamEnd = Callable[[str | None], None]
"""Is called when a bot's stream ends, with how the bot broke the protocol, or with None for a plain end of stream."""


class Link(Protocol):
    """One running bot."""

    @property
    def lag_allowance(self) -> float | None:
        """For a remote bot, which is charged wall time: the seconds that each round trip has for free."""

    def send(self, message: ToBot) -> None:
        """Never blocks, even if the bot reads nothing."""

    def cpu_seconds(self) -> float:
        """All that the bot has used so far."""

    def asleep(self) -> bool:
        """Whether the bot is neither running nor waiting for a core."""

    def output(self) -> str:
        """The last of what the bot printed."""

    def hang_up(self) -> None:
        """End the stream, and give the bot a moment to read the last results and exit."""

    def close(self) -> None:
        """Stop the bot and all that it started."""


class RunnableBot(Protocol):
    """A bot that can be started, any number of times."""

    @property
    def name(self) -> str: ...

    @property
    def keeps_process(self) -> bool:
        """Whether one process plays every rotation: it is trusted, or it never gets a deal twice."""

    def start(self, deliver: Deliver) -> Link:
        """Return at once, and pass all that the bot says to `deliver`, from any thread."""


def read_from_bot(data: bytes) -> FromBot:
    """Whatever a bot sends becomes a plain message, so that no later step can fail on it."""
    if len(data) > MAX_MESSAGE_BYTES:
        return FromBot(crashed=TOO_LONG)
    try:
        message = FromBot.FromString(data)
    except DecodeError:
        return FromBot(crashed="broke the protocol: it sent something that is not a FromBot message")
    message.DiscardUnknownFields()
    return message


def startup_failure(entrant: RunnableBot, allowance: float = STARTUP_SECONDS) -> str | None:
    """Start the bot once and stop it. Returns why it did not say hello, or None if it did."""
    inbox: SimpleQueue[FromBot | Closed] = SimpleQueue()
    link = entrant.start(inbox.put)
    try:
        message = inbox.get(timeout=allowance)
        if isinstance(message, Closed):
            if message.cause == "ours":
                raise ArenaFailedError(message.reason)
            return f"it {message.reason}\n{link.output()}".rstrip()
        return None if message.HasField("hello") else "its first message was not a hello"
    except Empty:
        return f"it did not connect within {allowance:g} seconds\n{link.output()}".rstrip()
    finally:
        link.close()
