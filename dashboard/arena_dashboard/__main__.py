"""`python -m arena_dashboard FD`: serve on a listening socket that the parent has bound."""

import logging
import socket
import sys

import waitress

from arena.hosting.bundle import MAX_PACKED_BYTES
from arena.settings import load_settings
from arena.store.database import Store
from arena_dashboard.app import create_app

if __name__ == "__main__":
    # It warns whenever a request waits for a thread, which is normal while games take every core.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    settings = load_settings()
    waitress.serve(
        create_app(settings, Store.open(settings)),
        sockets=[socket.socket(fileno=int(sys.argv[1]))],
        threads=8,
        # Each browser in a class keeps several connections open.
        connection_limit=800,
        asyncore_use_poll=True,
        # Above the upload limit, so that most who exceed it get our explanation and not a bare refusal.
        max_request_body_size=2 * MAX_PACKED_BYTES,
    )
