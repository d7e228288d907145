"""Serving the app with waitress."""

import io
import socket
from contextlib import suppress
from typing import Any

from flask import Flask
from waitress.buffers import OverflowableBuffer
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.server import create_server

from arena.hosting.bundle import MAX_PACKED_BYTES

_FORWARDED = {"x-forwarded-for", "x-forwarded-proto", "x-forwarded-host"}


def serve(app: Flask, listener: socket.socket, proxies: int) -> None:
    behind_proxies = {"trusted_proxy": "*", "trusted_proxy_count": proxies, "trusted_proxy_headers": _FORWARDED}
    server: Any = create_server(
        app,
        sockets=[listener],
        threads=8,
        # Each browser in a class keeps several connections open.
        connection_limit=800,
        asyncore_use_poll=True,
        # Above the upload limit, so that most who exceed it get our explanation and not a bare refusal.
        max_request_body_size=2 * MAX_PACKED_BYTES,
        **behind_proxies if proxies else {},  # type: ignore[arg-type]
    )
    server.channel_class = _Channel
    server.run()


class _Unreadable(io.RawIOBase):
    def __init__(self, error: OSError) -> None:
        self._error = error

    def readinto(self, _: object) -> int:
        raise self._error


class _Body(OverflowableBuffer):
    """When the disk is full, waitress drops the connection. This reads the request out, and lets the app answer."""

    _error: OSError | None = None

    def append(self, data: bytes) -> None:
        if self._error is None:
            try:
                super().append(data)
            except OSError as error:
                self._error = error.with_traceback(None)
                self.close()

    def getfile(self) -> Any:
        return _Unreadable(self._error) if self._error else super().getfile()

    def close(self) -> None:
        with suppress(OSError):
            super().close()


class _Parser(HTTPRequestParser):
    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        if self.body_rcv is not None:
            self.body_rcv.buf = _Body(self.adj.inbuf_overflow)


class _Channel(HTTPChannel):
    parser_class = _Parser
