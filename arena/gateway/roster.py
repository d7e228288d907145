"""Which remote bots are connected to the gateway, and which worker is using each of them."""

import asyncio
import time
from collections import defaultdict

from grpc import StatusCode

from arena.remote.endpoint import HEARTBEAT_SECONDS
from arena.v1.bot_pb2 import FromBot, ToBot
from arena.v1.relay_pb2 import ToWorker


class Loan:
    """One worker's use of a bot's connection, for one match.

    Every worker numbers its games and decisions from 1, but ids must never repeat on the bot's stream. So a loan shifts
    the ids on their way to the bot, and shifts them back in its answers.
    """

    def __init__(self, connection: "Connection") -> None:
        self.news: asyncio.Queue[ToWorker | None] = asyncio.Queue()
        """The messages that wait to be sent to the worker. None ends the worker's call."""
        self.replaced = False
        """Whether another worker has taken the bot over."""
        self.open_games = 0
        self._connection = connection
        self._game_offset, self._decision_offset = connection.last_game, connection.last_decision
        self._answers_due = 0
        self.news.put_nowait(ToWorker(from_bot=connection.hello))
        if connection.heartbeats:
            self.news.put_nowait(ToWorker(from_bot=FromBot()))

    def to_bot(self, message: ToBot) -> None:
        """Pass a worker's message on to the bot."""
        connection = self._connection
        for end in message.ends:
            end.game += self._game_offset
        for start in message.starts:
            connection.last_game = start.game = start.game + self._game_offset
        for decision in message.decisions:
            decision.game += self._game_offset
            connection.last_decision = decision.id = decision.id + self._decision_offset
        self.open_games += len(message.starts) - len(message.ends)
        self._answers_due += len(message.decisions)
        connection.outgoing.put_nowait(message)

    def from_bot(self, message: FromBot) -> bool:
        """Pass a bot's message on to the worker, and return whether it holds answers, and no more than were due.

        The referee judges the answers. This check only keeps a bot from filling the queue.
        """
        for answer in message.answers:
            answer.id = max(answer.id - self._decision_offset, 0)
        self._answers_due -= len(message.answers)
        self.news.put_nowait(ToWorker(from_bot=message))
        return bool(message.answers) and self._answers_due >= 0


class Connection:
    """One remote bot's open stream."""

    def __init__(self, bot_id: int, token_id: int, hello: FromBot) -> None:
        self.bot_id, self.token_id, self.hello = bot_id, token_id, hello
        self.outgoing: asyncio.Queue[ToBot] = asyncio.Queue()
        self.ended = asyncio.Event()
        self.ending = StatusCode.ABORTED, ""
        """The gRPC status and the message that the stream ends with, once `ended` is set."""
        self.loan: Loan | None = None
        self.last_game = self.last_decision = self.heartbeats = 0
        self.reported = False
        """Whether the database has been told of it."""
        self._opened = time.monotonic()

    def heartbeat(self) -> bool:
        """Pass a heartbeat on to the worker, and return whether the client has kept to twice the invited rate."""
        self.heartbeats += 1
        if self.loan and (self.heartbeats == 1 or self.loan.news.empty()):
            self.loan.news.put_nowait(ToWorker(from_bot=FromBot()))
        return self.heartbeats <= 2 * (time.monotonic() - self._opened + 1) / HEARTBEAT_SECONDS


class Roster:
    """The connections that are `online`, by their bots' ids. `changed` is set whenever a bot joins or leaves."""

    def __init__(self) -> None:
        self.online: dict[int, Connection] = {}
        self.changed = asyncio.Event()
        self.closing = False
        """Whether the gateway is stopping. Workers are then not told that their bots left, as no bot is to blame."""
        self.refusals = 0
        """How many bots were turned away because the database could not say who they are."""
        self._is_online: dict[int, asyncio.Event] = defaultdict(asyncio.Event)

    def join(self, connection: Connection) -> None:
        """Put a bot online, and drop any earlier connection of the same bot."""
        if earlier := self.online.get(connection.bot_id):
            self.drop(earlier, "this bot has connected from somewhere else", StatusCode.ALREADY_EXISTS)
        self.online[connection.bot_id] = connection
        self._is_online[connection.bot_id].set()
        self.changed.set()

    def drop(self, connection: Connection, reason: str, code: StatusCode = StatusCode.ABORTED) -> None:
        """End a connection, and tell the worker that is using it. Nothing happens if it was dropped before."""
        if self.online.get(connection.bot_id) is not connection:
            return
        del self.online[connection.bot_id]
        self._is_online[connection.bot_id].clear()
        self.changed.set()
        connection.ending = code, reason
        connection.ended.set()
        if connection.loan and not self.closing:
            connection.loan.news.put_nowait(ToWorker(disconnected=True))
            connection.loan.news.put_nowait(None)
        connection.loan = None

    async def lend(self, bot_id: int) -> tuple[Connection, Loan]:
        """Wait until the bot is online, and lend its connection to the caller, taking it from any other worker."""
        while (connection := self.online.get(bot_id)) is None or connection.loan:
            if connection and connection.loan:
                # The scheduler gives a bot one match at a time, so the earlier worker has lost its lease.
                connection.loan.replaced = True
                connection.loan.news.put_nowait(None)
                self.take_back(connection, connection.loan)
            else:
                await self._is_online[bot_id].wait()
        connection.loan = Loan(connection)
        return connection, connection.loan

    def take_back(self, connection: Connection, loan: Loan) -> None:
        """End a loan. If games are still open, the connection is dropped too, so that the bot starts afresh."""
        if connection.loan is loan:
            connection.loan = None
            if loan.open_games:
                self.drop(connection, "the referee ended the open games, after a timeout or a failure")
