"""The plain unix socket that one Python bot connects to. arena/sdk/plain_client.py is its other end."""

import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from io import BufferedReader
from pathlib import Path
from queue import SimpleQueue
from select import POLLIN, poll

from arena.referee.link import MAX_MESSAGE_BYTES, OnStreamEnd, read_from_bot
from arena.sdk.plain_client import read_message, with_its_length
from arena.v1.bot_pb2 import FromBot

_LOOK_MILLISECONDS = 200


class PlainServer:
    """Serves a single connection. Only its bot is told the path, so it needs no token."""

    cpu_seconds = 0.0

    def __init__(self, path: Path, on_message: Callable[[FromBot], None], on_end: OnStreamEnd) -> None:
        self._on_message, self._on_end = on_message, on_end
        self._outgoing: SimpleQueue[bytes | None] = SimpleQueue()
        self._closed = threading.Event()
        self.connected = False
        listener = socket.create_server(str(path), family=socket.AF_UNIX, backlog=1)
        threading.Thread(target=self._serve, args=[listener], name="bot-writer", daemon=True).start()

    def send(self, message: bytes) -> None:
        self._outgoing.put(message)

    def end_stream(self) -> None:
        self._outgoing.put(None)

    def close(self) -> None:
        self._closed.set()
        self.end_stream()

    def _serve(self, listener: socket.socket) -> None:
        with listener:
            # Only on Linux could another thread interrupt `accept`.
            (dialled := poll()).register(listener, POLLIN)
            while not dialled.poll(_LOOK_MILLISECONDS):
                if self._closed.is_set():
                    return
            connection = listener.accept()[0]
        self.connected = True
        with connection, suppress(OSError):
            # The connection stays open until its file is closed too.
            threading.Thread(
                target=self._read, args=[connection.makefile("rb")], name="bot-reader", daemon=True
            ).start()
            for message in iter(self._outgoing.get, None):
                connection.sendall(with_its_length(message))
            connection.shutdown(socket.SHUT_WR)

    def _read(self, stream: BufferedReader) -> None:
        with stream, suppress(OSError):
            while (data := read_message(stream, MAX_MESSAGE_BYTES + 1)) is not None:
                self._on_message(read_from_bot(data))
        self._on_end(None)
