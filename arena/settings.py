"""Settings, read from ARENA_* environment variables. docs/settings.md lists them."""

import os
import secrets
import socket
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, FilePath, ValidationError, field_validator, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from arena.errors import ArenaError, InputError

_FORMS = {
    "ARENA_PUBLIC_URL": "write https://HOST or http://HOST:PORT, without a path",
    "ARENA_PRIVACY_URL": "write an address that starts with https://",
    "ARENA_OIDC_ISSUER": "write the provider's issuer, which starts with https://",
    "ARENA_MAIL_FROM": "write ADDRESS or NAME <ADDRESS>",
    "ARENA_GATEWAY_ADDRESS": "write HOST:PORT, or grpcs://HOST:PORT if a proxy adds TLS",
}

# With the first of each of these, the others must be set too.
_NEEDED_TOGETHER = (("oidc_issuer", "oidc_client_id", "oidc_client_secret"), ("smtp_url", "mail_from", "public_url"))


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def new_service_name() -> str:
    """Differs on every start, so that no service is taken for an earlier one."""
    return f"{socket.gethostname()}-{secrets.token_hex(4)}"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="ARENA_", env_ignore_empty=True, frozen=True)

    data: Path = Path("arena-data")
    database_url: str | None = None
    redis_url: str | None = None
    workers: int = Field(default_factory=cores, ge=1, le=256)
    lease_seconds: float = Field(default=15, ge=2, le=3600)
    public_url: str | None = Field(default=None, pattern=r"^https?://[^/\s]+/?$")
    proxies: int = Field(default=0, ge=0, le=10)
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    log_format: Literal["text", "json"] = "text"
    quota_bots: int = Field(default=10, ge=1)
    quota_mib: int = Field(default=512, ge=1)

    oidc_issuer: str | None = Field(
        default=None, pattern=r"^(https://[^/\s]+|http://(localhost|127\.0\.0\.1|\[::1\])(:[0-9]+)?)(/\S*)?$"
    )
    oidc_client_id: str | None = None
    oidc_client_secret: str | None = Field(default=None, repr=False)
    oidc_claim: str = "email"
    smtp_url: str | None = Field(default=None, repr=False)
    mail_from: str | None = Field(default=None, pattern=r"^([^\s<>@]+@[^\s<>@]+|[^<>\r\n]*<[^\s<>@]+@[^\s<>@]+>)$")
    privacy_url: str | None = Field(default=None, pattern=r"^https?://\S+$")
    backup_folder: Path | None = None
    backups_kept: int = Field(default=7, ge=0, le=1000)

    sandbox: Literal["auto", "bubblewrap", "landlock"] = "auto"
    bwrap: str = "bwrap"
    bot_packages: str = "numpy"
    bot_toolchains: str | None = None
    bot_memory_mib: int = Field(default=1024, ge=256)

    gateway_address: str | None = Field(default=None, pattern=r"^(grpcs://)?[^/\s]+:[0-9]{1,5}$")
    grace_seconds: float = Field(default=30, gt=0, le=3600)
    tls_cert: FilePath | None = None
    tls_key: FilePath | None = None
    tls_ca: FilePath | None = None

    service_name: str = Field(default_factory=new_service_name)
    """Internal: how a service's parent tells it its name."""
    sandbox_problem: str | None = None
    """Internal: how a worker tells its pool that the sandbox failed its test."""

    @field_validator("redis_url")
    @classmethod
    def _is_redis(cls, url: str | None) -> str | None:
        if url and not url.startswith(("redis://", "rediss://")):
            raise ValueError("it must start with redis:// or rediss://")
        return url

    @field_validator("public_url")
    @classmethod
    def _without_a_final_slash(cls, url: str | None) -> str | None:
        return url and url.rstrip("/")

    @field_validator("smtp_url")
    @classmethod
    def _is_smtp(cls, url: str | None) -> str | None:
        with suppress(ValueError):  # Its own message could repeat a part of the password.
            parts = urlsplit(url or "")
            is_whole = parts.hostname and parts.port != 0 and parts.query in ("", "starttls=no")
            if url is None or (parts.scheme in ("smtp", "smtps") and is_whole):
                return url
        raise ValueError("write smtp://USER:PASSWORD@HOST:PORT or smtps://…, with %XX for signs in the password")

    @model_validator(mode="after")
    def _are_complete(self) -> Self:
        for first, *others in _NEEDED_TOGETHER:
            missing = [f"ARENA_{name.upper()}" for name in others if not getattr(self, name)]
            if getattr(self, first) and missing:
                raise ValueError(f"ARENA_{first.upper()} also needs {' and '.join(missing)}")
        return self

    @field_validator("log_level", "log_format", mode="before")
    @classmethod
    def _in_any_case(cls, word: str) -> str:
        return word.lower()

    @property
    def oidc_metadata_url(self) -> str:
        return f"{(self.oidc_issuer or '').rstrip('/')}/.well-known/openid-configuration"

    def as_absolute_paths(self) -> dict[str, str]:
        """The settings that name files, for a child process that starts in another folder."""
        paths = {"DATA": self.data, "TLS_CERT": self.tls_cert, "TLS_KEY": self.tls_key, "TLS_CA": self.tls_ca}
        return {f"ARENA_{name}": str(path.expanduser().absolute()) for name, path in paths.items() if path}

    def data_file(self, name: str) -> Path:
        """A file in the data folder, which is made if need be and must be writable."""
        folder = self.data.expanduser().absolute()
        try:
            # Private, because the database holds the seeds of games not yet played.
            new = not folder.exists()
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if new:
                (folder / ".gitignore").write_text("*\n")
            tempfile.TemporaryFile(dir=folder).close()
        except OSError as error:
            cause = "it is a file" if isinstance(error, FileExistsError) else error.strerror
            raise ArenaError(
                f"cannot write to the data folder {folder}: {cause}. Set ARENA_DATA to a writable folder."
            ) from None
        return folder / name


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        problem = error.errors()[0]
        if not problem["loc"]:
            raise InputError(f"bad settings: {problem['msg'].removeprefix('Value error, ')}") from None
        name = f"ARENA_{problem['loc'][0]}".upper()
        form = _FORMS.get(name) if problem["type"] == "string_pattern_mismatch" else None
        raise InputError(f"bad setting {name}: {form or problem['msg'].removeprefix('Value error, ')}") from None
