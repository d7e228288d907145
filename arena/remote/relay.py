"""A remote bot as the referee sees it: a stream through the gateway."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from queue import SimpleQueue

import grpc

from arena.errors import ArenaError
from arena.game.records import FaultKind
from arena.reasons import Code, Reason, reason_of
from arena.referee.link import Closed, Deliver, Identity
from arena.remote.endpoint import HEARTBEAT_SECONDS, Endpoint, bearer
from arena.v1.bot_pb2 import ToBot
from arena.v1.relay_pb2 import FromWorker
from arena.v1.relay_pb2_grpc import RelayStub

LAG_SECONDS = 0.25
_CLOSE_SECONDS = 5


@dataclass(frozen=True)
class RemoteBot:
    """The referee's `RunnableBot` for a bot that runs on its author's machine and connects to the gateway."""

    name: str
    bot_id: int
    locate: Callable[[], Endpoint]
    """Returns the gateway that holds the bot now, or any gateway if it is offline. Raises ArenaError."""
    secret: str
    """The token with which workers prove themselves to the gateway."""
    grace_seconds: float
    """How long the gateway waits for the bot to connect before it reports the bot as absent."""
    keeps_process = True
    identity = Identity()

    def start(self, deliver: Deliver) -> "RelayLink":
        return RelayLink(self, deliver)


class RelayLink:
    """The referee's `Link` to a remote bot, whose CPU time, sleep and output cannot be seen from here."""

    lag_allowance = LAG_SECONDS

    def __init__(self, bot: RemoteBot, deliver: Deliver) -> None:
        self._bot, self._deliver = bot, deliver
        self._outgoing: SimpleQueue[FromWorker | None] = SimpleQueue()
        self._outgoing.put(FromWorker(bot_id=bot.bot_id, grace_seconds=bot.grace_seconds))
        self._gateway = bot.locate()
        self._channel = self._gateway.channel()
        self._attached = self._sends_heartbeats = False
        self._last_traffic, self._stall_seconds_left = time.monotonic(), bot.grace_seconds
        self._reader = threading.Thread(target=self._read, name="relay-reader", daemon=True)
        self._reader.start()

    def send(self, message: bytes) -> None:
        self._last_traffic = time.monotonic()
        self._outgoing.put(FromWorker(to_bot=ToBot.FromString(message)))

    def cpu_seconds(self) -> float:
        return 0

    def memory_mib(self) -> float:
        return 0

    def asleep(self) -> bool:
        return False

    def stalled_seconds(self, waited: float) -> float:
        """A client that sends heartbeats while its bot thinks has stalled if they stop. That is free within limits."""
        overdue = time.monotonic() - self._last_traffic - HEARTBEAT_SECONDS - LAG_SECONDS
        stalled = min(waited, max(overdue, 0), self._stall_seconds_left) if self._sends_heartbeats else 0
        self._stall_seconds_left -= stalled
        return stalled

    def advice(self, kind: FaultKind, reason: Reason) -> None:
        return None

    def output(self) -> str:
        return ""

    def hang_up(self) -> None:
        self._outgoing.put(None)
        # The gateway ends the call once it has passed on the last results and freed the bot.
        self._reader.join(_CLOSE_SECONDS if self._attached else 0)

    def close(self) -> None:
        self.hang_up()
        self._channel.close()

    def _read(self) -> None:
        requests = iter(self._outgoing.get, None)
        try:
            for message in RelayStub(self._channel).Attach(requests, metadata=bearer(self._bot.secret)):
                self._attached, self._last_traffic = True, time.monotonic()
                if message.disconnected or (message.absent and self._bot.locate() != self._gateway):
                    self._deliver(Closed(Reason(Code.LOST_CONNECTION), "disconnected"))
                elif message.absent:
                    self._deliver(Closed(Reason(Code.NOT_CONNECTED, seconds=self._bot.grace_seconds), "absent"))
                elif message.from_bot.ByteSize():
                    self._deliver(message.from_bot)
                else:
                    self._sends_heartbeats = True
        except ArenaError as error:
            self._deliver(Closed(reason_of(error), "ours"))
        except grpc.RpcError as error:
            failure = Reason(Code.GATEWAY_FAILED, address=self._gateway.address, detail=str(error.details()))
            self._deliver(Closed(failure, "ours"))
        except ValueError:  # The channel was closed before the call began.
            pass
