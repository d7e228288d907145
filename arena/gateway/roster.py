"""The bots that are connected, and their loans to workers."""

import asyncio
from collections import defaultdict

from grpc import StatusCode

from arena.v1.bot_pb2 import FromBot, ToBot
from arena.v1.relay_pb2 import ToWorker


class Loan:
    """One worker's use of a connection. The worker counts from 1, but ids on the bot's stream never repeat."""

    def __init__(self, connection: "Connection") -> None:
        self.news: asyncio.Queue[ToWorker | None] = asyncio.Queue()
        """For the worker. None ends the call."""
        self.replaced = False
        self.open_games = 0
        self._connection = connection
        self._games_before, self._decisions_before = connection.last_game, connection.last_decision
        self._answers_due = 0
        self.news.put_nowait(ToWorker(from_bot=connection.hello))

    def to_bot(self, message: ToBot) -> None:
        connection = self._connection
        for end in message.ends:
            end.game += self._games_before
        for start in message.starts:
            connection.last_game = start.game = start.game + self._games_before
        for decision in message.decisions:
            decision.game += self._games_before
            connection.last_decision = decision.id = decision.id + self._decisions_before
        self.open_games += len(message.starts) - len(message.ends)
        self._answers_due += len(message.decisions)
        connection.outgoing.put_nowait(message)

    def from_bot(self, message: FromBot) -> bool:
        """Returns whether the message was due. Judging it is for the referee, but this bounds the queue."""
        for answer in message.answers:
            answer.id = max(answer.id - self._decisions_before, 0)
        self._answers_due -= len(message.answers)
        self.news.put_nowait(ToWorker(from_bot=message))
        return bool(message.answers) and self._answers_due >= 0


class Connection:
    def __init__(self, bot_id: int, token_id: int, hello: FromBot) -> None:
        self.bot_id, self.token_id, self.hello = bot_id, token_id, hello
        self.outgoing: asyncio.Queue[ToBot] = asyncio.Queue()
        self.ended = asyncio.Event()
        self.ending = StatusCode.ABORTED, ""
        self.loan: Loan | None = None
        self.last_game = self.last_decision = 0


class Roster:
    def __init__(self) -> None:
        self.online: dict[int, Connection] = {}
        self.changed = asyncio.Event()
        self.closing = False
        """Set when the gateway stops, which workers must not take for their bots' leaving."""
        self.refusals = 0
        """How many bots were turned away because the database could not say who they are."""
        self._arrivals: dict[int, asyncio.Event] = defaultdict(asyncio.Event)

    def join(self, connection: Connection) -> None:
        if earlier := self.online.get(connection.bot_id):
            self.drop(earlier, "this bot has connected from somewhere else", StatusCode.ALREADY_EXISTS)
        self.online[connection.bot_id] = connection
        self._arrivals[connection.bot_id].set()
        self.changed.set()

    def drop(self, connection: Connection, reason: str, code: StatusCode = StatusCode.ABORTED) -> None:
        if self.online.get(connection.bot_id) is not connection:
            return
        del self.online[connection.bot_id]
        self._arrivals[connection.bot_id].clear()
        self.changed.set()
        connection.ending = code, reason
        connection.ended.set()
        if connection.loan and not self.closing:
            connection.loan.news.put_nowait(ToWorker(disconnected=True))
            connection.loan.news.put_nowait(None)
        connection.loan = None

    async def lend(self, bot_id: int) -> tuple[Connection, Loan]:
        """Waits until the bot is online."""
        while (connection := self.online.get(bot_id)) is None or connection.loan:
            if connection and connection.loan:
                # The scheduler gives a bot one match at a time, so the earlier worker has lost its lease.
                connection.loan.replaced = True
                connection.loan.news.put_nowait(None)
                self.take_back(connection, connection.loan)
            else:
                await self._arrivals[bot_id].wait()
        connection.loan = Loan(connection)
        return connection, connection.loan

    def take_back(self, connection: Connection, loan: Loan) -> None:
        if connection.loan is loan:
            connection.loan = None
            if loan.open_games:
                self.drop(connection, "the referee ended the open games, after a timeout or a failure")
