"""Running the gateway: its ports, health checks and reflection, and telling the database who is online."""

import asyncio
import logging
import signal
import socket
from contextlib import suppress

from grpc import StatusCode, aio, ssl_server_credentials
from sqlalchemy.exc import OperationalError

from arena.gateway.discovery import add_health_and_reflection
from arena.gateway.roster import Roster
from arena.gateway.servicers import BotServicer, WorkerServicer
from arena.remote.endpoint import KEEPALIVE_OPTIONS
from arena.service.admin.open_files import GATEWAY_STREAMS, raise_open_file_limit
from arena.service.bots.remote import HeldBot, report_online
from arena.service.jobs.heartbeats import BEAT_SECONDS, Service, heartbeat
from arena.settings import Settings
from arena.store import config
from arena.store.database import Store, cause_of
from arena.v1 import relay_pb2_grpc

_log = logging.getLogger(__name__)

_REPORT_PAUSE_SECONDS = 0.1
_OPTIONS = [
    *KEEPALIVE_OPTIONS,
    ("grpc.http2.min_ping_interval_without_data_ms", 5000),
    ("grpc.max_concurrent_streams", 32),
    ("grpc.max_connection_idle_ms", 60_000),
    # Without this, a second gateway would silently share the port, and get half of the bots.
    ("grpc.so_reuseport", 0),
]


async def serve(settings: Settings, store: Store, host: str, port: int) -> None:
    raise_open_file_limit()
    roster = Roster()
    server = aio.server(options=_OPTIONS, maximum_concurrent_rpcs=GATEWAY_STREAMS)
    BotServicer(store, roster).add_to(server)
    relay_pb2_grpc.add_RelayServicer_to_server(WorkerServicer(config.secret(store, "relay"), roster), server)
    await add_health_and_reflection(server)

    address = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
    if settings.tls_cert and settings.tls_key:
        server.add_secure_port(
            address, ssl_server_credentials([(settings.tls_key.read_bytes(), settings.tls_cert.read_bytes())])
        )
    else:
        server.add_insecure_port(address)
    details = {
        "machine": socket.gethostname(),
        "port": port,
        # Workers on this machine come in here, whatever name the certificate has.
        "local_port": server.add_insecure_port("127.0.0.1:0"),
        "public_address": settings.gateway_address,
        "tls": settings.tls_cert is not None,
    }

    stopped = asyncio.Event()

    def stop() -> None:
        stopped.set()
        roster.changed.set()

    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stop)
    await server.start()
    _log.info("remote bots connect on port %d", port)
    with heartbeat(store, Service(settings.service_name, "gateway", details=details)):
        while not stopped.is_set():
            await _report(store, settings.service_name, roster)
            # With nobody online there is nothing to say. Whatever was not stored runs out by itself.
            if not (roster.online or stopped.is_set()):
                await roster.changed.wait()
        roster.closing = True
    await server.stop(grace=None)
    with suppress(OperationalError):
        report_online(store, settings.service_name, [])


async def _report(store: Store, name: str, roster: Roster) -> None:
    """Say who is online and drop those who may not stay, and then wait for a change or the next beat."""
    roster.changed.clear()
    connections = list(roster.online.values())
    try:
        held = [HeldBot(bot_id=c.bot_id, token_id=c.token_id, is_new=not c.reported) for c in connections]
        revoked, moved = await asyncio.to_thread(report_online, store, name, held)
    except OperationalError as error:
        _log.warning("cannot reach the database: %s", cause_of(error))
    except Exception:
        _log.exception("cannot say who is online")
    else:
        for connection in connections:
            connection.reported = True
            if connection.bot_id in revoked:
                roster.drop(connection, "its token was revoked or replaced", StatusCode.UNAUTHENTICATED)
            elif connection.bot_id in moved:
                roster.drop(connection, "this bot has connected from somewhere else", StatusCode.ALREADY_EXISTS)
    await asyncio.sleep(_REPORT_PAUSE_SECONDS)
    with suppress(TimeoutError):
        await asyncio.wait_for(roster.changed.wait(), BEAT_SECONDS)
