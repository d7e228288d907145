"""What the referee needs from whoever runs the bots."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, Protocol

from google.protobuf.message import DecodeError

from arena.errors import ArenaError
from arena.game.param_values import ParamValues
from arena.game.records import FaultKind
from arena.reasons import Code, Reason
from arena.reasons.untrusted import untrusted_reason
from arena.v1.bot_pb2 import FromBot

SERVICE = "arena.v1.Arena"
STARTUP_SECONDS = 30.0
MAX_MESSAGE_BYTES = 1 << 20
TOO_LONG = Reason(Code.MESSAGE_TOO_LONG, limit=MAX_MESSAGE_BYTES >> 20)
_MAX_CRASH_CHARACTERS = 1000


class ArenaFailedError(ArenaError):
    """The match cannot go on, and no bot is to blame."""


@dataclass(frozen=True)
class Closed:
    """The news that a bot has gone. `reason` completes the sentence "The bot ...", unless `cause` is "ours".

    The cause "ours" means that the arena failed. "disconnected" and "absent" are for a remote bot that lost its
    connection, or that did not connect in time.
    """

    reason: Reason
    cause: Literal["crash", "disconnected", "absent", "ours"] = "crash"


Deliver = Callable[[FromBot | Closed], None]
"""Hands the referee a message from a bot, or the news that the bot has gone."""
OnStreamEnd = Callable[[Reason | None], None]
"""A callback for the end of a bot's stream. It gets how the bot broke the protocol, or None for a plain end."""


class Link(Protocol):
    """The referee's connection to one running bot."""

    @property
    def lag_allowance(self) -> float | None:
        """The free seconds in each round trip of a remote bot, which is charged wall time. None for a local bot."""

    def send(self, message: bytes) -> None:
        """Send a serialised ToBot. This never blocks, even if the bot reads nothing."""

    def cpu_seconds(self) -> float:
        """Return all the CPU time that the bot has used so far."""

    def memory_mib(self) -> float:
        """Return how much of this machine's memory the bot holds now."""

    def asleep(self) -> bool:
        """Return whether the bot is neither running nor waiting for a core."""

    def stalled_seconds(self, waited: float) -> float:
        """Return how much of the last `waited` seconds is put down to a stalled network, and so is not charged."""

    def advice(self, kind: FaultKind, reason: Reason) -> Reason | None:
        """Return what the bot's author can do about a fault of this process, or None if nothing is known."""

    def output(self) -> str:
        """Return the end of what the bot has printed."""

    def hang_up(self) -> None:
        """End the stream, and give the bot a moment to read the last results and exit."""

    def close(self) -> None:
        """Stop the bot and all that it started."""


@dataclass(frozen=True)
class Identity:
    """What tells one version of a bot from another in a game's record."""

    code_hash: str = ""
    params: ParamValues = field(default_factory=dict)
    """The values that it is sent at each game's start."""


class RunnableBot(Protocol):
    """A bot that can be started, any number of times."""

    @property
    def name(self) -> str: ...

    @property
    def keeps_process(self) -> bool:
        """Whether one process may play every rotation, because the bot is trusted or never gets a deal twice."""

    @property
    def identity(self) -> Identity: ...

    def start(self, deliver: Deliver) -> Link:
        """Start the bot and return at once. All that it says is passed to `deliver`, from any thread."""


def read_from_bot(data: bytes) -> FromBot:
    """Decode a bot's message. Data that is too long or invalid becomes a `crashed` message, so this never raises."""
    if len(data) > MAX_MESSAGE_BYTES:
        return crash_message(TOO_LONG)
    try:
        message = FromBot.FromString(data)
    except DecodeError:
        return crash_message(Reason(Code.NOT_A_MESSAGE))
    message.DiscardUnknownFields()
    return message


def crash_message(how: Reason) -> FromBot:
    """Return the message that reports a bot's death to a referee, which may be on another machine."""
    return FromBot(crashed=str(how), crash_reason=json.dumps(how.as_json(), ensure_ascii=False))


def how_it_crashed(message: FromBot) -> Reason:
    """Return what a `crashed` message reports. Any bot can send one, and need not give a code."""
    try:
        how = untrusted_reason(json.loads(message.crash_reason[:_MAX_CRASH_CHARACTERS]))
    except (RecursionError, ValueError):
        how = None
    return how or Reason(Code.CRASHED, how=message.crashed[:_MAX_CRASH_CHARACTERS])
