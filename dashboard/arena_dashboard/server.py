"""Serving the app with waitress."""

import io
import logging
import socket
from contextlib import suppress
from typing import Any

from flask import Flask
from waitress.buffers import OverflowableBuffer
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.server import create_server

from arena.hosting.bundle import MAX_PACKED_BYTES
from arena_dashboard.errors import DiskFullError, out_of_space

_log = logging.getLogger(__name__)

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


class _LostBody(io.RawIOBase):
    def readinto(self, _: object) -> int:
        raise DiskFullError


class _Body(OverflowableBuffer):
    """When the disk is full, waitress drops the connection. This reads the request out, and lets the app answer."""

    _lost = False

    def append(self, data: bytes) -> None:
        try:
            if not self._lost:
                super().append(data)
        except OSError as error:
            if not out_of_space(error):
                raise
            _log.warning("the temporary folder's disk is full")
            self._lost = True
            self.close()

    def getfile(self) -> Any:
        return _LostBody() if self._lost else super().getfile()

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
