"""The commands that run the arena's services: up, dashboard, gateway, scheduler and worker."""

import os
import socket
import sys
import time
from contextlib import suppress
from typing import TYPE_CHECKING, NoReturn

from arena.cli import options as o

if TYPE_CHECKING:
    from arena.settings import Settings


def up(host: o.Host = o.DEFAULT_HOST, port: o.Port = o.DEFAULT_PORT, grpc_port: o.GrpcPort = None) -> None:
    """Run the whole arena: dashboard, gateway, scheduler and worker."""
    from arena.cli.open_arena import open_arena
    from arena.hosting.sandbox.setup import sandboxes_for
    from arena.remote.endpoint import is_loopback
    from arena.service.accounts.registration import new_setup_token
    from arena.service.admin.automatic_backups import backing_up_nightly
    from arena.service.admin.preflight import gateway_port, listen, only_arena_up
    from arena.service.admin.processes import ServiceProcesses
    from arena.service.ladders.switching import switch_on_first_ladders
    from arena.service.permissions import OPERATOR
    from arena.service.tournaments.first_tournaments import start_first_tournaments
    from arena.settings import load_settings

    with (
        suppress(KeyboardInterrupt),
        only_arena_up(load_settings()),
        listen(host, port) as listener,
        open_arena() as (settings, store),
        ServiceProcesses(settings, store) as services,
        backing_up_nightly(store),
    ):
        grpc_port = gateway_port(settings, host, grpc_port, o.USUAL_GRPC_PORT)
        sandboxes_for(settings)  # This refuses bad sandbox settings before a worker meets them.
        start_first_tournaments(store, OPERATOR)
        switch_on_first_ladders(store, OPERATOR)
        services.start_worker()
        services.start_scheduler()
        services.start_dashboard(listener)
        services.start_gateway(host, grpc_port)
        address = _dashboard_address(settings, listener)
        print(f"The arena is at {address}/")
        if token := new_setup_token(store, OPERATOR):
            print(f"To become its organiser, open this one-time link: {address}/setup/{token}")
        # The `arena` command finds the gateway by itself, so its port matters only to whoever opens a firewall.
        gateway = "" if is_loopback(host) else f"Remote bots connect on port {grpc_port}. "
        print(f"{gateway}Press Ctrl-C to stop.", flush=True)
        while True:
            time.sleep(0.5)
            services.restart_the_dead()


def dashboard(host: o.Host = o.DEFAULT_HOST, port: o.Port = o.DEFAULT_PORT) -> None:
    """Serve only the pages and the JSON API."""
    from arena.cli.open_arena import open_arena
    from arena.service.admin.preflight import listen
    from arena.service.admin.redis_server import RedisServer

    listener = listen(host, port)
    listener.set_inheritable(True)
    with open_arena(needs_broker=False) as (settings, _):
        if settings.redis_url:
            RedisServer.parse(settings.redis_url)  # It may be down, but a bad URL is refused.
        print(f"The arena is at {_dashboard_address(settings, listener)}/")
    replace_this_process("arena_dashboard", str(listener.fileno()))


def gateway(host: o.Host = o.DEFAULT_HOST, grpc_port: o.GrpcPort = None) -> None:
    """Run only the gateway, which remote bots dial."""
    from arena.cli.open_arena import open_arena
    from arena.service.admin.preflight import gateway_port

    with open_arena(needs_broker=False) as (settings, _):
        port = gateway_port(settings, host, grpc_port, o.USUAL_GRPC_PORT)
    replace_this_process("arena.gateway", host, str(port))


def scheduler() -> None:
    """Run only the scheduler, which plans matches and fits ratings."""
    from arena.cli.open_arena import open_arena
    from arena.service.ladders.switching import switch_on_first_ladders
    from arena.service.permissions import OPERATOR

    with open_arena() as (_, store):
        switch_on_first_ladders(store, OPERATOR)
    replace_this_process("arena_worker.scheduler")


def worker() -> None:
    """Run only a worker, which plays ARENA_WORKERS matches at once."""
    from arena.cli.open_arena import open_arena
    from arena.hosting.sandbox.setup import sandboxes_for

    with open_arena() as (settings, _):
        sandboxes_for(settings)  # This refuses bad sandbox settings before a worker meets them.
    replace_this_process("arena_worker.worker")


def replace_this_process(module: str, *arguments: str) -> NoReturn:
    """Become the service in `module`. Callers check its settings first, since only a command shows errors well."""
    sys.stdout.flush()
    os.execv(sys.executable, [sys.executable, "-P", "-m", module, *arguments])


def _dashboard_address(settings: "Settings", listener: socket.socket) -> str:
    """Return the address to print for the dashboard, without a final slash."""
    host, port = listener.getsockname()[:2]
    if host in ("0.0.0.0", "::"):
        host = socket.gethostname()
    own = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    return settings.public_url or own
