"""Serving the app with waitress."""

import socket
import sys

from flask import Flask
from waitress.server import create_server

from arena.hosting.bundle import MAX_PACKED_BYTES
from arena.service.admin.open_files import raise_open_file_limit
from arena_dashboard.fair_shares import THREADS, FairShares

_FORWARDED = {"x-forwarded-for", "x-forwarded-proto", "x-forwarded-host"}
# A Python that was built against old headers, as conda-forge's is, has no name for this option.
_TCP_NOTSENT_LOWAT = 0x201 if sys.platform == "darwin" else 25


def serve(app: Flask, listener: socket.socket, proxies: int) -> None:
    raise_open_file_limit()
    # Without this, the kernel takes megabytes for each reader that stalls, and we do the work of making them.
    listener.setsockopt(socket.IPPROTO_TCP, _TCP_NOTSENT_LOWAT, 128 << 10)
    behind_proxies = {"trusted_proxy": "*", "trusted_proxy_count": proxies, "trusted_proxy_headers": _FORWARDED}
    server = create_server(
        FairShares(app),
        sockets=[listener],
        threads=THREADS,
        # A download's thread waits while this much is unsent, so a slow reader holds little memory.
        outbuf_high_watermark=16 << 10,
        outbuf_overflow=64 << 10,
        # Each browser in a class keeps several connections open.
        connection_limit=800,
        asyncore_use_poll=True,
        # Above the upload limit, so that most who exceed it get our explanation and not a bare refusal.
        max_request_body_size=2 * MAX_PACKED_BYTES,
        **behind_proxies if proxies else {},  # type: ignore[arg-type]
    )
    server.run()
