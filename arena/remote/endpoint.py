"""Where the gateway is, and when a secret may be sent there."""

import ipaddress
from dataclasses import dataclass
from pathlib import Path

import grpc

from arena.errors import InputError

HEARTBEAT_SECONDS = 0.1
"""How often a remote bot's client says that the bot is still thinking. docs/protocol.md describes it."""
HEARTBEAT_KEY = "arena-heartbeat"
"""The key in the gateway's initial metadata that invites heartbeats."""
KEEPALIVE_OPTIONS = [
    ("grpc.keepalive_time_ms", 15_000),
    ("grpc.keepalive_timeout_ms", 10_000),
    ("grpc.http2.ping_timeout_ms", 10_000),
    ("grpc.http2.max_pings_without_data", 0),
]


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def refuse_clear_text(host: str, encrypted: bool, insecure: bool) -> None:
    """Raise InputError if a secret would leave the machine unencrypted, unless the user allowed that as `insecure`."""
    if not (encrypted or insecure or is_loopback(host)):
        raise InputError(
            f"the connection to {host} is not encrypted, so others on the network could read your password or token. "
            "If you trust the network, add --insecure."
        )


@dataclass(frozen=True)
class Endpoint:
    """The address of a gateway, and how to connect to it."""

    address: str
    """The address as HOST:PORT."""
    tls: bool = False
    ca: Path | None = None
    """The certificates to trust, if not the usual ones."""

    @classmethod
    def parse(cls, setting: str, tls: bool, ca: Path | None = None) -> "Endpoint":
        """Read a gateway's address from a setting.

        `tls` says whether the gateway itself speaks TLS. The prefix grpcs:// says that a proxy in front of it does.
        """
        return cls(setting.removeprefix("grpcs://"), tls or setting.startswith("grpcs://"), ca)

    @property
    def host(self) -> str:
        return self.address.rpartition(":")[0]

    def channel(self) -> grpc.Channel:
        options = [
            *KEEPALIVE_OPTIONS,
            ("grpc.initial_reconnect_backoff_ms", 200),
            ("grpc.max_reconnect_backoff_ms", 2000),
            ("grpc.use_local_subchannel_pool", 1),
            # No proxy is used for a loopback address, since it would carry the token to another machine.
            ("grpc.enable_http_proxy", int(not is_loopback(self.host))),
        ]
        target = f"dns:///{self.address}"
        if not self.tls:
            return grpc.insecure_channel(target, options)
        return grpc.secure_channel(
            target, grpc.ssl_channel_credentials(self.ca.read_bytes() if self.ca else None), options
        )


def bearer(token: str) -> tuple[tuple[str, str]]:
    """Return the gRPC metadata that carries a token."""
    return (("authorization", f"Bearer {token}"),)
