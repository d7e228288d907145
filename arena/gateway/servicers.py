"""The two gRPC services: Play for bots, and Attach for workers."""

import asyncio
import hmac
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager
from typing import Any

from grpc import StatusCode, aio, method_handlers_generic_handler, stream_stream_rpc_method_handler
from sqlalchemy.exc import OperationalError

from arena.gateway.roster import Connection, Loan, Roster
from arena.referee.link import SERVICE, read_from_bot
from arena.remote.endpoint import HEARTBEAT_KEY, HEARTBEAT_SECONDS
from arena.service.bots.remote import bot_for_token
from arena.store.database import Store
from arena.v1.bot_pb2 import FromBot, Hello, ToBot
from arena.v1.relay_pb2 import FromWorker, ToWorker
from arena.v1.relay_pb2_grpc import RelayServicer

_HELLO_SECONDS = 10

BotContext = aio.ServicerContext[FromBot, ToBot]
WorkerContext = aio.ServicerContext[FromWorker, ToWorker]


class BotServicer:
    def __init__(self, store: Store, roster: Roster) -> None:
        self._store, self._roster = store, roster

    def add_to(self, server: aio.Server) -> None:
        play = stream_stream_rpc_method_handler(self._play, read_from_bot, ToBot.SerializeToString)
        server.add_generic_rpc_handlers([method_handlers_generic_handler(SERVICE, {"Play": play})])

    async def _play(self, _: object, context: BotContext) -> None:
        try:
            bot = await asyncio.to_thread(bot_for_token, self._store, _token_in(context))
        except OperationalError:
            self._roster.refusals += 1
            await context.abort(StatusCode.UNAVAILABLE, "the arena's database cannot be reached")
        if bot is None:
            await context.abort(StatusCode.UNAUTHENTICATED, 'send a valid bot token as "authorization: Bearer TOKEN"')
        try:
            hello = await asyncio.wait_for(context.read(), _HELLO_SECONDS)
        except TimeoutError:
            await context.abort(StatusCode.DEADLINE_EXCEEDED, f"no hello came within {_HELLO_SECONDS} seconds")
        if not isinstance(hello, FromBot) or not hello.HasField("hello"):
            await context.abort(StatusCode.INVALID_ARGUMENT, "the first message must be a hello")
        hello = FromBot(hello=Hello(max_games=hello.hello.max_games))  # It stays in memory, so only this is kept.
        await context.send_initial_metadata([("arena-bot", str(bot.bot_id)), (HEARTBEAT_KEY, str(HEARTBEAT_SECONDS))])
        connection = Connection(bot.bot_id, bot.token_id, hello)
        self._roster.join(connection)
        try:
            async with _in_background(self._read(context, connection), self._write(context, connection)):
                await connection.ended.wait()
        finally:
            self._roster.drop(connection, "the stream broke")
        await context.abort(*connection.ending)

    async def _read(self, context: BotContext, connection: Connection) -> None:
        reason = "the bot closed its stream"
        try:
            while isinstance(message := await context.read(), FromBot):
                if not message.ByteSize() and connection.heartbeat():
                    continue
                if not (connection.loan and connection.loan.from_bot(message)):
                    reason = "the bot crashed" if message.crashed else "the bot sent something other than an answer due"
                    break
        finally:
            self._roster.drop(connection, reason)

    async def _write(self, context: BotContext, connection: Connection) -> None:
        while True:
            await context.write(await connection.outgoing.get())


class WorkerServicer(RelayServicer):
    def __init__(self, secret: str, roster: Roster) -> None:
        self._secret, self._roster = secret, roster

    async def Attach(self, _: object, context: WorkerContext) -> None:  # type: ignore[override]  # noqa: N802
        if not hmac.compare_digest(_token_in(context).encode(), self._secret.encode()):
            await context.abort(StatusCode.UNAUTHENTICATED, "the relay is for the arena's own workers")
        request = await context.read()
        if not isinstance(request, FromWorker):
            return
        refusals = self._roster.refusals
        try:
            async with asyncio.timeout(request.grace_seconds):
                connection, loan = await self._roster.lend(request.bot_id)
        except TimeoutError:
            if self._roster.refusals > refusals:
                await context.abort(StatusCode.UNAVAILABLE, "it could not let bots in, as the database was away")
            await context.write(ToWorker(absent=True))
            return
        try:
            async with _in_background(self._read(context, loan)):
                while news := await loan.news.get():
                    await context.write(news)
        finally:
            self._roster.take_back(connection, loan)
        if loan.replaced:
            await context.abort(StatusCode.ABORTED, "another worker has taken this bot")

    async def _read(self, context: WorkerContext, loan: Loan) -> None:
        try:
            while isinstance(message := await context.read(), FromWorker) and not loan.replaced:
                loan.to_bot(message.to_bot)
        finally:
            loan.news.put_nowait(None)


def _token_in(context: aio.ServicerContext[Any, Any]) -> str:
    for key, value in context.invocation_metadata() or ():
        if key == "authorization" and isinstance(value, str) and value.lower().startswith("bearer "):
            return value[len("bearer ") :]
    return ""


@asynccontextmanager
async def _in_background(*coroutines: Coroutine[None, None, None]) -> AsyncIterator[None]:
    """Run the coroutines during the block. They fail only when their stream breaks, which the block learns anyway."""
    tasks = [asyncio.create_task(coroutine) for coroutine in coroutines]
    try:
        yield
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
