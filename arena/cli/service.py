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


def dashboard_address(settings: "Settings", listener: socket.socket) -> str:
    """Without a final slash."""
    host, port = listener.getsockname()[:2]
    if host in ("0.0.0.0", "::"):
        host = socket.gethostname()
    own = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    return (settings.public_url or own).rstrip("/")


def print_link(settings: "Settings", path: str) -> None:
    """To a dashboard that another process serves."""
    print((settings.public_url or f"http://{DEFAULT_HOST}:{DEFAULT_PORT}").rstrip("/") + path, flush=True)
    if not settings.public_url:
        print("If the arena is at another address, put that into the link, or set ARENA_PUBLIC_URL.", file=sys.stderr)
