"""What must be in order before a service starts, checked where errors can be shown well."""

import os
import socket
import ssl

from arena.errors import ArenaError, InputError
from arena.settings import Settings


def check_broker(settings: Settings) -> None:
    if not settings.redis_url:
        settings.data_file("broker.sqlite")
        return
    import redis

    try:
        with redis.Redis.from_url(settings.redis_url, socket_connect_timeout=5, socket_timeout=5) as client:
            client.ping()
    except (redis.RedisError, ValueError) as error:
        raise ArenaError(f"cannot reach Redis at ARENA_REDIS_URL: {error}") from None


def listen(host: str, port: int, flag: str = "--port") -> socket.socket:
    """Bound here and handed to the dashboard, so that a port in use is known before anything starts."""
    try:
        family, _, _, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        return socket.create_server(address[:2], family=family)
    except (socket.gaierror, UnicodeError):
        cause = "there is no such host"
    except OSError as error:
        cause = os.strerror(error.errno or 0)
    raise ArenaError(f"cannot listen on {host} port {port}: {cause}. Choose another --host or {flag}.")


def gateway_port(settings: Settings, host: str, port: int | None, usual: int) -> int:
    """A port that is free now. Without a wish it is the usual one if possible, since clients ask the dashboard."""
    _check_certificate(settings)
    try:
        listener = listen(host, usual if port is None else port, "--grpc-port")
    except ArenaError:
        if port is not None:
            raise
        listener = listen(host, 0, "--grpc-port")
    with listener:
        return int(listener.getsockname()[1])


def _check_certificate(settings: Settings) -> None:
    if bool(settings.tls_cert) != bool(settings.tls_key):
        raise InputError("bad settings: ARENA_TLS_CERT and ARENA_TLS_KEY go together")
    if settings.tls_cert:
        try:
            ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(settings.tls_cert, settings.tls_key, password="")
        except OSError as error:
            raise InputError(
                f"bad settings: ARENA_TLS_CERT and ARENA_TLS_KEY must be a PEM certificate and its plain key: {error}"
            ) from None
