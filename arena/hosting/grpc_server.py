"""The gRPC server that one hosted bot connects to."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue

import grpc

from arena.referee.link import SERVICE, OnStreamEnd, read_from_bot
from arena.v1.bot_pb2 import FromBot

# Each connection holds one of the worker's file descriptors.
_MAX_CONNECTIONS = 4


class GrpcServer:
    """Serves a single Play stream on a unix socket. Only its bot is told the path, so it needs no token."""

    cpu_seconds = 0.0

    def __init__(self, path: Path, on_message: Callable[[FromBot], None], on_end: OnStreamEnd) -> None:
        self._on_message, self._on_end = on_message, on_end
        self._outgoing: SimpleQueue[bytes | None] = SimpleQueue()
        self._stream_taken = threading.Lock()
        self._pool = ThreadPoolExecutor(1, thread_name_prefix="bot-writer")
        # Bytes are decoded here and not by gRPC, so that a bad message can be named as the cause.
        play: grpc.RpcMethodHandler[bytes, bytes] = grpc.stream_stream_rpc_method_handler(self._play)
        self._server = grpc.server(
            self._pool,
            handlers=[grpc.method_handlers_generic_handler(SERVICE, {"Play": play})],
            options=[("grpc.max_allowed_incoming_connections", _MAX_CONNECTIONS)],
            maximum_concurrent_rpcs=1,
        )
        self._server.add_insecure_port(f"unix:{path}")
        self._server.start()

    @property
    def connected(self) -> bool:
        """Whether the bot has opened its stream."""
        return self._stream_taken.locked()

    def send(self, message: bytes) -> None:
        self._outgoing.put(message)

    def end_stream(self) -> None:
        self._outgoing.put(None)

    def close(self) -> None:
        self.end_stream()
        self._server.stop(grace=None)
        self._pool.shutdown(wait=False)

    def _play(self, requests: Iterator[bytes], context: grpc.ServicerContext) -> Iterator[bytes]:
        if not self._stream_taken.acquire(blocking=False):
            context.abort(grpc.StatusCode.FAILED_PRECONDITION, "a bot process gets one Play stream")
        threading.Thread(target=self._read, args=(requests,), name="bot-reader", daemon=True).start()
        return iter(self._outgoing.get, None)

    def _read(self, requests: Iterator[bytes]) -> None:
        with suppress(grpc.RpcError):
            for data in requests:
                self._on_message(read_from_bot(data))
        self.end_stream()
        self._on_end(None)
