"""What the commands that run services share."""

import os
import socket
import sys
from typing import TYPE_CHECKING, NoReturn

from arena.cli.options import DEFAULT_HOST, DEFAULT_PORT

if TYPE_CHECKING:
    from arena.settings import Settings


def become(module: str, *arguments: str) -> NoReturn:
    """Replace this process with a service. Check its settings first, here, where errors are shown well."""
    sys.stdout.flush()
    os.execv(sys.executable, [sys.executable, "-P", "-m", module, *arguments])


def dashboard_address(settings: "Settings", listener: socket.socket | None = None) -> str:
    """Without a final slash. Without a listener, the usual one is assumed."""
    host, port = listener.getsockname()[:2] if listener else (DEFAULT_HOST, DEFAULT_PORT)
    if host in ("0.0.0.0", "::"):
        host = socket.gethostname()
    own = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    return (settings.public_url or own).rstrip("/")
