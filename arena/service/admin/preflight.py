"""Checks of the broker, ports and certificates, made by a command before it starts a service, to give clear errors."""

import fcntl
import os
import socket
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import redis

from arena.errors import ArenaError, InputError
from arena.service.admin.redis_server import RedisServer
from arena.settings import Settings
from arena.store.engines import SQLITE_FILE


def arena_exists(settings: Settings) -> bool:
    return bool(settings.database_url) or os.path.exists(settings.data.expanduser() / SQLITE_FILE)


def check_arena_exists(settings: Settings) -> None:
    if not arena_exists(settings):
        raise InputError(
            f"there is no arena in {settings.data.absolute()}: run this in the folder of `arena up`, or set ARENA_DATA"
        )


def check_broker(settings: Settings) -> None:
    if not settings.redis_url:
        settings.data_file("broker.sqlite")
        return
    try:
        with RedisServer.parse(settings.redis_url).client() as client:
            client.ping()
    except redis.RedisError as error:
        hint = " Name its authority with ?ssl_ca_certs=FILE." if "CERTIFICATE_VERIFY_FAILED" in str(error) else ""
        raise ArenaError(f"cannot reach Redis at ARENA_REDIS_URL: {error}{hint}") from None


@contextmanager
def only_arena_up(settings: Settings) -> Iterator[None]:
    """Hold the data folder during the block. Raises ArenaError if another `arena up` has it."""
    with settings.data_file("up.lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise ArenaError(
                f"`arena up` is running already with the data folder {settings.data.absolute()}. "
                "For more capacity, run `arena worker`; for a second arena, set ARENA_DATA to another folder."
            ) from None
        yield


def listen(host: str, port: int, flag: str = "--port") -> socket.socket:
    """Bind a socket for the dashboard to inherit, so that a port in use is reported before anything starts."""
    try:
        family, _, _, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        return socket.create_server(address[:2], family=family)
    except (socket.gaierror, UnicodeError):
        cause = "there is no such host"
    except OSError as error:
        cause = os.strerror(error.errno or 0)
    raise ArenaError(f"cannot listen on {host} port {port}: {cause}. Choose another --host or {flag}.")


def reserve(listener: socket.socket) -> int:
    """Close the socket and return its port. For about a minute, only a server that asks for that port can get it."""
    with listener, socket.socket(listener.family) as client:
        address = listener.getsockname()
        # The side that hangs up first lingers in TIME_WAIT, and the system hands out no port in that state.
        with suppress(OSError):
            listener.settimeout(1)
            client.settimeout(1)
            client.connect(address)
            listener.accept()[0].close()
    return int(address[1])


def gateway_port(settings: Settings, host: str, port: int | None, usual: int) -> int:
    """Reserve the gateway's port. Without a `port`, it is the `usual` one, or any other if that is taken.

    Any port will do, since clients ask the dashboard where the gateway is.
    """
    check_certificate(settings)
    try:
        listener = listen(host, usual if port is None else port, "--grpc-port")
    except ArenaError:
        if port is not None:
            raise
        listener = listen(host, 0, "--grpc-port")
    return reserve(listener)


def check_certificate(settings: Settings) -> None:
    if bool(settings.tls_cert) != bool(settings.tls_key):
        raise InputError("bad settings: ARENA_TLS_CERT and ARENA_TLS_KEY go together")
    if settings.tls_cert:
        try:
            ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(settings.tls_cert, settings.tls_key, password="")
        except OSError as error:
            raise InputError(
                f"bad settings: ARENA_TLS_CERT and ARENA_TLS_KEY must be a PEM certificate and its plain key: {error}"
            ) from None
