"""`python -m arena_dashboard FD`: serve on a listening socket that the parent has bound."""

import logging
import signal
import socket
import sys

from arena.startup import quick_imports

with quick_imports():
    from arena.service.accounts.registration import has_organiser
    from arena.service.admin.logs import start_logging
    from arena.service.permissions import OPERATOR
    from arena.settings import load_settings
    from arena.store.database import Store
    from arena_dashboard.app import create_app
    from arena_dashboard.server import serve

if __name__ == "__main__":
    settings = load_settings()
    start_logging(settings, "dashboard")
    store = Store.open(settings)
    if not has_organiser(store, OPERATOR):
        logging.info("there is no organiser yet: `arena setup` prints the link that makes one")
    # On KeyboardInterrupt, waitress lets the requests under way finish.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    serve(create_app(settings, store), socket.socket(fileno=int(sys.argv[1])), settings.proxies)
