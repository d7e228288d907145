"""A remote bot as the referee sees it: a stream through the gateway."""

import threading
from dataclasses import dataclass
from queue import SimpleQueue

import grpc

from arena.reasons import Code, Reason
from arena.referee.link import Closed, Deliver
from arena.remote.endpoint import Endpoint, bearer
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
    gateway: Endpoint
    secret: str
    """The token with which workers prove themselves to the gateway."""
    grace_seconds: float
    """How long the gateway waits for the bot to connect before it reports the bot as absent."""
    keeps_process = True

    def start(self, deliver: Deliver) -> "RelayLink":
        return RelayLink(self, deliver)


class RelayLink:
    """The referee's `Link` to a remote bot, whose CPU time, sleep and output cannot be seen from here."""

    lag_allowance = LAG_SECONDS

    def __init__(self, bot: RemoteBot, deliver: Deliver) -> None:
        self._bot, self._deliver = bot, deliver
        self._outgoing: SimpleQueue[FromWorker | None] = SimpleQueue()
        self._outgoing.put(FromWorker(bot_id=bot.bot_id, grace_seconds=bot.grace_seconds))
        self._channel = bot.gateway.channel()
        self._attached = False
        self._reader = threading.Thread(target=self._read, name="relay-reader", daemon=True)
        self._reader.start()

    def send(self, message: ToBot) -> None:
        self._outgoing.put(FromWorker(to_bot=message))

    def cpu_seconds(self) -> float:
        return 0

    def asleep(self) -> bool:
        return False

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
                self._attached = True
                if message.absent:
                    self._deliver(Closed(f"was not connected for {self._bot.grace_seconds:g} seconds", "absent"))
                elif message.disconnected:
                    self._deliver(Closed("lost its connection", "disconnected"))
                else:
                    self._deliver(message.from_bot)
        except grpc.RpcError as error:
            failure = Reason(Code.GATEWAY_FAILED, address=self._bot.gateway.address, detail=str(error.details()))
            self._deliver(Closed(failure, "ours"))
        except ValueError:  # The channel was closed before the call began.
            pass
