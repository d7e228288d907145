"""`arena dashboard`."""

from arena.cli import options as o
from arena.cli.service import announce_dashboard, become


def dashboard(host: o.Host = o.DEFAULT_HOST, port: o.Port = o.DEFAULT_PORT) -> None:
    """Serve only the pages and the JSON API."""
    from arena.cli.arena_store import open_arena
    from arena.operations.preflight import listen

    listener = listen(host, port)
    listener.set_inheritable(True)
    with open_arena(needs_broker=False) as (settings, store):
        announce_dashboard(settings, store, listener)
    become("arena_dashboard", str(listener.fileno()))
