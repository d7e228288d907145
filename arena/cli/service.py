"""What the commands that run services share."""

import os
import socket
import sys
from typing import TYPE_CHECKING, NoReturn

if TYPE_CHECKING:
    from arena.settings import Settings
    from arena.store.database import Store


def become(module: str, *arguments: str) -> NoReturn:
    """Replace this process with a service. Check its settings first, here, where errors are shown well."""
    sys.stdout.flush()
    os.execv(sys.executable, [sys.executable, "-P", "-m", module, *arguments])


def announce_dashboard(settings: "Settings", store: "Store", listener: socket.socket) -> None:
    from arena.operations.accounts import setup_token

    host, port = listener.getsockname()[:2]
    if host in ("0.0.0.0", "::"):
        host = socket.gethostname()
    address = (settings.public_url or (f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}")).rstrip(
        "/"
    )
    print(f"The arena is at {address}/")
    if token := setup_token(store):
        print(f"To become its organiser, open this one-time link: {address}/setup/{token}")
