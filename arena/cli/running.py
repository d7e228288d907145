"""`arena up`."""

import time
from contextlib import suppress

from arena.cli import options as o
from arena.cli.service import dashboard_address


def up(host: o.Host = o.DEFAULT_HOST, port: o.Port = o.DEFAULT_PORT, grpc_port: o.GrpcPort = None) -> None:
    """Run the whole arena: dashboard, gateway, scheduler and worker."""
    from arena.cli.arena_store import open_arena
    from arena.hosting.sandbox.setup import sandbox_from
    from arena.service.accounts.logins import setup_token
    from arena.service.admin.preflight import gateway_port, listen
    from arena.service.admin.processes import Services
    from arena.service.tournaments.openers import start_openers

    with (
        suppress(KeyboardInterrupt),
        listen(host, port) as listener,
        open_arena() as (settings, store),
        Services(settings, store) as services,
    ):
        grpc_port = gateway_port(settings, host, grpc_port, o.USUAL_GRPC_PORT)
        sandbox_from(settings)
        start_openers(store)
        services.start_worker()
        services.start_scheduler()
        services.start_dashboard(listener)
        services.start_gateway(host, grpc_port)
        address = dashboard_address(settings, listener)
        print(f"The arena is at {address}/")
        if token := setup_token(store):
            print(f"To become its organiser, open this one-time link: {address}/setup/{token}")
        print(f"Remote bots connect on port {grpc_port}. Press Ctrl-C to stop.", flush=True)
        while True:
            time.sleep(0.5)
            services.restart_the_dead()
