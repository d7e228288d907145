"""Reading ARENA_REDIS_URL once, so that the checks, the broker and the rate limits all understand it alike."""

import ssl
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote as url_quote

import redis
from redis.connection import parse_url

from arena.errors import InputError
from arena.text import quote

# kombu takes these as options of its transport, and not in its URL.
_OPTIONS = (
    *("socket_timeout", "socket_connect_timeout", "socket_keepalive", "health_check_interval", "retry_on_timeout"),
    *("max_connections", "client_name"),
)
_TLS_OPTIONS = (
    *("ssl_cert_reqs", "ssl_check_hostname", "ssl_ca_certs", "ssl_ca_path", "ssl_certfile", "ssl_keyfile"),
    *("ssl_password", "ssl_ciphers", "ssl_min_version"),
)
_VERIFY_MODES = {"required": ssl.CERT_REQUIRED, "optional": ssl.CERT_OPTIONAL, "none": ssl.CERT_NONE}
# Without these, a connection to a machine that has vanished would wait for ever.
_DEFAULTS = {"socket_timeout": 10, "socket_connect_timeout": 5, "socket_keepalive": True}


@dataclass(frozen=True)
class RedisServer:
    url: str
    """The address in its plainest form: no query, and nothing in the password that a parser could trip over."""
    options: dict[str, Any]
    tls: dict[str, Any] | None
    """The options of TLS, if it is used. The server's certificate and name are checked unless they say otherwise."""

    @classmethod
    def parse(cls, setting: str) -> "RedisServer":
        """Read a URL as redis-py does. Raises InputError."""
        try:
            parts: dict[str, Any] = dict(parse_url(setting))  # type: ignore[no-untyped-call]
        except ValueError:  # Its message may repeat a part of the password.
            raise InputError("bad setting ARENA_REDIS_URL: write redis://:PASSWORD@HOST:PORT/0") from None
        asks_for_tls = parts.pop("ssl", "false").lower() in ("true", "1", "yes")
        secure = bool(parts.pop("connection_class", None)) or asks_for_tls
        user, password = (url_quote(parts.pop(key, ""), safe="") for key in ("username", "password"))
        host, port, database = parts.pop("host", "localhost"), parts.pop("port", 6379), parts.pop("db", 0)
        for name in parts.keys() - {*_OPTIONS, *(_TLS_OPTIONS if secure else ())}:
            advice = "needs rediss://" if name in _TLS_OPTIONS else "is not one that the broker supports"
            raise InputError(f"bad setting ARENA_REDIS_URL: the option {quote(name)} {advice}")
        login = f"{user}:{password}@" if user or password else ""
        return cls(
            url=f"{'rediss' if secure else 'redis'}://{login}{f'[{host}]' if ':' in host else host}:{port}/{database}",
            options=_DEFAULTS | {name: value for name, value in parts.items() if name in _OPTIONS},
            tls=_tls_options(parts) if secure else None,
        )

    @property
    def client_options(self) -> dict[str, Any]:
        """The arguments to give redis-py beside `url`."""
        return self.options | (self.tls or {})

    def client(self) -> redis.Redis:
        return redis.Redis.from_url(self.url, **self.client_options)


def _tls_options(parts: dict[str, Any]) -> dict[str, Any]:
    mode = _VERIFY_MODES.get(parts.get("ssl_cert_reqs", "required").lower().removeprefix("cert_"))
    if mode is None:
        raise InputError(f"bad setting ARENA_REDIS_URL: ssl_cert_reqs is one of {', '.join(_VERIFY_MODES)}")
    options = {name: value for name, value in parts.items() if name in _TLS_OPTIONS}
    if "ssl_ca_certs" in options:
        # Python 3.13 turned this on. It refuses an authority that was made with plain `openssl req -x509`.
        options["ssl_exclude_verify_flags"] = [ssl.VERIFY_X509_STRICT]
    return {"ssl_check_hostname": mode != ssl.CERT_NONE, **options, "ssl_cert_reqs": mode}
