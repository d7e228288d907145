"""Running a trusted bot inside the referee's own process, which saves starting one for it."""

import time
from dataclasses import dataclass

from arena.game.records import FaultKind
from arena.reasons import Reason
from arena.referee.link import Deliver, Identity
from arena.sdk.bot import Bot
from arena.sdk.conversation import Conversation
from arena.sdk.loader import load_bot
from arena.v1.bot_pb2 import ToBot


@dataclass(frozen=True)
class InProcessBot:
    name: str
    bot_class: type[Bot]
    keeps_process = True
    identity = Identity()

    @classmethod
    def house(cls, name: str, house_name: str) -> "InProcessBot":
        return cls(name, load_bot(f"arena.bots.{house_name}"))

    def start(self, deliver: Deliver) -> "_Link":
        return _Link(Conversation(self.bot_class), deliver)


class _Link:
    lag_allowance = None

    def __init__(self, conversation: Conversation, deliver: Deliver) -> None:
        self._conversation, self._deliver = conversation, deliver
        self._cpu_seconds = 0.0
        deliver(conversation.hello())

    def send(self, message: bytes) -> None:
        began = time.thread_time()
        for reply in self._conversation.replies(ToBot.FromString(message)):
            self._deliver(reply)
        self._cpu_seconds += time.thread_time() - began

    def cpu_seconds(self) -> float:
        return self._cpu_seconds

    def memory_mib(self) -> float:
        return 0

    def asleep(self) -> bool:
        return False

    def stalled_seconds(self, waited: float) -> float:
        return 0

    def advice(self, kind: FaultKind, reason: Reason) -> None:
        return None

    def output(self) -> str:
        return ""

    def close(self) -> None:
        """Do nothing, since there is no process to stop."""

    hang_up = close
