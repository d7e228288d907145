"""Running a trusted bot inside the referee's own process, which saves starting one for it."""

from dataclasses import dataclass

from arena.game.records import FaultKind
from arena.reasons import Reason
from arena.referee.link import Deliver, Identity
from arena.sdk.bot import Bot
from arena.sdk.conversation import Conversation
from arena.v1.bot_pb2 import ToBot


@dataclass(frozen=True)
class InProcessBot:
    name: str
    bot_class: type[Bot]
    keeps_process = True
    identity = Identity()

    def start(self, deliver: Deliver) -> "_Link":
        return _Link(Conversation(self.bot_class), deliver)


class _Link:
    lag_allowance = None

    def __init__(self, conversation: Conversation, deliver: Deliver) -> None:
        self._conversation, self._deliver = conversation, deliver
        deliver(conversation.hello())

    def send(self, message: bytes) -> None:
        for reply in self._conversation.replies(ToBot.FromString(message)):
            self._deliver(reply)

    def cpu_seconds(self) -> float:
        return 0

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
