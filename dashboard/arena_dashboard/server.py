"""Serving the app with waitress."""

import socket

from flask import Flask
from waitress.server import create_server

from arena.hosting.bundle import MAX_PACKED_BYTES

_FORWARDED = {"x-forwarded-for", "x-forwarded-proto", "x-forwarded-host"}


def serve(app: Flask, listener: socket.socket, proxies: int) -> None:
    behind_proxies = {"trusted_proxy": "*", "trusted_proxy_count": proxies, "trusted_proxy_headers": _FORWARDED}
    server = create_server(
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
    server.run()
