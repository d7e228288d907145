"""Keeping a bot on the author's machine connected to the gateway."""

import time
from collections.abc import Callable, Iterator
from queue import Empty, SimpleQueue
from typing import NoReturn

import grpc

from arena.errors import ArenaError
from arena.reasons import Code, Reason
from arena.referee.link import Closed, RunnableBot, crash_message
from arena.remote.api_client import UnreachableError
from arena.remote.endpoint import HEARTBEAT_KEY, HEARTBEAT_SECONDS, Endpoint, bearer
from arena.sdk.param_messages import write_values
from arena.v1.bot_pb2 import FromBot, ToBot
from arena.v1.bot_pb2_grpc import ArenaStub

_CONNECT_SECONDS = 10
_RECONNECT_SECONDS = 3
_PAUSE_SECONDS = 0.5
_FATAL_CODES = (grpc.StatusCode.UNAUTHENTICATED, grpc.StatusCode.ALREADY_EXISTS, grpc.StatusCode.UNIMPLEMENTED)


def bridge(bot: RunnableBot, locate: Callable[[], Endpoint], token: str, say: Callable[[str], None]) -> NoReturn:
    """Run the bot and relay its messages to and from the gateway, reconnecting whenever the connection ends.

    Each connection gets a new process, so a bot that hangs or crashes recovers as a hosted one does. `locate` is called
    before each connection, since a restarted gateway may have another port. `say` gets news for the user.
    """
    connected_before = False
    while True:
        try:
            with _connect(locate(), _RECONNECT_SECONDS if connected_before else _CONNECT_SECONDS) as channel:
                connected_before = True
                why = _play_once(bot, channel, token, say)
                say(f"Disconnected: {why}. Reconnecting ...")
        except UnreachableError:
            if not connected_before:
                raise
        time.sleep(_PAUSE_SECONDS)


def _connect(gateway: Endpoint, seconds: float) -> grpc.Channel:
    channel = gateway.channel()
    ready = grpc.channel_ready_future(channel)
    try:
        ready.result(timeout=seconds)
    except grpc.FutureTimeoutError:
        ready.cancel()
        channel.close()
        how = "with TLS: is its certificate trusted (--tls-ca)?" if gateway.tls else "without TLS"
        raise UnreachableError(f"cannot reach the gateway at {gateway.address} {how}") from None
    return channel


def _play_once(bot: RunnableBot, channel: grpc.Channel, token: str, say: Callable[[str], None]) -> str:
    """Relay for one process of the bot and one stream, and return why the stream ended."""
    outbox = _Outbox()
    link = bot.start(outbox.queue.put)
    try:
        hello = outbox.queue.get()
        if isinstance(hello, Closed):
            raise ArenaError(f"{bot.name} cannot start: it {hello.reason}")
        stream = ArenaStub(channel).Play(outbox.messages(hello), metadata=bearer(token))
        keys = {key for key, _ in stream.initial_metadata() or ()}
        if HEARTBEAT_KEY in keys:
            outbox.begin_heartbeats()
        if "arena-bot" in keys:
            say(f"{bot.name} is online, and plays whenever a tournament calls for it. Press Ctrl-C to leave.")
        for message in stream:
            outbox.expect_answers(message)
            for start in message.starts:
                write_values(start, bot.identity.params)
            link.send(message.SerializeToString())
    except KeyboardInterrupt:
        link.hang_up()  # The bot may want to save something.
        raise
    except grpc.RpcError as error:
        if error.code() in _FATAL_CODES:
            raise ArenaError(f"the gateway turned {bot.name} away: {error.details()}") from None
        return "the connection was lost" if error.code() is grpc.StatusCode.UNAVAILABLE else str(error.details())
    finally:
        link.close()
        outbox.queue.put(Closed(Reason(Code.STOPPED)))
    return "the gateway ended the stream"


class _Outbox:
    """What goes to the gateway: the bot's messages, and heartbeats while it thinks.

    Heartbeats let the referee tell a slow bot, which it charges, from a stalled network, which it does not.
    """

    def __init__(self) -> None:
        self.queue: SimpleQueue[FromBot | Closed] = SimpleQueue()
        self._asked = self._answered = 0
        self._heartbeats = False

    def begin_heartbeats(self) -> None:
        self._heartbeats = True
        self.queue.put(FromBot())

    def expect_answers(self, message: ToBot) -> None:
        self._asked += len(message.decisions)

    def messages(self, hello: FromBot) -> Iterator[FromBot]:
        yield hello
        while True:
            try:
                message = self.queue.get(timeout=HEARTBEAT_SECONDS)
            except Empty:
                if self._heartbeats and self._asked > self._answered:
                    yield FromBot()
                continue
            if isinstance(message, Closed):
                yield crash_message(message.reason)
                return
            self._answered += len(message.answers)
            yield message
