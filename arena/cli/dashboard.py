"""`arena dashboard`."""

from arena.cli import options as o
from arena.cli.service import become, dashboard_address


def dashboard(host: o.Host = o.DEFAULT_HOST, port: o.Port = o.DEFAULT_PORT) -> None:
    """Serve only the pages and the JSON API."""
    from arena.cli.arena_store import open_arena
    from arena.service.admin.preflight import listen

    listener = listen(host, port)
    listener.set_inheritable(True)
    with open_arena(needs_broker=False) as (settings, _):
        print(f"The arena is at {dashboard_address(settings, listener)}/")
    become("arena_dashboard", str(listener.fileno()))
