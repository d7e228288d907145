"""Keeping a bot on the author's machine connected to the gateway."""

import time
from collections.abc import Callable, Iterator
from queue import SimpleQueue
from typing import NoReturn

import grpc

from arena.errors import ArenaError
from arena.referee.link import Closed, RunnableBot
from arena.remote.api_client import UnreachableError
from arena.remote.endpoint import Endpoint, bearer
from arena.v1.bot_pb2 import FromBot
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
    inbox: SimpleQueue[FromBot | Closed] = SimpleQueue()
    link = bot.start(inbox.put)
    try:
        hello = inbox.get()
        if isinstance(hello, Closed):
            raise ArenaError(f"{bot.name} cannot start: it {hello.reason}")
        stream = ArenaStub(channel).Play(_messages_from_bot(hello, inbox), metadata=bearer(token))
        if any(key == "arena-bot" for key, _ in stream.initial_metadata() or ()):
            say(f"{bot.name} is online, and plays whenever a tournament calls for it. Press Ctrl-C to leave.")
        for message in stream:
            link.send(message)
    except grpc.RpcError as error:
        if error.code() in _FATAL_CODES:
            raise ArenaError(f"the gateway turned {bot.name} away: {error.details()}") from None
        return "the connection was lost" if error.code() is grpc.StatusCode.UNAVAILABLE else str(error.details())
    finally:
        link.close()
        inbox.put(Closed("was stopped"))
    return "the gateway ended the stream"


def _messages_from_bot(hello: FromBot, inbox: SimpleQueue[FromBot | Closed]) -> Iterator[FromBot]:
    yield hello
    while not isinstance(message := inbox.get(), Closed):
        yield message
    yield FromBot(crashed=str(message.reason))
