"""`arena gateway`."""

from arena.cli import options as o
from arena.cli.service import become


def gateway(host: o.Host = o.DEFAULT_HOST, grpc_port: o.GrpcPort = None) -> None:
    """Run only the gateway, which remote bots dial."""
    from arena.cli.arena_store import open_arena
    from arena.service.admin.preflight import gateway_port

    with open_arena(needs_broker=False) as (settings, _):
        port = gateway_port(settings, host, grpc_port, o.USUAL_GRPC_PORT)
    become("arena.gateway", host, str(port))
